package io.firn.ingest.read;

import static io.firn.core.type.Scalar.STRING;

import com.google.common.collect.Iterables;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Spots a row of units under the header, and a row of totals at the end. In a new table either
 * would pass for data, and turn numbers into text.
 */
final class OddRows {
  private static final Pattern TOTAL =
      Pattern.compile("(?i)\\s*((grand |sub)?totals?|sum|summe|gesamt|合計|総計|小計)\\s*:?\\s*");
  private static final String NUMBER = "\\s*[-+]?[0-9][0-9.,]*\\s*";
  private static final int ROWS_COMPARED = 50;

  private final Map<Integer, Boolean> hasWordOverNumbers = new HashMap<>();
  private @Nullable Place first;
  private @Nullable Place total;
  private final Set<String> labels = new HashSet<>();
  private long rows;

  /** Sees a row before the guesses do. */
  void see(CsvRecords row, List<Guess> guesses) {
    List<String> cells = row.cells();
    if (rows++ == 0) {
      first =
          cells.stream().anyMatch(cell -> cell.matches("\\s*[-+]?[0-9].*")) ? null : row.place();
      IntStream.range(0, cells.size())
          .filter(cell -> !cells.get(cell).isBlank())
          .forEach(cell -> hasWordOverNumbers.put(cell, true));
    } else if (rows < ROWS_COMPARED) {
      hasWordOverNumbers.replaceAll(
          (cell, still) -> still && cell < cells.size() && cells.get(cell).matches(NUMBER));
    }
    int label = Iterables.indexOf(cells, cell -> !cell.isBlank());
    boolean isTotal =
        rows > 1
            && label >= 0
            && cells.get(label).length() < 16
            && TOTAL.matcher(cells.get(label)).matches();
    // A label that many rows have, as beside 'male' and 'female', is data.
    boolean isNew = isTotal && labels.add(cells.get(label).strip().toLowerCase(Locale.ROOT));
    total =
        isTotal
                && (guesses.get(label).type() != STRING
                    || (isNew && areNumbers(cells.subList(label + 1, cells.size())))
                    || cells.size() < guesses.size()
                    || cells.contains(""))
            ? row.place()
            : null;
  }

  private static boolean areNumbers(List<String> cells) {
    return !cells.isEmpty() && cells.stream().allMatch(cell -> cell.matches(NUMBER));
  }

  void refuse(boolean sawLastRow) {
    String fix = "remove the row; if it is data, declare the table or use --all-text";
    if (first != null
        && rows > 2
        && !hasWordOverNumbers.isEmpty()
        && 2 * Collections.frequency(hasWordOverNumbers.values(), true)
            > hasWordOverNumbers.size()) {
      throw new FirnException(
          Code.BAD_ROW,
          first,
          "this row has words where all others have numbers, like a row of units",
          fix);
    }
    if (total != null && sawLastRow) {
      throw new FirnException(Code.BAD_ROW, total, "this looks like a row of totals", fix);
    }
  }
}
