package io.firn.ingest.write;

import static java.util.Objects.requireNonNull;

import io.firn.core.Progress;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.engine.RowObserver;
import io.firn.ingest.read.DataReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Hears of the rows of one pass through the engine. It ends the pass as soon as that cannot be the
 * last.
 */
final class Pass implements RowObserver {
  private static final long ROWS_PER_REPORT = 100_000;

  /** Past this much text in memory, staging the file is the better way to its rejects' lines. */
  private static final long MOST_UNPLACED_CHARS = 64 << 20;

  private final Map<Long, Part> parts;
  private final BadValues badValues;
  private final @Nullable Rejects rejects;
  private final boolean stopsAtAnyFault;
  private final Progress progress;

  private final Map<Long, Long> rows = new HashMap<>();
  private final Map<Long, Long> badRows = new HashMap<>();
  private final Map<Long, Refused> firstBad = new HashMap<>();
  private final Map<Long, List<Refused>> unplaced = new HashMap<>();
  private long total;
  private long unplacedChars;
  private @Nullable Long stoppedAt;

  /** Without {@code rejects}, a bad row fails its file. */
  Pass(
      Map<Long, Part> parts,
      BadValues badValues,
      @Nullable Rejects rejects,
      boolean stopsAtAnyFault,
      Progress progress) {
    this.parts = parts;
    this.badValues = badValues;
    this.rejects = rejects;
    this.stopsAtAnyFault = stopsAtAnyFault;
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
  public synchronized boolean refused(Refused row) {
    Part part = requireNonNull(parts.get(row.load()));
    if (stopsAtAnyFault
        || (part.isDirectText()
            && (rejects == null
                || unplacedChars > MOST_UNPLACED_CHARS
                || badValues.mayBeSpelling(row, part.signs)))) {
      stoppedAt = row.load();
    } else if (part.isDirectText()) {
      unplaced.computeIfAbsent(row.load(), unused -> new ArrayList<>()).add(row);
      unplacedChars += row.original().length() + 200;
    } else if (rejects != null) {
      rejects.add(
          row.load(), badValues.explain(part.place().atLine(row.line()), row), row.original());
    } else {
      badRows.merge(row.load(), 1L, Long::sum);
      firstBad.merge(
          row.load(), row, (first, other) -> first.line() <= other.line() ? first : other);
    }
    return stoppedAt == null;
  }

  /** Finds the lines of a file's rejects, and says whether that could be done. */
  synchronized boolean place(Part part) throws IOException {
    List<Refused> refused = unplaced.remove(part.load());
    if (refused == null) {
      return true;
    }
    DataReader.Direct direct = requireNonNull(part.direct);
    Optional<List<LineFinder.Found>> found = LineFinder.find(refused, direct.content());
    found.ifPresent(
        all ->
            all.forEach(
                one ->
                    requireNonNull(rejects)
                        .add(
                            part.load(),
                            badValues.explain(
                                part.place().atLine(direct.linesBefore() + one.line()), one.row()),
                            one.original())));
    return found.isPresent();
  }

  /** The first bad row of a file that fails by it. */
  synchronized Optional<Problem> failure(Part part) {
    long count = badRows.getOrDefault(part.load(), 0L);
    return Optional.ofNullable(firstBad.get(part.load()))
        .map(row -> badValues.explain(part.place().atLine(row.line()), row))
        .map(
            problem ->
                count == 1
                    ? problem
                    : problem.adding(" (" + Words.count(count, "bad row") + " in all)"));
  }

  synchronized Optional<Long> stoppedAt() {
    return Optional.ofNullable(stoppedAt);
  }

  synchronized long rows(long load) {
    return rows.getOrDefault(load, 0L);
  }

  synchronized long total() {
    return total;
  }
}
