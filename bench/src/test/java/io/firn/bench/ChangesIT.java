package io.firn.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark and Firn see the same rows, whichever of them changed the table. */
@ExtendWith(Lab.Shared.class)
class ChangesIT {
  private static final List<Column> COLUMNS =
      List.of(new Column("id", "int"), new Column("region", "string"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"plain |", "by_region | region", "by_bucket | bucket(4, id)"})
  void undoAndReplace(String name, String partitionBy, Lab lab) throws Exception {
    String table = "undone." + name;
    lab.declare(new TableSpec(table, COLUMNS, Stream.ofNullable(partitionBy).toList()));
    Path corrected = lab.file(TextFormat.JSONL, rows(20, 40));
    List<Long> loads =
        lab.server()
            .load(
                table,
                List.of(
                    lab.file(TextFormat.JSONL, rows(0, 20)),
                    corrected,
                    lab.file(TextFormat.JSONL, rows(40, 60))),
                Map.of());

    lab.server().undo(loads.get(0));
    assertHasDeletes(lab, table);
    assertBothRead(lab, table, rows(20, 60));

    Files.writeString(corrected, TextFormat.JSONL.print(rows(60, 70)));
    lab.server().load(table, List.of(corrected), Map.of("on-changed-file", "replace"));
    assertBothRead(lab, table, rows(40, 70));

    lab.server().undo(loads.get(2));
    assertBothRead(lab, table, rows(60, 70));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"plain |", "by_region | region"})
  void overwriteAndItsUndo(String name, String partitionBy, Lab lab) throws Exception {
    String table = "overwritten." + name;
    lab.declare(new TableSpec(table, COLUMNS, Stream.ofNullable(partitionBy).toList()));
    lab.load(table, List.of(rows(0, 20)));
    // One row, so that it touches one partition of the three.
    List<Map<String, Object>> east = rows(30, 31);
    List<Map<String, Object>> expected = new ArrayList<>(east);
    if (partitionBy != null) {
      rows(0, 20).stream().filter(row -> !"east".equals(row.get("region"))).forEach(expected::add);
    }

    List<Long> loads =
        lab.server()
            .load(table, List.of(lab.file(TextFormat.JSONL, east)), Map.of("mode", "overwrite"));
    assertBothRead(lab, table, expected);

    lab.server().undo(loads.get(0));
    assertBothRead(lab, table, rows(0, 20));
  }

  @Test
  void schemaEvolution(Lab lab) throws Exception {
    String table = "evolved.columns";
    lab.declare(
        new TableSpec(
            table,
            List.of(
                new Column("id", "int"),
                new Column("ratio", "float"),
                new Column("note", "string"),
                new Column("place", "struct<city:string,zip:int>")),
            List.of("id")));
    lab.load(
        table,
        List.of(
            List.of(
                Values.row(
                    "id",
                    1,
                    "ratio",
                    0.1f,
                    "note",
                    "dropped",
                    "place",
                    Values.row("city", "京都", "zip", 600)))));

    List<Column> changed =
        new ArrayList<>(
            List.of(
                new Column("place", "struct<zip:bigint,floor:int,city:string>"),
                new Column("id", "bigint"),
                new Column("ratio", "double")));
    lab.declare(new TableSpec(table, changed, List.of("id")), "--allow-loss", table + ".note");
    // A new column of the old name must not bring the dropped values back.
    changed.add(new Column("note", "string"));
    lab.declare(new TableSpec(table, changed, List.of("id")));
    Map<String, Object> later =
        Values.row(
            "place",
            Values.row("zip", 1L << 40, "floor", 3, "city", "札幌"),
            "id",
            1L << 33,
            "ratio",
            0.1,
            "note",
            "kept");
    lab.load(table, List.of(List.of(later)));

    assertBothRead(
        lab,
        table,
        List.of(
            Values.row(
                "place",
                Values.row("zip", 600L, "floor", null, "city", "京都"),
                "id",
                1L,
                "ratio",
                (double) 0.1f,
                "note",
                null),
            later));
  }

  @Test
  void partitionEvolutionAndUndoInEachLayout(Lab lab) throws Exception {
    String table = "evolved.partitions";
    List<Long> toUndo = new ArrayList<>();
    List<Map<String, Object>> kept = new ArrayList<>();
    for (List<String> partitionBy :
        List.of(
            List.<String>of(),
            List.of("region"),
            List.of("region", "bucket(2, id)"),
            List.of("truncate(1, region)"),
            List.<String>of())) {
      int from = kept.size();
      lab.declare(new TableSpec(table, COLUMNS, partitionBy));
      toUndo.add(
          lab.load(table, List.of(rows(from, from + 12), rows(from + 100, from + 112))).get(1));
      kept.addAll(rows(from, from + 12));
    }

    for (long load : toUndo) {
      lab.server().undo(load);
    }

    assertThat(
            lab.spark().files("firn." + table).stream()
                .map(task -> task.spec().specId())
                .distinct())
        .hasSizeGreaterThanOrEqualTo(4);
    assertHasDeletes(lab, table);
    assertBothRead(lab, table, kept);
    assertBothRead(
        lab,
        table,
        "region = 'east'",
        kept.stream().filter(row -> "east".equals(row.get("region"))).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"plain | | file", "by_region | region | partition"})
  void firnReadsAndBuildsOnWhatSparkWrote(
      String name, String partitionBy, String deletesPer, Lab lab) throws Exception {
    String table = "mixed." + name;
    SparkSession spark = lab.spark().session();
    lab.declare(new TableSpec(table, COLUMNS, Stream.ofNullable(partitionBy).toList()));
    long first = lab.load(table, List.of(rows(0, 10), rows(10, 20))).get(0);

    spark.sql(
        "ALTER TABLE firn.%s SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.delete.granularity' = '%s')"
            .formatted(table, deletesPer));
    spark.sql(
        rows(20, 40).stream()
            .map(
                row ->
                    "(%s, %s, NULL)".formatted(row.get("id"), TextFormat.json(row.get("region"))))
            .collect(joining(", ", "INSERT INTO firn." + table + " VALUES ", "")));
    spark.sql("DELETE FROM firn." + table + " WHERE id % 4 = 1");
    Predicate<Map<String, Object>> survives = row -> (int) row.get("id") % 4 != 1;
    assertHasDeletes(lab, table);
    assertBothRead(lab, table, rows(0, 40).stream().filter(survives).toList());

    lab.server().undo(first);
    lab.load(table, List.of(rows(40, 50)));
    assertBothRead(
        lab,
        table,
        Stream.concat(rows(10, 40).stream().filter(survives), rows(40, 50).stream()).toList());
  }

  private static List<Map<String, Object>> rows(int from, int until) {
    List<String> regions = Arrays.asList("east", "西", null);
    return IntStream.range(from, until)
        .mapToObj(id -> Values.row("id", id, "region", regions.get(id % 3)))
        .toList();
  }

  private static void assertHasDeletes(Lab lab, String table) throws IOException {
    assertThat(lab.spark().files("firn." + table))
        .as("files with position deletes")
        .anyMatch(task -> !task.deletes().isEmpty());
  }

  private static void assertBothRead(Lab lab, String table, List<Map<String, Object>> expected)
      throws Exception {
    assertBothRead(lab, table, "true", expected);
  }

  private static void assertBothRead(
      Lab lab, String table, String condition, List<Map<String, Object>> expected)
      throws Exception {
    assertThat(Values.collect(lab.read(table).where(condition)))
        .as("Spark's rows")
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(lab.server().sql("SELECT * FROM " + table + " WHERE " + condition))
        .map(JsonNode::toString)
        .as("Firn's rows")
        .containsExactlyInAnyOrderElementsOf(
            Lists.transform(expected, row -> TextFormat.json(row.values())));
  }
}
