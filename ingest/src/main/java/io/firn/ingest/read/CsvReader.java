package io.firn.ingest.read;

import static io.firn.core.type.Scalar.STRING;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.project.LoadOptions;
import io.firn.engine.RowSource;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads CSV. */
final class CsvReader implements TextReader {
  private final TextFile text;
  private final CsvLayout layout;

  CsvReader(TextFile text, LoadOptions options) throws IOException {
    this.text = text;
    this.layout = CsvLayout.of(text, options);
  }

  @Override
  public SourceFile file() {
    return text.file();
  }

  @Override
  public Sample sample(boolean whole) throws IOException {
    List<Guess> guesses = Stream.generate(Guess::new).limit(layout.header().size()).toList();
    AtomicLong rows = new AtomicLong();
    boolean sawAll =
        forEachRow(
            row -> {
              for (int i = 0; i < row.cells().size(); i++) {
                guesses.get(i).addText(row.cells().get(i));
              }
              return whole
                  || rows.incrementAndGet() % Sample.ROWS != 0
                  || IntStream.range(0, guesses.size())
                      .anyMatch(i -> guesses.get(i).isEmpty() && !layout.header().get(i).isBlank());
            });
    List<String> names = Names.distinct(layout.header());
    Map<String, Guess> columns = new LinkedHashMap<>();
    IntStream.range(0, names.size())
        .filter(i -> !(layout.header().get(i).isBlank() && guesses.get(i).isEmpty()))
        .forEach(i -> columns.put(names.get(i), guesses.get(i)));
    return new Sample(columns, true, sawAll);
  }

  @Override
  public Optional<Direct> direct(Columns table) throws IOException {
    if (layout.headerLine() != 1 || layout.delimiter() > 127 || !text.isPlainUtf8()) {
      return Optional.empty();
    }
    int[] columns = match(table);
    boolean emptyQuotesMatter =
        !layout.quotesAll() && table.fields().stream().anyMatch(field -> field.type() == STRING);
    return columns.length != table.size()
            || BlindSpots.occurIn(file(), layout.delimiter(), emptyQuotesMatter)
        ? Optional.empty()
        : Optional.of(
            new Direct(
                new RowSource.Csv(List.of(), layout.delimiter(), columns.length),
                table.invert(columns)));
  }

  @Override
  public void read(Columns table, Rows rows) throws IOException {
    if (layout.header().isEmpty()) {
      return;
    }
    int[] columns = match(table);
    int needed = Collections.max(table.invert(columns)) + 1;
    @Nullable String[] values = new String[table.size()];
    forEachRow(
        row -> {
          List<String> cells = row.cells();
          for (int i = 0; i < columns.length; i++) {
            String value = i < cells.size() && hasValue(row, i) ? cells.get(i) : null;
            if (columns[i] != Columns.NONE) {
              values[columns[i]] = value;
            } else if (value != null && !value.isBlank()) {
              throw new FirnException(
                  Code.BAD_ROW,
                  row.place(),
                  "field "
                      + (i + 1)
                      + " holds "
                      + Words.quote(value)
                      + ", and the header has no name for it",
                  "name it in the header, or remove it");
            }
          }
          rows.add(row.line(), values, cells.size() < needed);
          return true;
        });
  }

  private int[] match(Columns table) {
    return table.match(layout.header(), file().place().atLine(layout.headerLine()));
  }

  private boolean hasValue(CsvRecords row, int cell) {
    return !row.cells().get(cell).isEmpty() || (row.isQuoted(cell) && !layout.quotesAll());
  }

  /**
   * Visits the rows that are not blank while the visitor says true, and says whether it got to the
   * end.
   */
  private boolean forEachRow(Predicate<CsvRecords> visitor) throws IOException {
    int width = layout.header().size();
    return width == 0
        || text.read(
            content -> {
              CsvRecords records = new CsvRecords(content, layout.delimiter(), file().place());
              while (records.next()) {
                if (records.line() > layout.headerLine() && !isBlank(records)) {
                  List<String> cells = records.cells();
                  if (cells.size() > width) {
                    throw new FirnException(
                        Code.BAD_ROW,
                        records.place(),
                        "the row has "
                            + Words.count(cells.size(), "field")
                            + " and the header "
                            + width
                            + "; the first one too many is "
                            + Words.quote(cells.get(width)),
                        "put quotes around a value that holds "
                            + Words.quote(String.valueOf(layout.delimiter()))
                            + ", or remove the extra field");
                  }
                  if (!visitor.test(records)) {
                    return false;
                  }
                }
              }
              return true;
            });
  }

  private boolean isBlank(CsvRecords row) {
    for (int i = 0; i < row.cells().size(); i++) {
      if (hasValue(row, i)) {
        return row.cells().size() == 1
            && layout.header().size() > 1
            && row.cells().get(0).isBlank();
      }
    }
    return true;
  }
}
