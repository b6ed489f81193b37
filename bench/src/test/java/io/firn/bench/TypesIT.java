package io.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(Lab.Shared.class)
class TypesIT {
  @ParameterizedTest
  @EnumSource
  void sparkReadsEveryTypeAsItWasWritten(TextFormat format, Lab lab) throws Exception {
    String table = "types" + format.suffix();
    List<Map<String, Object>> written = Sample.rows(Sample.ALL);
    lab.declare(Sample.table(table, Sample.ALL, List.of()));

    lab.server().load(table, lab.file(format, written));

    assertSame(lab.read(table), written, Sample.ALL);
    // Only without nested columns does Spark use its other, vectorised reader.
    String[] scalars =
        Sample.SCALARS.stream().map(sample -> sample.column().name()).toArray(String[]::new);
    assertSame(lab.read(table).select("id", scalars), written, Sample.SCALARS);
  }

  /**
   * With many rows the writer picks other encodings: dictionaries for repeats, and none for the
   * rest.
   */
  @Test
  void sparkReadsRepeatedAndDistinctValuesOfALargeFile(Lab lab) throws Exception {
    List<Map<String, Object>> written = ManyRows.make(20_000);
    lab.declare(Sample.table("types.many", Sample.SCALARS, List.of()));

    lab.server().load("types.many", lab.file(TextFormat.CSV, written));

    assertSame(lab.read("types.many"), written, Sample.SCALARS);
  }

  private static void assertSame(
      Dataset<Row> table, List<Map<String, Object>> written, List<Sample> samples) {
    List<Map<String, Object>> read = Values.collect(table.orderBy("id"));
    assertThat(read.size()).isEqualTo(written.size());
    assertSoftly(
        softly -> {
          for (Sample sample : samples) {
            String name = sample.column().name();
            IntStream.range(0, written.size())
                .filter(id -> !Objects.equals(read.get(id).get(name), written.get(id).get(name)))
                .limit(3)
                .forEach(
                    id ->
                        softly.fail(
                            "%s of row %d is <%s>, and was written as <%s>",
                            name, id, read.get(id).get(name), written.get(id).get(name)));
          }
        });
  }
}
