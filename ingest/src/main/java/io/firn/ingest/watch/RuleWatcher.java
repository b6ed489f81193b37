package io.firn.ingest.watch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.core.Progress;
import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadJob;
import io.firn.ingest.Arrival;
import io.firn.ingest.LoadRequest;
import io.firn.ingest.Loader;
import io.firn.ingest.Receipt;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.ledger.Load;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Watches one rule's files, on a thread of its own, and loads those that are ready. Files that come
 * during a load share the next.
 */
public final class RuleWatcher {
  private static final Duration LIST_EVERY = Duration.ofSeconds(2);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

  /** Hears what rules do. */
  public interface Listener {
    void loaded(String rule, Receipt receipt);

    void troubled(String rule, Problem problem);
  }

  /** What all watchers share. */
  public record Parts(Loader loader, Arrivals arrivals, InstantSource clock, Listener listener) {}

  private final Parts parts;
  private final String name;
  private final Inbox inbox;
  private final LoadJob job;
  private final WaitingRoom room;
  private final FolderEvents events;
  private final Thread thread;

  private volatile boolean stopping;
  private volatile @Nullable Problem listingTrouble;
  private Instant nextListing = Instant.MIN;
  private Duration retryAfter = FIRST_RETRY;

  public RuleWatcher(Parts parts, String name, Inbox inbox, LoadJob job) throws IOException {
    this.parts = parts;
    this.name = name;
    this.inbox = inbox;
    this.job = job;
    this.room = new WaitingRoom(inbox, parts.arrivals.seenBy(name));
    this.events = new FolderEvents();
    this.thread = new Thread(this::run, "rule " + name);
    thread.start();
  }

  /** The files that wait, each with the reason. */
  public Map<Path, String> waiting() {
    return room.reasons();
  }

  /** Why the folder cannot be listed. */
  public Optional<Problem> trouble() {
    return Optional.ofNullable(listingTrouble);
  }

  /**
   * Stops once the load in hand is done. The thread is never interrupted, as that would close the
   * files it is using.
   */
  public void stop() {
    stopping = true;
    try {
      events.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void awaitStopped() {
    Uninterruptibles.joinUninterruptibly(thread);
  }

  private void run() {
    try {
      while (!stopping) {
        if (!now().isBefore(nextListing)) {
          list(inbox.glob().base());
        }
        Duration untilListing = Duration.between(now(), nextListing);
        Duration wait =
            room.untilDue(now())
                .filter(due -> due.compareTo(untilListing) < 0)
                .orElse(untilListing);
        if (events.await(wait, this::notice)) {
          list(inbox.glob().base());
        }
        if (room.untilDue(now()).filter(Duration::isZero).isPresent()) {
          Map<Path, WaitingRoom.Entry> ready = room.ready(now());
          List<Path> oldestFirst =
              ready.keySet().stream()
                  .sorted(
                      Comparator.comparing(
                          file -> requireNonNull(ready.get(file)).stamp().modified()))
                  .toList();
          // Each file that overwrites is a run of its own.
          Lists.partition(oldestFirst, job.options().overwrites() ? 1 : Integer.MAX_VALUE)
              .forEach(run -> load(Maps.toMap(run, file -> requireNonNull(ready.get(file)))));
        }
      }
    } catch (ClosedWatchServiceException | InterruptedException e) {
      // Asked to stop.
    }
  }

  private void notice(Path path, WaitingRoom.Sign sign) {
    if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      room.notice(path, sign, now());
    } else if (!FileFinder.isPassedOver(path)) {
      list(path);
    }
  }

  private void list(Path folder) {
    Instant started = now();
    Problem trouble = null;
    try {
      if (!Files.isDirectory(inbox.glob().base())) {
        throw new NoSuchFileException(inbox.glob().base().toString());
      }
      FileFinder.walk(
          inbox.glob(),
          folder,
          events::watch,
          file -> room.notice(file, WaitingRoom.Sign.LISTED, now()));
    } catch (IOException | RuntimeException e) {
      trouble = Problem.of(e).get(0);
      if (!trouble.equals(listingTrouble)) {
        parts.listener.troubled(name, trouble);
      }
    }
    if (folder.equals(inbox.glob().base())) {
      listingTrouble = trouble;
      // However many files there are, listing takes at most a twentieth of the time.
      nextListing = now().plus(LIST_EVERY).plus(Duration.between(started, now()).multipliedBy(20));
    }
  }

  private void load(Map<Path, WaitingRoom.Entry> ready) {

    room.postpone(ready.keySet(), "it is being loaded", now());
    try {
      List<Arrival> files =
          ready.entrySet().stream()
              .map(file -> new Arrival(file.getKey(), !file.getValue().whole()))
              .toList();
      Receipt receipt =
          parts.loader.load(
              new LoadRequest(files, job.into(), job.options(), false, false, name), Progress.NONE);
      Map<Path, Stamp> done = new HashMap<>(Maps.transformValues(ready, WaitingRoom.Entry::stamp));
      for (Load load : receipt.loads()) {
        Problem problem = load.problem();
        if (problem != null && problem.code().kind() == Code.Kind.EXTERNAL) {
          done.remove(Path.of(load.source()));
          room.postpone(
              Set.of(Path.of(load.source())),
              "it will be tried again: " + problem.cause(),
              now().plus(retryAfter));
        }
      }
      parts.arrivals.state().write(sql -> Arrivals.remember(sql, name, done, false));
      room.done(done);
      retryAfter = done.size() == ready.size() ? FIRST_RETRY : longerRetry();
      parts.listener.loaded(name, receipt);
    } catch (RuntimeException | OutOfMemoryError e) {
      Problem problem = Problem.of(e).get(0);
      room.postpone(
          ready.keySet(), "it will be tried again: " + problem.cause(), now().plus(retryAfter));
      retryAfter = longerRetry();
      parts.listener.troubled(name, problem);
    }
  }

  private Duration longerRetry() {
    return Collections.min(List.of(retryAfter.multipliedBy(2), LONGEST_RETRY));
  }

  private Instant now() {
    return parts.clock.instant();
  }
}
