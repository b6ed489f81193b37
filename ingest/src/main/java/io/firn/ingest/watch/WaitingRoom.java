package io.firn.ingest.watch;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds a rule's new files until each is ready, and lets them go in batches. */
final class WaitingRoom {
  /** How long a write may take to be reported after its file appeared. */
  private static final Duration GRACE = Duration.ofMillis(50);

  /** A ready file waits for those due within this time, so that a burst makes few commits. */
  private static final Duration SOON = Duration.ofMillis(100);

  private static final Duration LONGEST_LINGER = Duration.ofMillis(500);
  private static final Duration RECHECK = Duration.ofMillis(500);

  /** How a file came to be looked at. */
  enum Sign {
    LISTED,
    APPEARED,
    WRITTEN
  }

  /**
   * A file that waits.
   *
   * @param whole whether it was moved in or has its marker
   */
  record Entry(Stamp stamp, Instant due, boolean whole, String reason) {}

  private final Inbox inbox;
  private final Map<Path, String> seen;
  private final Map<Path, Entry> entries = new TreeMap<>();
  private @Nullable Instant lingeringSince;

  WaitingRoom(Inbox inbox, Map<Path, String> seen) {
    this.inbox = inbox;
    this.seen = seen;
  }

  synchronized void notice(Path file, Sign sign, Instant now) {
    Stamp stamp = inbox.stampOf(file).orElse(null);
    Entry known = entries.get(file);
    if (stamp == null || stamp.text().equals(seen.get(file))) {
      entries.remove(file);
    } else if (sign == Sign.APPEARED && stamp.bytes() > 0) {
      // A file that is written in place is reported as written soon after; one that is moved in is
      // not.
      entries.put(
          file,
          new Entry(stamp, wasRenamed(file, stamp) ? now : now.plus(GRACE), true, "it is next"));
    } else if (known == null
        || !known.stamp.equals(stamp)
        || (sign == Sign.WRITTEN && known.whole)) {
      Instant stillSince =
          known == null && sign == Sign.LISTED && stamp.modified().isBefore(now)
              ? stamp.modified()
              : now;
      entries.put(
          file,
          new Entry(
              stamp,
              stillSince.plus(inbox.rule().stillFor().duration()),
              false,
              "it must be still for " + inbox.rule().stillFor()));
    }
    Entry entry = entries.get(file);
    if (entry != null && inbox.rule().doneMarker() != null) {
      entries.put(file, new Entry(entry.stamp, now, true, entry.reason));
    }
  }

  /** The files to hand on now. They stay until {@link #done} or {@link #postpone}. */
  synchronized Map<Path, Entry> ready(Instant now) {
    Map<Path, Entry> ready = new LinkedHashMap<>();
    for (Path file :
        List.copyOf(Maps.filterValues(entries, entry -> !entry.due.isAfter(now)).keySet())) {
      notice(file, Sign.LISTED, now);
      Entry entry = entries.get(file);
      if (entry != null && !entry.due.isAfter(now)) {
        obstacle(file)
            .ifPresentOrElse(
                reason -> postpone(Set.of(file), reason, now.plus(RECHECK)),
                () -> ready.put(file, entry));
      }
    }
    Set<Path> unfinished =
        OpenFiles.unfinished(Maps.filterValues(ready, entry -> !entry.whole).keySet());
    postpone(unfinished, OpenFiles.UNFINISHED, now.plus(RECHECK));
    ready.keySet().removeAll(unfinished);
    return ready;
  }

  /** How long until it is worth asking for the ready files; empty if none waits. */
  synchronized Optional<Duration> untilDue(Instant now) {
    Optional<Instant> first =
        entries.values().stream().map(Entry::due).min(Comparator.naturalOrder());
    if (first.isEmpty() || first.get().isAfter(now)) {
      lingeringSince = null;
      return first.map(due -> Duration.between(now, due));
    }
    lingeringSince = requireNonNullElse(lingeringSince, now);
    boolean moreSoon =
        entries.values().stream()
            .anyMatch(entry -> entry.due.isAfter(now) && entry.due.isBefore(now.plus(SOON)));
    return Optional.of(
        moreSoon && now.isBefore(lingeringSince.plus(LONGEST_LINGER)) ? GRACE : Duration.ZERO);
  }

  synchronized void done(Map<Path, Stamp> files) {
    files.forEach((file, stamp) -> seen.put(file, stamp.text()));
    entries.keySet().removeAll(Set.copyOf(files.keySet()));
    lingeringSince = null;
  }

  synchronized void postpone(Set<Path> files, String reason, Instant until) {
    files.forEach(
        file ->
            entries.computeIfPresent(
                file, (unused, entry) -> new Entry(entry.stamp, until, entry.whole, reason)));
  }

  synchronized Map<Path, String> reasons() {
    return new TreeMap<>(Maps.transformValues(entries, Entry::reason));
  }

  private Optional<String> obstacle(Path file) {
    Optional<String> misnamed = FileFinder.flawOfName(file);
    if (misnamed.isPresent()) {
      return Optional.of(misnamed.get() + "; rename it");
    }
    if (Files.isSymbolicLink(file)) {
      return Optional.of(
          "it is a link, which could lead out of the store; put the file itself there");
    }
    return inbox.awaitedMarker(file);
  }

  /**
   * Renaming a file changes its status and not its content. Within one tick of the clock that
   * cannot be seen.
   */
  private static boolean wasRenamed(Path file, Stamp stamp) {
    return Inbox.changed(file).filter(time -> time.isAfter(stamp.modified())).isPresent();
  }
}
