package io.firn.engine;

import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.text;

import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.lake.Layout;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.FileScanTask;

/** Files whose rows the engine reads by itself. */
public sealed interface RowSource {
  /** A file, and the load that its rows belong to. */
  record Part(Path file, long load) {}

  /** The type in which each column is read. */
  List<DataType> types();

  /** The same way of reading, for other files. */
  RowSource with(List<Part> files);

  /** The same rows, read so that one which is refused can be shown with its text. */
  default RowSource withOriginals() {
    return this;
  }

  /** A column, to be converted to a type. */
  default Expr column(int index, DataType wanted) {
    return new Expr.Column("c" + index, types().get(index));
  }

  /**
   * UTF-8 CSV files that start with this header line, if it has names, and whose rows all have the
   * same width. An empty field is null, quoted or not, and a row of only those is passed over.
   * Anything else makes the read fail. Lines are not known.
   *
   * @param quotesAll whether their writer means null by {@code ""}
   */
  record Csv(List<Part> parts, char delimiter, int width, List<String> header, boolean quotesAll)
      implements RowSource {
    @Override
    public Csv with(List<Part> files) {
      return new Csv(files, delimiter, width, header, quotesAll);
    }

    @Override
    public Expr column(int index, DataType wanted) {
      // To every other type, empty text is null anyway.
      Expr text = RowSource.super.column(index, wanted);
      return wanted == STRING || wanted == BINARY ? call(Op.NULL_IF, STRING, text, text("")) : text;
    }

    @Override
    public List<DataType> types() {
      return Collections.nCopies(width, STRING);
    }
  }

  /**
   * CSV that was seen to need no checks, and to hold only text that the engine reads exactly as
   * these types. Here {@code ""} is null only if its writer means that.
   */
  record VettedCsv(Csv text, List<DataType> types) implements RowSource {
    @Override
    public RowSource with(List<Part> files) {
      return new VettedCsv(text.with(files), types);
    }
  }

  /**
   * The same for JSON Lines.
   *
   * @param keepsText whether the text of records or of their numbers is needed, which takes longer
   */
  record VettedJson(List<Part> parts, List<String> keys, List<DataType> types, boolean keepsText)
      implements RowSource {
    @Override
    public RowSource with(List<Part> files) {
      return new VettedJson(files, keys, types, keepsText);
    }

    @Override
    public RowSource withOriginals() {
      return new VettedJson(parts, keys, types, true);
    }
  }

  /**
   * Files of one JSON object a line, with no keys but these. Anything else makes the read fail.
   * Lines are not known.
   */
  record JsonLines(List<Part> parts, List<String> keys) implements RowSource {
    @Override
    public RowSource with(List<Part> files) {
      return new JsonLines(files, keys);
    }

    @Override
    public List<DataType> types() {
      return Collections.nCopies(keys.size(), STRING);
    }
  }

  /** Parquet files with the same columns. A row's number stands for its line. */
  record Parquet(List<Part> parts, List<ParquetColumn> columns) implements RowSource {
    @Override
    public RowSource with(List<Part> files) {
      return new Parquet(files, columns);
    }

    @Override
    public Expr column(int index, DataType wanted) {
      // Only text files need base64 to hold binary.
      Expr value = RowSource.super.column(index, wanted);
      return wanted == BINARY && value.type() == STRING ? call(Op.TO_UTF8, BINARY, value) : value;
    }

    @Override
    public List<DataType> types() {
      return columns.stream().map(ParquetColumn::readAs).toList();
    }
  }

  /** The live rows that a load had in some of a table's data files, in the table's columns. */
  record Earlier(Layout layout, List<FileScanTask> files, long load) implements RowSource {
    @Override
    public List<DataType> types() {
      return layout.definition().fields().stream().map(Field::type).toList();
    }

    @Override
    public RowSource with(List<Part> parts) {
      return this;
    }
  }

  /** A statement's rows, as the engine's SELECT of their load and then c0, c1 and so on. */
  record Selected(String sql, List<DataType> types) implements RowSource {
    @Override
    public RowSource with(List<Part> parts) {
      return this;
    }
  }

  /**
   * A CSV file that Firn wrote, whose rows start with their load, line and original text.
   *
   * @param loads those whose rows are wanted
   */
  record Staged(Path file, List<DataType> types, int longestRowBytes, List<Long> loads)
      implements RowSource {
    public Staged(Path file, int width, int longestRowBytes, List<Long> loads) {
      this(file, Collections.nCopies(width, STRING), longestRowBytes, loads);
    }

    /**
     * For text in forms that the engine is known to read exactly. Any other makes the read fail.
     */
    public Staged readAs(List<DataType> others) {
      return new Staged(file, others, longestRowBytes, loads);
    }

    @Override
    public RowSource with(List<Part> files) {
      return new Staged(file, types, longestRowBytes, files.stream().map(Part::load).toList());
    }
  }
}
