package io.firn.ingest.read;

import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.Delimiter;
import io.firn.core.project.FileOptions;
import io.firn.engine.RowSource;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads CSV in a known layout. */
record CsvReader(TextFile text, CsvLayout layout, FileOptions options) implements TextReader {
  @Override
  public SourceFile file() {
    return text.file();
  }

  @Override
  public String dialect() {
    return (layout.ofSheet()
            ? "a sheet of a workbook"
            : "CSV, delimiter "
                + Words.quote(new Delimiter(layout.delimiter()) + (layout.spaced() ? " " : "")))
        + (layout.headerLine() == 0 ? ", no header" : ", header at line " + layout.headerLine());
  }

  @Override
  public List<String> notes() {
    if (layout.headerLine() == 0 && !layout.header().isEmpty()) {
      return List.of("it has no header, so its fields were taken in the order of the columns");
    }
    return layout.titleRows() == 0
        ? List.of()
        : List.of(
            "passed over "
                + Words.count(layout.titleRows(), "title row")
                + " above the header at line "
                + layout.headerLine());
  }

  @Override
  public Spelling.Custom custom() {
    return layout.ofSheet() && options.decimalMark() != FileOptions.DecimalMark.COMMA
        ? Spelling.Custom.PROGRAM
        : layout.delimiter() == ';' ? Spelling.Custom.SEMICOLONS : Spelling.Custom.TEXT;
  }

  @Override
  public Optional<CsvLayout> csvLayout() {
    return Optional.of(layout);
  }

  @Override
  public Sample sample(Columns table, boolean whole) throws IOException {
    List<String> header = layout.header();
    int[] known = table.find(header);
    List<Guess> guesses = Stream.generate(Guess::new).limit(header.size()).toList();
    // Among commas, "1,5" is as likely a list as a number.
    Guess.Context context =
        new Guess.Context(
            options,
            layout.delimiter() != ',' || options.decimalMark() == FileOptions.DecimalMark.COMMA);
    OddRows odd = new OddRows();
    AtomicLong rows = new AtomicLong();
    boolean sawAll =
        forEachRow(
            (problem, original) -> {},
            row -> {
              odd.see(row, guesses);
              IntStream.range(0, row.cells().size())
                  .forEach(i -> guesses.get(i).addText(row.cells().get(i), context));
              return whole
                  || rows.incrementAndGet() % Sample.ROWS != 0
                  || IntStream.range(0, known.length)
                      .anyMatch(
                          i ->
                              guesses.get(i).needsMore(custom(), options)
                                  && known[i] == Columns.NONE);
            });
    if (table.size() == 0 && !options.allText()) {
      odd.refuse(sawAll);
    }
    return new Sample(header, guesses, true, sawAll);
  }

  @Override
  public Optional<String> oddity() {
    if (layout.ofSheet()) {
      return Optional.of("a workbook");
    }
    if (layout.unquoted()) {
      return Optional.of("CSV that is 'unquoted'");
    }
    return Optional.of(
            layout.spaced()
                ? "CSV with a space after each delimiter"
                : "CSV with a delimiter beyond ASCII")
        .filter(unused -> layout.spaced() || layout.delimiter() > 127);
  }

  @Override
  public Optional<Direct> direct(Columns table) throws IOException {
    if (layout.header().isEmpty() || oddity().isPresent()) {
      return Optional.empty();
    }
    int[] columns = match(table);
    if (IntStream.range(0, columns.length)
        .anyMatch(cell -> columns[cell] == Columns.NONE && layout.header().get(cell).isBlank())) {
      return Optional.empty();
    }
    SourceFile plain = text.asPlainUtf8(layout.firstLine() - 1);
    RowSource shape =
        new RowSource.Csv(
            List.of(),
            layout.delimiter(),
            columns.length,
            layout.headerLine() == 0 ? List.of() : layout.header(),
            layout.quotesAll());
    return Optional.of(
        new Direct(new Way(shape, table.invert(columns)), plain.content(), layout.firstLine() - 1));
  }

  @Override
  public void read(Columns table, Rows rows) throws IOException {
    if (layout.header().isEmpty()) {
      return;
    }
    int[] columns = match(table);
    int needed = layout.ofSheet() ? 0 : Collections.max(table.invert(columns)) + 1;
    @Nullable String[] values = new String[table.size()];
    forEachRow(
        rows::refuse,
        row -> {
          List<String> cells = row.cells();
          for (int i = 0; i < columns.length; i++) {
            String value = i < cells.size() && hasValue(row, i) ? cells.get(i) : null;
            if (columns[i] != Columns.NONE) {
              values[columns[i]] = value;
            } else if (value != null
                && !value.isBlank()
                && layout.header().get(i).isBlank()
                && !table.ignoresUnknown()) {
              rows.refuse(
                  new Problem(
                      Code.BAD_ROW,
                      row.place(),
                      "field "
                          + (i + 1)
                          + " holds "
                          + Words.quote(value)
                          + ", and the header has no name for it",
                      "name it in the header, or remove it"),
                  row.text());
              return true;
            }
          }
          return rows.add(row.line(), values, cells.size() < needed, row::text);
        });
  }

  private int[] match(Columns table) {
    return table.match(layout.header(), file().place().atLine(layout.firstLine()));
  }

  private boolean hasValue(CsvRecords row, int cell) {
    return !row.cells().get(cell).isEmpty() || (row.isQuoted(cell) && !layout.quotesAll());
  }

  /**
   * Visits the rows that are not blank while the visitor says true, and says whether it got to the
   * end.
   */
  private boolean forEachRow(BiConsumer<Problem, String> onMisfit, Predicate<CsvRecords> visitor)
      throws IOException {
    return layout.header().isEmpty()
        || text.read(
            content -> {
              CsvRecords records =
                  new CsvRecords(
                      content,
                      layout.delimiter(),
                      layout.unquoted(),
                      layout.ofSheet(),
                      file().place());
              while (records.next()) {
                if (layout.spaced()) {
                  records.dropLeadingSpaces();
                }
                if (records.line() >= layout.firstLine()
                    && records.line() > layout.headerLine()
                    && !isBlank(records)) {
                  Optional<Problem> misfit = misfit(records);
                  if (misfit.isPresent()) {
                    onMisfit.accept(misfit.get(), records.text());
                  } else if (!visitor.test(records)) {
                    return false;
                  }
                }
              }
              return true;
            });
  }

  private Optional<Problem> misfit(CsvRecords row) {
    List<String> cells = row.cells();
    int width = layout.header().size();
    if (cells.size() > width) {
      return Optional.of(
          new Problem(
              Code.BAD_ROW,
              row.place(),
              "the row has "
                  + Words.count(cells.size(), "field")
                  + " and the header "
                  + width
                  + "; the first one too many is "
                  + Words.quote(cells.get(width)),
              fixForExtraField()));
    }
    boolean isHeader =
        layout.headerLine() > 0
            && cells.size() > 1
            && cells.subList(0, 2).equals(layout.header().subList(0, 2))
            && !cells.get(0).isEmpty()
            && cells.equals(layout.header().subList(0, cells.size()));
    return isHeader
        ? Optional.of(
            new Problem(
                Code.BAD_ROW,
                row.place(),
                "the header is repeated here, as if two tables were joined",
                "remove the line, or load each table from a file of its own"))
        : Optional.empty();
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

  private String fixForExtraField() {
    String quoting =
        (layout.unquoted()
                ? "with 'unquoted', no value may hold "
                : "put double quotes around a value that holds ")
            + Words.quote(String.valueOf(layout.delimiter()))
            + (layout.unquoted() ? "; remove it" : ", or remove the extra field");
    if (layout.header().stream().limit(1).anyMatch(name -> name.startsWith("# "))) {
      return "line "
          + layout.firstLine()
          + " was taken for the header; if it is a comment, remove the"
          + " comments, as grep -v '^#' does. Otherwise "
          + quoting;
    }
    return layout.header().size() == 1
        ? quoting
            + "; if line "
            + layout.firstLine()
            + " is not the header, set 'header-line' or 'delimiter'"
        : quoting;
  }
}
