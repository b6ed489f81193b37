package io.firn.ingest.read;

import io.firn.core.error.Problem;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A text file whose folders give it more columns. */
class FolderText extends FolderReader implements TextReader {
  final TextReader text;

  FolderText(TextReader text, List<FolderValue> values) {
    super(text, values);
    this.text = text;
  }

  @Override
  public void read(Columns table, Rows rows) throws IOException {
    if (table.size() == 0) {
      text.read(table, rows);
      return;
    }
    requireColumns(table);
    int[] columns = names().stream().mapToInt(table::indexOf).toArray();
    text.read(
        table.excusing(names()),
        new Rows() {
          @Override
          public boolean add(
              long line, @Nullable String[] cells, boolean isShort, Supplier<String> original) {
            for (int i = 0; i < columns.length; i++) {
              if (columns[i] != Columns.NONE) {
                String cell = cells[columns[i]];
                cells[columns[i]] =
                    cell == null ? values.get(i).text() : settle(cell, values.get(i), line);
              }
            }
            return rows.add(line, cells, isShort, original);
          }

          @Override
          public void refuse(Problem problem, String original) {
            rows.refuse(problem, original);
          }

          @Override
          public boolean wantsOriginals() {
            return rows.wantsOriginals();
          }
        });
  }

  /** The value of a row that has one of its own beside its folder's. */
  @Nullable String settle(String cell, FolderValue folder, long line) {
    return cell;
  }
}
