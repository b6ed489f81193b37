package io.firn.bench;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Table;
import org.apache.iceberg.parquet.ParquetUtil;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Firn takes its metrics from DuckDB. A wrong one makes every engine skip rows in silence. */
@ExtendWith(Lab.Shared.class)
class MetricsIT {
  /** By {@code id}, each value has a file to itself and so is both of its bounds. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"whole |", "singles | id", "pairs | truncate(2, id)"})
  void metricsAreThoseOfIcebergsOwnReader(String name, String partitionBy, Lab lab)
      throws Exception {
    String table = "metrics." + name;
    lab.declare(Sample.table(table, Sample.ALL, Stream.ofNullable(partitionBy).toList()));

    lab.load(table, List.of(Sample.rows(Sample.ALL)));

    checkFiles(lab, "firn." + table);
  }

  @Test
  void metricsCoverEveryRowGroup(Lab lab) throws Exception {
    lab.declare(Sample.table("metrics.many", Sample.SCALARS, List.of()));

    lab.server().load("metrics.many", lab.file(TextFormat.CSV, ManyRows.make(130_000)));

    checkFiles(lab, "firn.metrics.many");
    try (DuckDb db = DuckDb.open();
        PreparedStatement groups =
            db.connection()
                .prepareStatement("SELECT num_row_groups FROM parquet_file_metadata(?)")) {
      groups.setString(1, lab.spark().files("firn.metrics.many").get(0).file().location());
      ResultSet result = groups.executeQuery();
      result.next();
      assertThat(result.getInt(1)).as("row groups").isGreaterThan(1);
    }
  }

  private static void checkFiles(Lab lab, String name) throws IOException {
    Table table = lab.spark().table(name);
    Map<Object, List<Map<String, Object>>> rowsByFile =
        Values.collect(lab.spark().session().sql("SELECT *, _file FROM " + name)).stream()
            .collect(groupingBy(row -> row.get("_file")));
    List<FileScanTask> tasks = lab.spark().files(name);
    assertThat(tasks).isNotEmpty();
    SoftAssertions softly = new SoftAssertions();
    for (FileScanTask task : tasks) {
      DataFile file = task.file();
      var input = table.io().newInputFile(file.location());
      Metrics library = ParquetUtil.fileMetrics(input, MetricsConfig.forTable(table));
      softly.assertThat(file.recordCount()).isEqualTo(library.recordCount());
      softly.assertThat(file.fileSizeInBytes()).isEqualTo(input.getLength());
      new FileCheck(softly, table.schema(), file, library)
          .struct(table.schema().asStruct(), rowsByFile.get(file.location()));
    }
    softly.assertAll();
  }
}
