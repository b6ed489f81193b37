package io.firn.ingest.watch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import io.firn.core.settings.Span;
import io.firn.core.store.ObjectPath;
import io.firn.core.store.Storage;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Watches a prefix of an object store, where a file appears whole. A listing says all that is
 * needed, so no file costs a request. A hint only makes it look sooner.
 */
final class BucketWatcher extends RuleWatcher {
  private static final Duration LONGEST_WAIT = Duration.ofMillis(100);
  private static final int MOST_HINTS = 10_000;
  private static final int FILES_PER_PAGE = 1_000;

  /** The stamps that the rule has had, of only the files that are still there. */
  private final Map<Path, String> seen = new HashMap<>();

  private final Function<Collection<Path>, Map<Path, String>> recall;
  private final BlockingQueue<ObjectPath> hints = new LinkedBlockingQueue<>(MOST_HINTS);
  private volatile Map<Path, String> waiting = Map.of();
  private int listed;

  BucketWatcher(
      Inbox inbox,
      Function<Collection<Path>, Map<Path, String>> recall,
      Duration listEvery,
      InstantSource clock,
      Sink sink) {
    super(inbox, listEvery, clock, sink);
    this.recall = recall;
  }

  @Override
  public Map<Path, String> waiting() {
    return waiting;
  }

  @Override
  public void hint(ObjectPath file) {
    Path base = inbox.glob().base();
    String marker = inbox.rule().doneMarker();
    if (file.startsWith(base)
        && !file.equals(base)
        && !file.isOdd()
        && (inbox.glob().matches(file) || (marker != null && Inbox.isMarker(file, marker)))
        && Streams.stream(base.relativize(requireNonNull(file.getParent())))
            .noneMatch(FileFinder::isPassedOver)) {
      // One that finds no room is left to the listing.
      boolean unused = hints.offer(file);
    }
  }

  @Override
  void listAll() throws IOException {
    Map<Path, Stamp> files = inbox.list();
    listed = files.size();
    seen.keySet().retainAll(files.keySet());
    waiting = take(files);
  }

  @Override
  boolean attend(Duration longest) throws InterruptedException {
    ObjectPath first =
        hints.poll(Comparators.min(longest, LONGEST_WAIT).toNanos(), TimeUnit.NANOSECONDS);
    if (first == null) {
      return false;
    }
    Set<ObjectPath> hinted = new HashSet<>(Set.of(first));
    hints.drainTo(hinted);
    if (hinted.size() > 1 + listed / FILES_PER_PAGE) {
      return true;
    }
    attempt(() -> look(hinted));
    return false;
  }

  private void look(Set<ObjectPath> hinted) throws IOException {
    Map<Path, Stamp> files = new TreeMap<>();
    for (ObjectPath file : hinted) {
      // A header's time need not agree with a listing's, and one version must have one stamp.
      for (Path found :
          inbox.rule().doneMarker() == null
              ? List.<Path>of(file.listedAlone())
              : MoreFiles.listFiles(requireNonNull(file.getParent()))) {
        inbox.stampOf(found).ifPresent(stamp -> files.put(found, stamp));
      }
    }
    Map<Path, String> reasons = new TreeMap<>(waiting);
    reasons.keySet().removeAll(files.keySet());
    reasons.putAll(take(files));
    waiting = reasons;
  }

  /** Hands on the new files that are ready, and says why each of the other new ones waits. */
  private Map<Path, String> take(Map<Path, Stamp> files) {
    Map<Path, String> reasons = new TreeMap<>();
    List<Ready> ready = new ArrayList<>();
    seen.putAll(recall.apply(Sets.difference(files.keySet(), seen.keySet())));
    files.forEach(
        (file, stamp) -> {
          if (!stamp.text().equals(seen.get(file))) {
            // A listed path would keep its whole listing in memory.
            Path plain = Storage.current(file);
            obstacle(file, stamp)
                .ifPresentOrElse(
                    reason -> reasons.put(plain, reason),
                    () -> ready.add(new Ready(plain, stamp, Arrivals.Standing.WHOLE)));
          }
        });
    handOn(ready)
        .ifPresentOrElse(
            reason -> ready.forEach(each -> reasons.put(each.file(), reason)),
            () -> ready.forEach(each -> seen.put(each.file(), each.stamp().text())));
    return reasons;
  }

  private Optional<String> obstacle(Path file, Stamp stamp) {
    Optional<String> misnamed = FileFinder.flawOfName(file);
    if (misnamed.isPresent()) {
      return Optional.of(misnamed.get() + "; rename it");
    }
    Span settle = inbox.rule().settle();
    if (settle != null
        && inbox.rule().doneMarker() == null
        && stamp.modified().plus(settle.duration()).isAfter(now())) {
      return Optional.of("it must be still for " + settle);
    }
    return inbox.awaitedMarker(file);
  }
}
