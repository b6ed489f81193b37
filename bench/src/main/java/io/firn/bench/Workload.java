package io.firn.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A kind of input: how to make it from a seed, and how each peer reads it with its types declared.
 */
interface Workload {
  String title();

  String fileName();

  long fullRows();

  List<Column> columns();

  void write(Path file, SplittableRandom random, long firstRow, long rows) throws IOException;

  String duckDbScan(List<Path> files);

  Dataset<Row> sparkScan(SparkSession session, Path file);

  default String sparkSchema() {
    return columns().stream()
        .map(column -> column.name() + " " + column.type().replace("timestamp", "timestamp_ntz"))
        .collect(joining(", "));
  }

  default TableSpec table(String name, List<String> partitionBy) {
    return new TableSpec("bench." + name, columns(), partitionBy);
  }
}
