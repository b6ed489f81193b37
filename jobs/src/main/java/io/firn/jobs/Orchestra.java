package io.firn.jobs;

import io.firn.core.Ids;
import io.firn.core.error.Problem;
import io.firn.core.event.Message;
import io.firn.core.event.Outbox;
import io.firn.core.project.TopicDefinition;
import io.firn.core.settings.Settings;
import io.firn.core.state.Home;
import io.firn.core.state.StateDatabase;
import io.firn.ingest.Loader;
import io.firn.ingest.ledger.BatchSums;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.output.Publications;
import io.firn.ingest.stream.Streamer;
import io.firn.ingest.watch.Arrivals;
import io.firn.jobs.access.Access;
import io.firn.jobs.athena.Athena;
import io.firn.jobs.athena.QuerySweeper;
import io.firn.jobs.batch.Workers;
import io.firn.jobs.live.Live;
import io.firn.jobs.live.LiveSource;
import io.firn.jobs.live.Notice;
import io.firn.jobs.live.Watch;
import io.firn.jobs.task.AthenaService;
import io.firn.jobs.task.BatchService;
import io.firn.jobs.task.FeedService;
import io.firn.jobs.task.HttpCalls;
import io.firn.jobs.task.LoadQueue;
import io.firn.jobs.task.LoadSources;
import io.firn.jobs.task.Services;
import io.firn.jobs.topic.Courier;
import io.firn.lake.Grounds;
import io.firn.workflow.Sweeper;
import io.firn.workflow.rule.Router;
import io.firn.workflow.rule.Scheduler;
import io.firn.workflow.rule.Starter;
import io.firn.workflow.rule.Trigger;
import io.firn.workflow.run.Chore;
import io.firn.workflow.run.Kernel;
import io.firn.workflow.run.Payload;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.Runs;
import io.firn.workflow.run.Turn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kernel with all that it drives: tasks, rules and the outbox. */
public final class Orchestra implements AutoCloseable {
  /** What an orchestra works with. */
  record Parts(
      Home home,
      Grounds grounds,
      StateDatabase state,
      Seams seams,
      LiveSource live,
      Loader loader,
      Ledger ledger,
      Streamer streamer,
      HttpCalls http,
      Supplier<Athena> athena,
      Workers workers,
      Publications publications,
      Access access) {}

  private final Parts parts;
  private final Kernel kernel;
  private final Services services;
  private final Courier courier;
  private final Watchers watchers;
  private final List<Chore> ofAnyDriver;
  private final Activity activity;
  private boolean drives;

  /** Null unless this process serves a shared state. */
  private volatile @Nullable WatchLease lease;

  Orchestra(Parts parts, Activity activity) {
    this.parts = parts;
    this.activity = activity;
    Seams seams = parts.seams;
    Settings settings = Settings.read(parts.home.settings(), seams.variables());
    HttpCalls http = parts.http;
    Arrivals arrivals = new Arrivals(parts.state, live().storage);
    LoadSources sources = new LoadSources(parts.live, arrivals, parts.grounds, parts.publications);
    this.services =
        new Services(
            parts.access,
            new LoadQueue(parts.loader, parts.ledger, sources, parts.workers.spark(), activity),
            new BatchService(parts.workers, parts.state, parts.access, this::kernel),
            new FeedService(parts.streamer, sources),
            new AthenaService(parts.athena.get(), parts.access),
            http);
    this.kernel =
        new Kernel(
            new Kernel.Parts(
                parts.state,
                seams.clock(),
                parts.live,
                services,
                seams.points(),
                new Kernel.Listener() {
                  @Override
                  public void ended(Run run) {
                    activity.ended(run);
                  }

                  @Override
                  public void troubled(Problem problem) {
                    activity.troubled("runs", problem);
                  }
                }));
    this.courier = new Courier(kernel, parts.home, settings, http, seams);
    this.watchers = new Watchers(kernel, arrivals, parts.live, seams.clock(), activity);
    this.ofAnyDriver =
        List.of(
            new Starter(this::rules, this::start),
            courier,
            new QuerySweeper(parts.athena.get(), settings),
            new Sweeper(settings.keepHistory().duration(), new BatchSums()::fold));
  }

  public Kernel kernel() {
    return kernel;
  }

  public Live live() {
    return parts.live.get();
  }

  public StateDatabase state() {
    return parts.state;
  }

  Watchers watchers() {
    return watchers;
  }

  /**
   * Moves runs on and sends messages, for a command that waits for them. Rules are left to a
   * server.
   */
  synchronized void drive() {
    if (!drives) {
      drives = true;
      kernel.drive(ofAnyDriver);
    }
  }

  /** Does all that, and follows the rules too. */
  synchronized void serve() {
    drives = true;
    kernel.drive(
        Stream.concat(
                Stream.of(
                    new Monitor(kernel, parts.live, watchers),
                    new Scheduler(this::rules),
                    new Router(this::rules, event -> Notice.ofEvent(event, live()).isPresent())),
                ofAnyDriver.stream())
            .toList());
    if (parts.state.isShared()) {
      lease = new WatchLease(parts, watchers, activity);
    } else {
      watch();
    }
  }

  private void watch() {
    watchers.start(Watch.all(live(), parts.grounds), sql -> true);
  }

  /** Whether this server is the one that watches for files. */
  boolean watches() {
    return Optional.ofNullable(lease).map(WatchLease::isHeld).orElse(true);
  }

  /** No rule may see files under definitions that are half changed. A lease sees to that itself. */
  void unwatched(Runnable change) {
    if (lease != null) {
      change.run();
      return;
    }
    watchers.close();
    try {
      change.run();
    } finally {
      watch();
    }
  }

  private Map<String, Trigger> rules() {
    return live().rules;
  }

  private Optional<Long> start(Turn turn, String target, Payload input, Run.Origin origin) {
    Live live = live();
    TopicDefinition topic = live.topics.get(target);
    if (topic != null) {
      Outbox.publish(
          turn.sql(),
          Message.of(target, "Firn rule " + origin.rule(), input.text(), turn.now()),
          topic,
          null);
      return Optional.empty();
    }
    return Optional.of(
        Runs.enqueue(
                turn.sql(),
                live.blueprint(target).orElseThrow(),
                Ids.at(turn.now()),
                input,
                origin,
                turn.now())
            .id());
  }

  /** Lets the work in hand end, and stores how it ended. */
  @Override
  public void close() {
    try (kernel;
        courier;
        services) {
      Optional.ofNullable(lease).ifPresent(WatchLease::close);
      watchers.close();
      kernel.halt();
    }
  }
}
