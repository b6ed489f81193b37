package io.firn.jobs;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.state.Statements;
import io.firn.ingest.watch.Arrivals;
import io.firn.ingest.watch.RuleWatcher;
import io.firn.jobs.live.Live;
import io.firn.jobs.live.Watch;
import io.firn.workflow.rule.Firings;
import io.firn.workflow.run.Kernel;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a watcher running for each rule and store, and fires the rule for the files that it finds.
 */
final class Watchers implements AutoCloseable {
  private final Kernel kernel;
  private final Arrivals arrivals;
  private final Supplier<Live> live;
  private final InstantSource clock;
  private final Activity activity;
  private final Map<Watch, RuleWatcher> running = new ConcurrentHashMap<>();
  private @Nullable Notifications notifications;

  Watchers(
      Kernel kernel,
      Arrivals arrivals,
      Supplier<Live> live,
      InstantSource clock,
      Activity activity) {
    this.live = live;
    this.kernel = kernel;
    this.arrivals = arrivals;
    this.clock = clock;
    this.activity = activity;
  }

  /** Takes the test of whether what they find still counts. */
  synchronized void start(List<Watch> watches, Predicate<Statements> counts) {
    if (watches.stream().anyMatch(Watch::isOfObjects)) {
      notifications =
          new Notifications(
              arrivals.state(),
              live,
              file -> running.values().forEach(watcher -> watcher.hint(file)),
              activity);
    }
    try {
      for (Watch watch : watches) {
        running.put(
            watch,
            RuleWatcher.start(
                watch.rule().name(), watch.inbox(), arrivals, clock, sink(watch, counts)));
      }
    } catch (IOException e) {
      throw new FirnException(
              Code.IO_FAILED,
              Place.of("rules"),
              "the system lets no more folders be watched: " + e.getMessage(),
              "raise fs.inotify.max_user_instances above the number of rules")
          .because(e);
    }
  }

  Map<Watch, RuleWatcher> running() {
    return Collections.unmodifiableMap(running);
  }

  private RuleWatcher.Sink sink(Watch watch, Predicate<Statements> counts) {
    return new RuleWatcher.Sink() {
      @Override
      public void arrived(List<RuleWatcher.Ready> files) {
        kernel.call(
            turn ->
                Firings.during(
                    turn.sql(),
                    () ->
                        (counts.test(turn.sql()) ? files : List.<RuleWatcher.Ready>of())
                            .forEach(
                                ready -> {
                                  Arrivals.remember(
                                      turn.sql(),
                                      watch.rule().name(),
                                      ready.file(),
                                      ready.stamp(),
                                      ready.standing());
                                  Firings.add(
                                      turn.sql(),
                                      watch.rule(),
                                      watch.eventFor(ready.file(), ready.stamp()),
                                      ready.file().toString(),
                                      false,
                                      turn.now());
                                })));
      }

      @Override
      public void troubled(Problem problem) {
        activity.troubled(watch.rule().name(), problem);
      }
    };
  }

  /** Stops all watchers. They may be started again. */
  @Override
  public synchronized void close() {
    Optional.ofNullable(notifications).ifPresent(Notifications::close);
    notifications = null;
    running.values().forEach(RuleWatcher::stop);
    running.values().forEach(RuleWatcher::awaitStopped);
    running.clear();
  }
}
