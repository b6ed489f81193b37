package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.ingest.Receipt;
import io.firn.jobs.TestFirn.Route;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Route.class)
class NewColumnsTest {
  @Parameter Route route;
  @AutoClose TestFirn firn;
  private String table;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root, route);
    table =
        firn.table(
            "columns: {id: int, note: {type: string, aliases: [memo]}, who:"
                + " 'struct<name:string>'}");
  }

  @Test
  void areAddedAtEveryDepthWithSafeWidenings() {
    Receipt receipt =
        firn.loadText(
            table,
            "jsonl",
            "{\"id\": 1, \"memo\": \"a\", \"who\": {\"name\": \"Ann\"}}\n".repeat(3_000)
                + "{\"id\": 5000000000, \"Tags\": [{\"k\": 1}], \"who\": {\"name\": \"Bo\","
                + " \"zip\": \"007\"}}\n",
            "new-columns=add");
    firn.loadText(
        table, "jsonl", "{\"id\": 2, \"tags\": [{\"k\": 2, \"v\": true}]}\n", "new-columns=add");

    assertThat(firn.columnsOf(table))
        .isEqualTo(
            "id bigint, note string, who struct<name:string,zip:string>, tags"
                + " array<struct<k:bigint,v:boolean>>");
    assertThat(firn.rows("SELECT * FROM " + table + " WHERE id > 1 ORDER BY id"))
        .containsExactly(
            "2|NULL|NULL|[{k=2, v=true}]", "5000000000|NULL|{name=Bo, zip=007}|[{k=1, v=null}]");
    assertThat(receipt.notes()).anyMatch(note -> note.contains("column id: int -> bigint"));
  }

  @Test
  void aFileThatFailsAddsNothing() {
    Receipt receipt =
        firn.load(
            table,
            List.of(
                firn.write("a.csv", "id,note,who,lost\nx,,,1\n"),
                firn.write("b.csv", "id,note,who,kept\n1,,,2.5\n")),
            "new-columns=add");

    assertThat(receipt.problems()).hasSize(1);
    assertThat(firn.columnsOf(table)).endsWith("who struct<name:string>, kept decimal(18,2)");
  }

  @Test
  void areIgnoredOnRequestAndThatIsTold() throws SQLException {
    assertThat(
            firn.loadText(table, "csv", "id,extra,MEMO,who\n1,x,a,\n", "new-columns=ignore")
                .notes())
        .singleElement()
        .asString()
        .endsWith("ignored 'extra'");
    firn.loadText(
        table,
        "jsonl",
        "{\"id\": 2, \"note\": \"b\", \"extra\": [1], \"who\": {\"name\": \"Bo\", \"age\": 3}}\n",
        "new-columns=ignore");
    firn.load(
        table,
        firn.parquet(
            "a.parquet",
            "SELECT 3 AS id, 'c' AS note, {'Name': 'Cy', 'age': 3} AS who, 1 AS extra"),
        "new-columns=ignore");

    assertThat(firn.rows("SELECT * FROM " + table + " ORDER BY id"))
        .containsExactly("1|a|NULL", "2|b|{name=Bo}", "3|c|{name=Cy}");
  }

  @Test
  void missingColumnsAreNullOnRequest() {
    assertThat(firn.refusal(table, "csv", "id\n1\n").fix()).contains("missing-columns");

    assertThat(firn.loadText(table, "csv", "id\n1\n", "missing-columns=null").paddedRows())
        .isZero();

    assertThat(firn.rows("SELECT * FROM " + table)).containsExactly("1|NULL|NULL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"add", "ignore"})
  void aRenamedColumnIsNeverLoadedAsNulls(String choice) {
    String[] lenient = {"new-columns=" + choice, "missing-columns=null"};

    assertThat(firn.refusal(table, "csv", "id,remark,who\n1,a,\n", lenient).render())
        .contains("renamed", "'remark'", "'note'", "aliases");
    assertThat(firn.refusal(table, "jsonl", "{\"id\": 1, \"title\": \"b\"}\n", lenient).cause())
        .contains("renamed");
    assertThat(firn.refusal(table, "jsonl", "{\"id\": 1, \"notes\": \"a\"}\n", lenient).cause())
        .contains("renamed");
    assertThat(
            firn.refusal(
                    table,
                    "jsonl",
                    "{\"id\": 1, \"note\": \"a\", \"who\": {\"full_name\": \"Ann\"}}\n",
                    lenient)
                .cause())
        .contains("renamed");
  }

  @Test
  void aNewKeyBesideAMissingOneLoadsOnRequest() {
    firn.loadText(
        table, "jsonl", "{\"id\": 1, \"title\": \"a\"}\n", "new-columns=add", "on-rename=load");
    firn.loadText(
        table,
        "csv",
        "id,other\n2,b\n",
        "new-columns=ignore",
        "missing-columns=null",
        "on-rename=load");

    assertThat(firn.rows("SELECT id, note, title FROM " + table + " ORDER BY id"))
        .containsExactly("1|NULL|a", "2|NULL|NULL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"add", "ignore"})
  void aKeyThatOnlyLateRecordsHaveIsNotMissing(String choice) {
    firn.loadText(
        table,
        "jsonl",
        "{\"id\": 1, \"extra\": 1}\n".repeat(5_000)
            + "{\"note\": \"a\", \"who\": {\"name\": \"Ann\"}}\n",
        "new-columns=" + choice);

    assertThat(firn.rows("SELECT count(*), count(note) FROM " + table)).containsExactly("5001|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"add", "ignore"})
  void aRenamedKeyThatOnlyLateRecordsHaveIsFound(String choice) {
    String records =
        "{\"id\": 1, \"who\": {\"name\": \"Ann\"}}\n".repeat(5_000) + "{\"title\": \"a\"}\n";

    assertThat(firn.refusal(table, "jsonl", records, "new-columns=" + choice).cause())
        .contains("renamed");
  }

  @Test
  void aRenameWithinAnArrayIsFound() {
    String nested = firn.table("columns: {tags: 'array<struct<k:int>>'}");

    assertThat(
            firn.refusal(nested, "jsonl", "{\"tags\": [{\"key\": 1}]}\n", "new-columns=add")
                .cause())
        .contains("renamed", "'key'");
  }
}
