package io.firn.bench;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A workload written as RFC 4180 CSV with a header. */
interface CsvWorkload extends Workload {
  default String header() {
    return columns().stream().map(Column::name).collect(joining(",", "", "\n"));
  }

  @Override
  default String duckDbScan(List<Path> files) {
    return "read_csv(%s, auto_detect = false, header = true, quote = '\"', escape = '\"', columns = %s)"
        .formatted(DuckDb.list(files), DuckDb.struct(columns()));
  }

  @Override
  default Dataset<Row> sparkScan(SparkSession session, Path file) {
    return session
        .read()
        .schema(sparkSchema())
        .option("mode", "FAILFAST")
        .option("header", true)
        .option("escape", "\"")
        .csv(file.toString());
  }
}
