package io.firn.ingest.read;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a CSV file is laid out, settled from its start before any row is read.
 *
 * @param headerLine 0 in a file with nothing in it
 * @param header as wide as a row may be; cells beyond the named ones are empty
 * @param quotesAll whether the writer quotes even the header. Its {@code ""} then stands for no
 *     value, and not for an empty one.
 */
record CsvLayout(char delimiter, long headerLine, List<String> header, boolean quotesAll) {
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
  private static final int ROWS_LOOKED_AT = 200;

  static CsvLayout of(TextFile text, LoadOptions options) throws IOException {
    String head = text.head();
    Place place = text.file().place();
    if (head.lines().limit(1).anyMatch(line -> line.matches("(?s).*[\\x00-\\x08].*"))) {
      throw new FirnException(
          Code.BAD_FILE,
          place,
          "this is not text in " + text.encoding(),
          "load CSV, JSON Lines or Parquet; for UTF-16 without a byte order mark, set 'encoding'");
    }
    char delimiter =
        options.delimiter() != null
            ? options.delimiter().character()
            : likeliestDelimiter(head, place);
    return text.read(
        content -> {
          CsvRecords records = new CsvRecords(content, delimiter, place);
          while (records.next()) {
            if (records.cells().stream().anyMatch(cell -> !cell.isBlank())) {
              if (records.cells().size() > TableDefinition.MAX_COLUMNS) {
                throw Limits.tooManyColumns(records.place());
              }
              return new CsvLayout(
                  delimiter,
                  records.line(),
                  List.copyOf(records.cells()),
                  IntStream.range(0, records.cells().size()).allMatch(records::isQuoted));
            }
          }
          return new CsvLayout(delimiter, 0, List.of(), false);
        });
  }

  /** The one that splits the header, and gives the most rows its width. */
  private static char likeliestDelimiter(String head, Place place) {
    char best = ',';
    long bestScore = 0;
    for (char delimiter : DELIMITERS) {
      List<Integer> widths =
          head.indexOf(delimiter) < 0 ? List.of() : widths(head, delimiter, place);
      long score =
          widths.isEmpty() || widths.get(0) == 1
              ? 0
              : (long) Collections.frequency(widths, widths.get(0)) * TextFile.HEAD_LENGTH
                  + widths.get(0);
      if (score > bestScore) {
        best = delimiter;
        bestScore = score;
      }
    }
    return best;
  }

  private static List<Integer> widths(String head, char delimiter, Place place) {
    List<Integer> widths = new ArrayList<>();
    CsvRecords records = new CsvRecords(new StringReader(head), delimiter, place);
    try {
      while (widths.size() < ROWS_LOOKED_AT && records.next()) {
        if (records.cells().stream().anyMatch(cell -> !cell.isBlank())) {
          widths.add(records.cells().size());
        }
      }
      return widths;
    } catch (FirnException wrongDelimiterOrCutShort) {
      return widths;
    }
  }
}
