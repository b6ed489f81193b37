package io.firn.ingest.watch;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.core.error.Problem;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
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
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Watches one rule's files in one store, on a thread of its own, and hands on those that are ready.
 */
public final class RuleWatcher {
  private static final Duration LIST_EVERY = Duration.ofSeconds(2);
  private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

  /** A file that is ready. */
  public record Ready(Path file, Stamp stamp, Arrivals.Standing standing) {}

  /** Takes what a watcher finds. */
  public interface Sink {
    /** Must store the files, oldest first, in one transaction with {@link Arrivals#remember}. */
    void arrived(List<Ready> files);

    void troubled(Problem problem);
  }

  private final Inbox inbox;
  private final InstantSource clock;
  private final Sink sink;
  private final WaitingRoom room;
  private final FolderEvents events;
  private final Thread thread;

  private volatile boolean stopping;
  private volatile boolean hasListed;
  private volatile @Nullable Problem listingTrouble;
  private Instant nextListing = Instant.MIN;

  /** Takes the stamp of each file that the rule has dealt with. */
  public RuleWatcher(
      String name, Inbox inbox, Map<Path, String> seen, InstantSource clock, Sink sink)
      throws IOException {
    this.inbox = inbox;
    this.clock = clock;
    this.sink = sink;
    this.room = new WaitingRoom(inbox, seen);
    this.events = new FolderEvents();
    this.thread = new Thread(this::run, "rule " + name);
    thread.start();
  }

  /** The files that wait, each with the reason. */
  public Map<Path, String> waiting() {
    return room.reasons();
  }

  /** Whether the folder has been listed, and could be the last time. */
  public boolean hasListed() {
    return hasListed;
  }

  /** Why the folder cannot be listed. */
  public Optional<Problem> trouble() {
    return Optional.ofNullable(listingTrouble);
  }

  /**
   * Stops once the files in hand are handed on. The thread is never interrupted, as that would
   * close the files it is using.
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
          handOn(room.ready(now()));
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
        sink.troubled(trouble);
      }
    }
    if (folder.equals(inbox.glob().base())) {
      listingTrouble = trouble;
      hasListed = trouble == null;
      // However many files there are, listing takes at most a twentieth of the time.
      nextListing = now().plus(LIST_EVERY).plus(Duration.between(started, now()).multipliedBy(20));
    }
  }

  private void handOn(Map<Path, WaitingRoom.Entry> ready) {
    try {
      if (!ready.isEmpty()) {
        sink.arrived(
            ready.entrySet().stream()
                .map(
                    file ->
                        new Ready(
                            file.getKey(),
                            file.getValue().stamp(),
                            file.getValue().whole()
                                ? Arrivals.Standing.WHOLE
                                : Arrivals.Standing.STILL))
                .sorted(Comparator.comparing(file -> file.stamp.modified()))
                .toList());
      }
      room.done(Maps.transformValues(ready, WaitingRoom.Entry::stamp));
    } catch (RuntimeException e) {
      Problem problem = Problem.of(e).get(0);
      room.postpone(
          ready.keySet(), "it will be tried again: " + problem.cause(), now().plus(RETRY_AFTER));
      sink.troubled(problem);
    }
  }

  private Instant now() {
    return clock.instant();
  }
}
