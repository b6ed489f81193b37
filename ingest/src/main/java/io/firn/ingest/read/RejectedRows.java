package io.firn.ingest.read;

import static com.google.common.base.Preconditions.checkState;

import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.core.project.FileOptions;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A load's rejected rows, read again as their file was, and with their lines in it. */
public record RejectedRows(TextReader reader, List<Long> lines, Spelling.Custom custom)
    implements TextReader {
  /**
   * Reads rows that have been written to a file, one after another.
   *
   * @param layout their CSV file's, or null if they are JSON
   */
  public static RejectedRows of(
      SourceFile rows,
      @Nullable CsvLayout layout,
      Spelling.Custom custom,
      FileOptions options,
      List<Long> lines) {
    TextFile text = new TextFile(rows, TextFile.PLAIN);
    return new RejectedRows(
        layout == null
            ? new JsonReader(text, true, custom)
            : new CsvReader(text, layout.withoutHeader(), options),
        lines,
        custom);
  }

  @Override
  public SourceFile file() {
    return reader.file();
  }

  @Override
  public String dialect() {
    return reader.dialect();
  }

  @Override
  public Optional<CsvLayout> csvLayout() {
    return reader.csvLayout();
  }

  @Override
  public Sample sample(Columns table, boolean whole) throws IOException {
    return reader.sample(table, true);
  }

  @Override
  public Optional<Direct> direct(Columns table) {
    return Optional.empty();
  }

  @Override
  public void read(Columns table, Rows rows) throws IOException {
    Iterator<Long> line = lines.iterator();
    List<String> header = csvLayout().map(CsvLayout::header).orElse(List.of());
    reader.read(
        table,
        new Rows() {
          @Override
          public boolean add(
              long unused, @Nullable String[] values, boolean isShort, Supplier<String> original) {
            if (!header.isEmpty()
                && original
                    .get()
                    .equals(
                        String.join(
                            String.valueOf(csvLayout().orElseThrow().delimiter()), header))) {
              refuse(
                  new Problem(
                      Code.BAD_ROW,
                      file().place(),
                      "the header is repeated here",
                      "leave it among the rejects"),
                  original.get());
              return true;
            }
            return rows.add(line.next(), values, isShort, original);
          }

          @Override
          public void refuse(Problem problem, String original) {
            rows.refuse(
                new Problem(
                    problem.code(),
                    problem.place().atLine(line.next()),
                    problem.cause(),
                    problem.fix()),
                original);
          }

          @Override
          public boolean wantsOriginals() {
            return true;
          }
        });
    checkState(!line.hasNext(), "a rejected row was not read again");
  }
}
