package io.firn.bench;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.transforms.Transform;
import org.apache.spark.sql.Row;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(Lab.Shared.class)
class TransformsIT {
  /** The types that the Iceberg specification allows for each transform. */
  private static final Map<String, String> TRANSFORMS =
      ImmutableMap.of(
          "%s", ".*",
          "year(%s)", "date|timestamp.*",
          "month(%s)", "date|timestamp.*",
          "day(%s)", "date|timestamp.*",
          "hour(%s)", "timestamp.*",
          "bucket(16, %s)", "(?!boolean|float|double).*",
          "truncate(4, %s)", "int|bigint|decimal.*|string|binary");

  record Partitioned(String field, Sample sample) {
    Partitioned {
      // The lowest decimal truncates to one digit more than its type has, which Iceberg cannot
      // store.
      if (field.startsWith("truncate") && sample.values().get(0) instanceof BigDecimal) {
        sample = new Sample(sample.column(), sample.values().subList(1, sample.values().size()));
      }
    }

    String table() {
      return "transforms." + field.replace(")", "").replaceAll("\\W+", "_");
    }

    @Override
    public String toString() {
      return field;
    }
  }

  static List<Partitioned> tables() {
    return TRANSFORMS.entrySet().stream()
        .flatMap(
            transform ->
                Sample.SCALARS.stream()
                    .filter(sample -> sample.column().type().matches(transform.getValue()))
                    .map(
                        sample ->
                            new Partitioned(
                                transform.getKey().formatted(sample.column().name()), sample)))
        .toList();
  }

  @BeforeAll
  static void declareTables(Lab lab) throws Exception {
    lab.firn()
        .apply(
            Project.of(
                tables().stream()
                    .map(
                        each ->
                            Sample.table(each.table(), List.of(each.sample), List.of(each.field)))
                    .toList()));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void rowsLieInTheirPartitionsAndFiltersFindThem(Partitioned partitioned, Lab lab)
      throws Exception {
    String table = partitioned.table();
    List<Map<String, Object>> rows = Sample.rows(List.of(partitioned.sample));

    lab.load(table, List.of(rows));

    SoftAssertions softly = new SoftAssertions();
    checkPartitions(softly, lab, partitioned, rows);
    softly
        .assertThat(Values.collect(lab.read(table)))
        .as("%s in Spark", partitioned)
        .containsExactlyInAnyOrderElementsOf(rows);
    for (Filter filter : Filter.on(partitioned.sample)) {
      List<Integer> expected =
          IntStream.range(0, rows.size()).filter(filter.ids()).boxed().toList();
      softly
          .assertThat(lab.read(table).where(filter.spark()).select("id").collectAsList())
          .map(row -> row.getInt(0))
          .as("%s in Spark, where %.200s", partitioned, filter.athena())
          .containsExactlyInAnyOrderElementsOf(expected);
      softly
          .assertThat(lab.server().sql("SELECT id FROM " + table + " WHERE " + filter.athena()))
          .map(row -> row.get(0).asInt())
          .as("%s in Firn, where %.200s", partitioned, filter.athena())
          .containsExactlyInAnyOrderElementsOf(expected);
    }
    softly.assertAll();
  }

  @Test
  void aValueWithNoPartitionIsRefusedWithItsPlace(Lab lab) throws Exception {
    String table = "refused.lowest";
    lab.declare(
        new TableSpec(
            table, List.of(new Column("price", "decimal(4,2)")), List.of("truncate(4, price)")));

    assertThatThrownBy(
            () -> lab.load(table, List.of(List.of(Values.row("price", new BigDecimal("-99.99"))))))
        .hasMessageContainingAll("price", "-99.99");

    assertThat(lab.read(table).count()).isZero();
  }

  private static void checkPartitions(
      SoftAssertions softly, Lab lab, Partitioned partitioned, List<Map<String, Object>> rows)
      throws IOException {
    String name = "firn." + partitioned.table();
    String column = partitioned.sample.column().name();
    Table table = lab.spark().table(name);
    @SuppressWarnings("unchecked")
    var transform =
        (Transform<Object, Object>) Iterables.getOnlyElement(table.spec().fields()).transform();
    Function<Object, Object> partitionOf = transform.bind(table.schema().findType(column));
    Map<String, DataFile> files =
        lab.spark().files(name).stream()
            .map(FileScanTask::file)
            .collect(toMap(DataFile::location, file -> file));
    for (Row row : lab.spark().session().table(name).select("id", "_file").collectAsList()) {
      Object value = rows.get(row.getInt(0)).get(column);
      softly
          .assertThat(files.get(row.getString(1)).partition().get(0, Object.class))
          .as("%s of %.200s", partitioned, value)
          .isEqualTo(partitionOf.apply(Values.toIceberg(value)));
    }
  }
}
