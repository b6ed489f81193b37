package io.firn.ingest.write;

import io.firn.core.Progress;
import io.firn.core.error.Words;
import io.firn.engine.RowObserver;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Counts each load's rows during one pass, and keeps its first bad one. */
final class Tally implements RowObserver {
  /** A load's first bad row, and how many it has. */
  record Fault(long line, int column, @Nullable String value, long count) {
    Fault and(Fault other) {
      Fault first = line <= other.line ? this : other;
      return new Fault(first.line, first.column, first.value, count + other.count);
    }
  }

  private static final long ROWS_PER_REPORT = 100_000;

  private final LongPredicate stopsAtFault;
  private final Progress progress;
  private final Map<Long, Long> rows = new HashMap<>();
  private final Map<Long, Fault> faults = new TreeMap<>();
  private long total;
  private boolean stopped;

  Tally(LongPredicate stopsAtFault, Progress progress) {
    this.stopsAtFault = stopsAtFault;
    this.progress = progress;
  }

  @Override
  public synchronized void accepted(long load, long count) {
    rows.merge(load, count, Long::sum);
    total += count;
    if (total % ROWS_PER_REPORT < count) {
      progress.report("writing: " + Words.count(total, "row"));
    }
  }

  @Override
  public synchronized boolean refused(long load, long line, int column, @Nullable String value) {
    faults.merge(load, new Fault(line, column, value, 1), Fault::and);
    stopped |= stopsAtFault.test(load);
    return !stopped;
  }

  synchronized boolean stopped() {
    return stopped;
  }

  synchronized long rows(long load) {
    return rows.getOrDefault(load, 0L);
  }

  synchronized long total() {
    return total;
  }

  synchronized Map<Long, Fault> faults() {
    return new TreeMap<>(faults);
  }
}
