package io.firn.engine;

import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.field;
import static io.firn.sql.tree.Exprs.fromJson;
import static io.firn.sql.tree.Exprs.hasOnlyKeys;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import io.firn.sql.tree.DuckDbPrinter;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Query;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SELECT that reads a source as the columns {@code load}, {@code line}, {@code c0}, {@code c1}
 * and so on.
 */
final class SourceSql {
  // The sniffer misreads files, and a folder named a=b would overwrite the column a.
  private static final String CSV_OPTIONS =
      "auto_detect = false, hive_partitioning = false, compression = 'none', strict_mode = true,"
          + " quote = '\"', escape = '\"'";
  private static final int CSV_BUFFER_BYTES = 8_000_000;
  private static final Expr OBJECT = new Expr.Column("object", STRING);

  private SourceSql() {}

  static String of(RowSource source, DuckDbPrinter printer) {
    if (source instanceof RowSource.Csv csv) {
      return csv(csv);
    }
    if (source instanceof RowSource.VettedCsv csv) {
      return "SELECT %s AS load, 0 AS line, * FROM %s"
          .formatted(
              load(csv.text().parts()),
              readCsv(csv.text(), csv, "allow_quoted_nulls = " + csv.text().quotesAll()));
    }
    if (source instanceof RowSource.VettedJson json) {
      return json.keepsText()
          ? values(json, json.keys(), "load", objects(json.parts()), printer)
          : readJson(json);
    }
    if (source instanceof RowSource.Earlier earlier) {
      List<Field> fields = earlier.layout().definition().fields();
      return "SELECT _load AS load, 0 AS line, '' AS original, %s FROM (%s) WHERE _load = %s"
          .formatted(
              each(source, i -> DuckDbText.name(fields.get(i).name()) + " AS c" + i),
              ScanSql.rows(earlier.layout().schema(), earlier.files()),
              earlier.load());
    }
    if (source instanceof RowSource.Selected selected) {
      return "SELECT 0 AS line, '' AS original, * FROM (" + selected.sql() + ")";
    }
    if (source instanceof RowSource.JsonLines json) {
      return jsonLines(json, printer);
    }
    return source instanceof RowSource.Parquet parquet
        ? parquet(parquet)
        : staged((RowSource.Staged) source);
  }

  /** One row of a source as text, from the columns of its SELECT. */
  static String original(RowSource source) {
    if (source instanceof RowSource.Csv csv) {
      return joined(csv, i -> "c" + i);
    }
    if (source instanceof RowSource.VettedCsv csv) {
      return joined(csv.text(), i -> "concat(c" + i + ")");
    }
    if (source instanceof RowSource.Parquet parquet) {
      return "CAST(to_json({"
          + each(
              parquet,
              i ->
                  DuckDbText.string(parquet.columns().get(i).name())
                      + ": "
                      + (parquet.types().get(i) == BINARY ? "to_base64(c" + i + ")" : "c" + i))
          + "}) AS VARCHAR)";
    }
    return source instanceof RowSource.JsonLines || source instanceof RowSource.VettedJson
        ? "CAST(object AS VARCHAR)"
        : "original";
  }

  private static String joined(RowSource.Csv csv, IntFunction<String> text) {
    return "concat_ws(%s, %s)"
        .formatted(DuckDbText.string(String.valueOf(csv.delimiter())), each(csv, text));
  }

  private static String readCsv(RowSource.Csv csv, RowSource typed, String nulls) {
    return "read_csv(%s, columns = {%s}, header = %s, delim = %s, buffer_size = %s, %s, %s)"
        .formatted(
            files(csv.parts()),
            columns(typed, i -> "c" + i),
            !csv.header().isEmpty(),
            DuckDbText.string(String.valueOf(csv.delimiter())),
            CSV_BUFFER_BYTES,
            nulls,
            CSV_OPTIONS);
  }

  private static String columns(RowSource source, IntFunction<String> name) {
    List<DataType> types = source.types();
    return each(source, i -> name.apply(i) + ": '" + DuckDbText.type(types.get(i)) + "'");
  }

  private static String csv(RowSource.Csv csv) {
    // With the usual null string DuckDB would let a row have one field too many, if that is empty.
    String rows =
        "FROM %s WHERE %s"
            .formatted(
                readCsv(csv, csv, "nullstr = chr(10), allow_quoted_nulls = false"),
                IntStream.range(0, csv.width())
                    .mapToObj(i -> "c" + i + " <> ''")
                    .collect(joining(" OR ")));
    String isHeader =
        csv.header().size() < 2
            ? "false"
            : "c0 = %s AND c1 = %s"
                .formatted(
                    DuckDbText.string(csv.header().get(0)), DuckDbText.string(csv.header().get(1)));
    return "SELECT CASE WHEN %s THEN error('the header is repeated') ELSE %s END AS load, 0 AS line, * %s"
        .formatted(isHeader, load(csv.parts()), rows);
  }

  private static String staged(RowSource.Staged staged) {
    int longest = Math.max(1024, staged.longestRowBytes());
    return "FROM read_csv(%s, columns = {load: 'BIGINT', line: 'BIGINT', original: 'VARCHAR', %s}, header = false, delim = ',', new_line = '\\n', max_line_size = %s, buffer_size = %s, allow_quoted_nulls = false, %s) WHERE load IN (%s)"
        .formatted(
            DuckDb.fileList(Stream.of(staged.file())),
            columns(staged, i -> "c" + i),
            longest,
            Math.max(CSV_BUFFER_BYTES, 2L * longest),
            CSV_OPTIONS,
            staged.loads().stream().map(String::valueOf).collect(joining(", ")));
  }

  private static String jsonLines(RowSource.JsonLines json, DuckDbPrinter printer) {
    Query.Output known =
        new Query.Output(new Expr.Column("known", BOOLEAN), hasOnlyKeys(OBJECT, json.keys()));
    // The check rides on a column that is always used, and that costs little to copy.
    return values(
        json,
        json.keys(),
        "CASE WHEN known AND starts_with(object, '{') THEN load ELSE error('a record has other"
            + " keys') END",
        printer.extend(objects(json.parts()), List.of(known)),
        printer);
  }

  private static String readJson(RowSource.VettedJson json) {
    return "SELECT %s AS load, 0 AS line, '' AS object, * FROM read_json(%s, columns = {%s}, format = 'newline_delimited', records = true, hive_partitioning = false, compression = 'none') AS source(%s)"
        .formatted(
            load(json.parts()),
            files(json.parts()),
            columns(json, i -> DuckDbText.string(json.keys().get(i))),
            each(json, i -> "c" + i));
  }

  private static String objects(List<RowSource.Part> parts) {
    // read_json would drop unknown keys in silence, and pass every fraction through a double.
    return "SELECT %s AS load, 0 AS line, json AS object FROM read_ndjson_objects(%s, hive_partitioning = false, compression = 'none')"
        .formatted(load(parts), files(parts));
  }

  private static String values(
      RowSource json, List<String> keys, String load, String objects, DuckDbPrinter printer) {
    StructType shape =
        new StructType(Streams.zip(keys.stream(), json.types().stream(), Field::new).toList());
    Expr.Column fields = new Expr.Column("fields", shape);
    return "SELECT %s AS load, line, object, %s FROM (%s)"
        .formatted(
            load,
            each(json, i -> printer.print(field(fields, shape.fields().get(i))) + " AS c" + i),
            printer.extend(objects, List.of(new Query.Output(fields, fromJson(OBJECT, shape)))));
  }

  private static String parquet(RowSource.Parquet parquet) {
    // The columns are renamed first, since one of them may be called file_index.
    return "SELECT %s AS load, file_row_number + 1 AS line, %s FROM %s AS source(%s)"
        .formatted(
            load(parquet.parts()),
            each(
                parquet,
                i ->
                    "CAST(t" + i + " AS " + DuckDbText.type(parquet.types().get(i)) + ") AS c" + i),
            DuckDb.readParquet(parquet.parts().stream().map(RowSource.Part::file)),
            each(parquet, i -> "t" + i));
  }

  private static String load(List<RowSource.Part> parts) {
    return parts.size() == 1
        ? "CAST(" + parts.get(0).load() + " AS BIGINT)"
        : parts.stream()
            .map(part -> Long.toString(part.load()))
            .collect(joining(", ", "CAST([", "] AS BIGINT[])[CAST(file_index AS BIGINT) + 1]"));
  }

  private static String files(List<RowSource.Part> parts) {
    return DuckDb.fileList(parts.stream().map(RowSource.Part::file));
  }

  static String each(RowSource source, IntFunction<String> column) {
    return IntStream.range(0, source.types().size()).mapToObj(column).collect(joining(", "));
  }
}
