package io.firn.engine;

import com.google.common.collect.ImmutableMap;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Learns a Parquet file's columns, and finds what DuckDB would alter in reading it. */
record ParquetFiles(DuckDb db) {
  /** Describes one file of each schema, and each whose times may be too fine. */
  List<List<ParquetColumn>> describe(List<Path> files) {
    if (files.size() == 1) {
      return List.of(describe(files.get(0)));
    }
    Map<String, String> schemas =
        ImmutableMap.copyOf(
            db.<List<Map.Entry<String, String>>>call(
                sql ->
                    sql.list(
                        "SELECT file_name, CASE WHEN bool_or(type = 'INT96') THEN file_name ELSE"
                            + " md5(CAST(list((name, type, type_length, repetition_type,"
                            + " num_children, converted_type, scale, precision, logical_type) ORDER"
                            + " BY column_id) AS VARCHAR)) END FROM parquet_schema("
                            + DuckDb.fileList(files.stream())
                            + ") GROUP BY 1",
                        row -> Map.entry(row.getString(1), row.getString(2)))));
    Map<String, List<ParquetColumn>> known = new HashMap<>();
    return files.stream()
        .map(
            file ->
                known.computeIfAbsent(
                    schemas.getOrDefault(file.toString(), file.toString()),
                    unused -> describe(file)))
        .toList();
  }

  /** Throws {@link BadText} for a file that cannot be read exactly. */
  List<ParquetColumn> describe(Path file) {
    String path = DuckDb.fileList(Stream.of(file));

    record Part(String name, String type, int precision, int children) {}
    List<Part> parts =
        db.call(
            sql ->
                sql.list(
                    "SELECT name, coalesce(type, ''), precision, num_children FROM parquet_schema("
                        + path
                        + ")",
                    row ->
                        new Part(
                            row.getString(1), row.getString(2), row.getInt(3), row.getInt(4))));
    List<String> names = new ArrayList<>();
    int within = 0;
    for (Part part : parts.subList(1, parts.size())) {
      if (within == 0) {
        names.add(part.name);
      }
      within = Math.max(0, within - 1) + part.children;
      if (part.precision > DecimalType.MAX_PRECISION) {
        throw new BadText(
            "the decimal "
                + Words.quote(part.name)
                + " has "
                + part.precision
                + " digits, and could be read only roughly",
            "write it with at most 38 digits, or as a string");
      }
    }
    // DESCRIBE renames a column that differs from another only in case.
    List<String> types =
        db.call(
            sql ->
                sql.list(
                    "DESCRIBE FROM " + DuckDb.readParquet(Stream.of(file)),
                    row -> row.getString("column_type")));
    List<ParquetColumn> columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> ParquetTypes.column(names.get(i), types.get(i)))
            .toList();
    if (parts.stream().anyMatch(part -> part.type.equals("INT96"))) {
      refuseNanoseconds(DuckDb.readParquet(Stream.of(file), "int96_as = 'timestamp_ns'"), columns);
    }
    return columns;
  }

  /** INT96 is read as microseconds, since nanoseconds cannot reach the year 9999. */
  private void refuseNanoseconds(String rows, List<ParquetColumn> columns) {
    for (int i = 0; i < columns.size(); i++) {
      String finer =
          "SELECT found FROM (SELECT regexp_extract(CAST(#%s AS VARCHAR), '[-0-9]{10} [:0-9]{8}\\.[0-9]{7,9}') AS found FROM %s) WHERE found <> '' LIMIT 1"
              .formatted(i + 1, rows);
      Optional<String> found =
          columns.get(i).type().leaves().anyMatch(DataType::isTime)
              ? db.call(sql -> sql.first(finer, row -> row.getString(1)))
              : Optional.empty();
      if (found.isPresent()) {
        throw new BadText(
            Words.quote(found.get())
                + " in the column "
                + Words.quote(columns.get(i).name())
                + " is finer than the microseconds that a timestamp holds",
            "round it yourself, or write it as a string");
      }
    }
  }
}
