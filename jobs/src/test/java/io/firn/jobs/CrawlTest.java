package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.state.Disk;
import io.firn.engine.QueryStats;
import io.firn.ingest.files.Stamp;
import io.firn.jobs.erase.Erasure;
import io.firn.workflow.run.RunStatus;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Crawls of Parquet, CSV and JSON, in one home. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CrawlTest {
  @AutoClose Rig rig;
  Crawls lake;
  TestFirn firn;

  @BeforeAll
  void open(@TempDir Path root) {
    rig = new Rig(root);
    lake = new Crawls(rig);
    firn = rig.firn;
    rig.serve();
  }

  private Path write(String name, String format, int... ids) throws Exception {
    return switch (format) {
      case "parquet" ->
          lake.parquet(
              name + ".parquet",
              "SELECT CAST(unnest(" + Arrays.toString(ids) + ") AS BIGINT) AS id");
      case "csv" ->
          lake.text(
              name + ".csv",
              Arrays.stream(ids).mapToObj(id -> id + "\n").collect(joining("", "id\n", "")));
      default ->
          lake.text(
              name + ".json",
              Arrays.stream(ids).mapToObj(id -> "{\"id\": " + id + "}\n").collect(joining()));
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv", "json"})
  void aTableFollowsItsFolder(String format) throws Exception {
    String table = format + ".t";
    lake.define(format, "");
    write(format + "/t/day=2031-01-01/code=007/a", format, 1, 2);
    write(format + "/t/day=2031-01-02/code=a%2Fb%3D%E8%A5%BF+%/b", format, 3);
    Path last = write(format + "/t/day=__HIVE_DEFAULT_PARTITION__/code=/c", format, 4);
    assertThat(lake.changes()).containsExactly(table + " 3 0 0 4 0");
    assertThat(firn.columnsOf(table)).isEqualTo("id bigint, day date, code string");
    assertThat(firn.rows("SELECT * FROM " + table + " ORDER BY id"))
        .containsExactly("1|2031-01-01|007", "2|2031-01-01|007", "3|2031-01-02|a/b=西+%", "4|NULL|");
    assertThat(lake.changes()).containsExactly(table + " 0 0 0 0 0");

    firn.query("OPTIMIZE " + table + " REWRITE DATA USING BIN_PACK");
    write(format + "/t/day=2031-01-01/code=007/a", format, 5, 6, 7);
    write(format + "/t/day=2031-01-01/code=007/d", format, 8);
    Files.delete(last);
    JsonNode output = lake.crawl();
    assertThat(Crawls.changesIn(output)).containsExactly(table + " 1 1 1 4 3");
    assertThat(output.get("rows").asLong()).isEqualTo(4);
    assertThat(firn.rows("SELECT id FROM " + table + " WHERE code = '007' ORDER BY id"))
        .containsExactly("5", "6", "7", "8");
    assertThat(firn.rows("SELECT count(*) FROM " + table)).containsExactly("5");
    assertThat(
            rig.flows().events(100).stream()
                .map(event -> event.get("detail"))
                .filter(detail -> detail.path("table").asText().equals(table))
                .map(detail -> detail.get("files-loaded") + " " + detail.get("rows-loaded")))
        .containsExactly("2 4", "3 4");

    Disk.deleteTree(lake.path(format + "/t"));
    assertThat(lake.failure()).contains("none of the 3 files of " + table, "allow-empty");
    Files.delete(lake.path(format));
    assertThat(lake.failure()).contains("there is no such folder");
    lake.define(format, "allow-empty: true");
    assertThat(lake.changes()).containsExactly(table + " 0 0 3 0 5");
    assertThat(firn.rows("SELECT * FROM " + table)).isEmpty();
  }

  @Test
  void aFooterNestedThousandsDeepIsABadFile() throws Exception {
    lake.define("abyss", "");
    write("abyss/t/a", "parquet", 1);
    Files.write(lake.path("abyss/t/b.parquet"), Outsider.nested(100_000));

    assertThat(lake.failure()).contains("abyss/t/b.parquet", "nested too deeply");
  }

  @Test
  void tablesAreFoundByTheirFolders() throws Exception {
    for (String name :
        List.of(
            "loose",
            "eu/Order-Lines/a",
            "events/2031/01/02/a",
            "events/2031/01/03/a",
            "old/a",
            "delta/a",
            "delta/_delta_log/0",
            "events/_temporary/0/a",
            "events/.hidden",
            "events/skip")) {
      write("found/" + name, "json", 1);
    }
    List.of("events/_SUCCESS", "events/b.json.tmp", "README", "events/notes.md")
        .forEach(name -> lake.text("found/" + name, "no data"));
    lake.text("found/events/empty.json", "");
    lake.text("found/bare/header.csv", "id,name\n");
    lake.parquet("found/athena/20310101_0001_abc", "SELECT 1 AS id");
    firn.write("lake/found/hose/s-1-2031-01-01.gz", TestFirn.gzip("{\"id\": 1}".getBytes(UTF_8)));
    lake.define("found", "prefix: x_, exclude: [old/, '**/skip.*']");
    JsonNode output = lake.crawl();
    assertThat(Crawls.changesIn(output))
        .containsExactly(
            "found.x_found 1 0 0 1 0",
            "found.x_athena 1 0 0 1 0",
            "found.x_eu_order_lines 1 0 0 1 0",
            "found.x_events 2 0 0 2 0",
            "found.x_hose 1 0 0 1 0");
    assertThat(output.get("passed-over").toString())
        .contains("README", "notes.md", "Delta Lake")
        .doesNotContain("_SUCCESS");

    lake.define("found", "table: whole, exclude: [athena, bare]");
    assertThat(lake.changes()).containsExactly("found.whole 7 0 0 7 0");
  }

  @Test
  void aFileThatIsBeingWrittenWaits() throws Exception {
    lake.define("slow", "");
    write("slow/text/a", "csv", 1);
    byte[] whole = Files.readAllBytes(write("slow/bare/a", "parquet", 1));
    Path cut = firn.write("lake/slow/bare/b.parquet", Arrays.copyOf(whole, 50));
    Files.setLastModifiedTime(cut, FileTime.from(rig.now.get()));
    try (OutputStream out = Files.newOutputStream(lake.path("slow/text/b.csv"))) {
      out.write("id\n2\n".getBytes(UTF_8));
      long run = rig.flows().start(new Flows.Start("crawl", null)).id();
      rig.soon(() -> assertThat(rig.flows().show(run).output()).isNotNull());
      assertThat(rig.flows().show(run).output().get("unfinished").toString())
          .contains("b.parquet", "b.csv");
      out.write("3\n".getBytes(UTF_8));
    }
    rig.pass(Duration.ofMinutes(1));
    assertThat(lake.failure()).contains("slow/bare/b.parquet: this is not a whole Parquet file");
    assertThat(firn.rows("SELECT id FROM slow.text ORDER BY id")).containsExactly("1", "2", "3");
    Files.write(cut, whole);
    assertThat(lake.changes()).containsExactly("slow.bare 1 0 0 1 0", "slow.text 0 0 0 0 0");
  }

  @Test
  void columnsAreAddedAndWidened() throws Exception {
    lake.define("grown", "");
    lake.parquet(
        "grown/p/k=1/a.parquet", "SELECT 1 AS \"Order ID\", 1.5::DECIMAL(4,1) AS n, {x: 1} AS s");
    lake.text("grown/j/k=1/a.json", "{\"id\": 1, \"s\": {\"x\": 1}}");
    lake.crawl();
    lake.parquet(
        "grown/p/k=2/b.parquet",
        "SELECT {Y: 'y', X: 2} AS S, [1] AS l, 1234567890123.5::DECIMAL(20,1) AS N, 5000000000 AS"
            + " order_id, 2::BIGINT AS k");
    lake.text(
        "grown/j/k=2/b.json", "{\"id\": 2, \"s\": {\"y\": \"y\"}, \"k\": 2, \"note\": \"new\"}");
    JsonNode output = lake.crawl();
    assertThat(output.at("/tables/0/columns").toString()).contains("+ note string", "+ s.y string");
    assertThat(output.at("/tables/1/columns").toString())
        .contains("+ s.y string", "+ l array<int>", "~ order_id int -> bigint");
    assertThat(firn.rows("SELECT order_id, n, s.x, s.y, k, l[1] FROM grown.p ORDER BY 1"))
        .containsExactly("1|1.5|1|NULL|1|NULL", "5000000000|1234567890123.5|2|y|2|1");
    assertThat(firn.rows("SELECT id, s.x, s.y, k, note FROM grown.j ORDER BY 1"))
        .containsExactly("1|1|NULL|1|NULL", "2|NULL|y|2|new");
    QueryStats pruned = firn.query("SELECT n FROM grown.p WHERE order_id = 1").stats();
    assertThat(pruned.filesScanned()).isEqualTo(1);
  }

  /** Each case is a table's name, two files with their content, and the words of the conflict. */
  private static final String CONFLICTS =
      """
      a | 1.parquet | SELECT 1 AS v | 2.parquet | SELECT 'x' AS v | 2.parquet, column v: it is string here, and int in @/1.parquet
      b | 1.parquet | SELECT [{v: 1.5}] AS s | 2.parquet | SELECT [{v: 1.25}] AS s | column s.element.v: it is decimal(3,2) here, and decimal(2,1) in @/1.parquet
      c | 1.csv | id,v~1,2 | 2.csv | id,v~2,x | 2.csv*column v: it is string here, and bigint in @/1.csv
      d | 1.json | {"v": {"w": true}} | 2.json | {"v": {"w": 7}} | 2.json*column v.w: it is bigint here, and boolean in @/1.json
      e | 1.csv | id,v~1,2 | 2.parquet | SELECT 1 AS id | 2.parquet: it is Parquet, unlike @/1.csv
      f | 1.csv | id,name,mail~1,a,b | 2.csv | id,day,total~1,2,3 | 2.csv: most of its columns
      g | k=1/1.parquet | SELECT 1 AS v | z=1/2.parquet | SELECT 1 AS v | z=1: its files are partitioned by 'z'
      """;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aConflictHoldsUpOnlyItsTable(boolean later) throws Exception {
    String folder = later ? "later" : "once";
    List<List<String>> cases = CONFLICTS.lines().map(Splitter.on(" | ")::splitToList).toList();
    lake.define(folder, "");
    for (int file : List.of(1, 3)) {
      for (List<String> each : cases) {
        String name = folder + "/" + each.get(0) + "/" + each.get(file);
        Path unused =
            name.endsWith("parquet")
                ? lake.parquet(name, each.get(file + 1))
                : lake.text(name, each.get(file + 1).replace('~', '\n'));
      }
      if (later && file == 1) {
        lake.crawl();
      }
    }
    write(folder + "/sound/a", "csv", 1);
    String failure = lake.failure();
    for (List<String> each : cases) {
      assertThat(failure)
          .containsSubsequence(
              Splitter.on('*').split(each.get(5).replace("@", folder + "/" + each.get(0))));
    }
    assertThat(firn.rows("SHOW TABLES IN " + folder))
        .hasSize(later ? cases.size() + 1 : 1)
        .contains("sound");
    if (later) {
      assertThat(firn.rows("SELECT v FROM later.a UNION ALL SELECT v FROM later.c"))
          .containsExactlyInAnyOrder("1", "2");
    } else {
      lake.define(folder, "exclude: ['[abefg]'], types: {V: string}");
      lake.crawl();
      assertThat(firn.rows("SELECT v FROM once.c UNION ALL SELECT v FROM once.d"))
          .containsExactlyInAnyOrder("2", "x", "{\"w\":true}", "{\"w\":7}");
    }
  }

  @Test
  void aKeyKeepsItsType() throws Exception {
    lake.define("keyed", "");
    write("keyed/n=7/month=12/ok=true/a", "parquet", 1);
    lake.crawl();
    assertThat(firn.columnsOf("keyed.keyed"))
        .isEqualTo("id bigint, n bigint, month string, ok boolean");
    write("keyed/n=007/month=01/ok=false/a", "parquet", 2);
    assertThat(lake.failure())
        .contains(
            "column n: the folder has the string '007', and the column is bigint in keyed/n=7/");
    lake.define("keyed", "types: {n: string, month: int}");
    assertThat(lake.failure()).contains("drop the table and crawl again");
    firn.query("DROP TABLE keyed.keyed");
    lake.crawl();
    assertThat(firn.rows("SELECT * FROM keyed.keyed ORDER BY id"))
        .containsExactly("1|7|12|true", "2|007|1|false");
  }

  @Test
  void aFileThatEnginesWouldMisreadIsRefusedByName() throws Exception {
    lake.define("odd", "table: t");
    lake.parquet("odd/k=1/good.parquet", "SELECT 1 AS id, 2 AS v", ", FIELD_IDS {id: 1, v: 2}");
    Map<String, String> causes = new LinkedHashMap<>();
    for (String line :
        List.of(
            "now()::TIMESTAMP_NS AS t||in nanoseconds",
            "now()::TIMESTAMP_MS AS t||in milliseconds",
            "1::UINTEGER AS u||unsigned number of 32 bits",
            "[1::UBIGINT] AS u||unsigned number of 64 bits",
            "TIME '10:00' AS t||TIME",
            "1 AS \"a b\", 2 AS a_b||differ only in case or punctuation",
            "1 AS id, 2 AS v|, FIELD_IDS {id: 2, v: 1}|field ids of another table",
            "unnest([1, 2]) AS k||its folder says '1'")) {
      List<String> parts = Splitter.on('|').splitToList(line);
      String name = "odd/k=1/x" + causes.size() + ".parquet";
      lake.parquet(name, "SELECT " + parts.get(0), parts.get(1));
      causes.put(name, parts.get(2));
    }
    lake.text("odd/k=1/y.parquet", "id\n1\n");
    causes.put("odd/k=1/y.parquet", "not a whole Parquet file");
    List<String> lines = lake.failure().lines().toList();
    causes.forEach(
        (name, cause) ->
            assertThat(lines).anySatisfy(line -> assertThat(line).contains(name, cause)));
    assertThat(firn.columnsOf("odd.t")).isEqualTo("id int, v int, k bigint");
    assertThat(firn.rows("SELECT * FROM odd.t")).containsExactly("1|2|1");
  }

  @Test
  void onlyACrawlChangesItsTableAndNothingChangesItsFiles() throws Exception {
    lake.define("kept", "");
    for (int id = 0; id < 6; id++) {
      write("kept/t/" + id, "parquet", id);
    }
    write("kept/mine/a", "csv", 1);
    firn.query("CREATE TABLE kept.mine AS SELECT 9 AS id");
    assertThat(lake.failure()).contains("kept.mine", "a table that no crawl keeps");
    assertThat(firn.rows("SELECT * FROM kept.mine")).containsExactly("9");
    Disk.deleteTree(lake.path("kept/mine"));

    for (ThrowingCallable change :
        List.<ThrowingCallable>of(
            () -> firn.query("INSERT INTO kept.t VALUES (7)"),
            () -> firn.query("DELETE FROM kept.t WHERE id = 1"),
            () -> firn.query("UPDATE kept.t SET id = 7"),
            () -> firn.query("ALTER TABLE kept.t RENAME COLUMN id TO other"),
            () -> firn.query("ALTER TABLE kept.t RENAME TO kept.other"),
            () -> firn.loadText("kept.t", "csv", "id\n7\n"),
            () ->
                firn.firn.erase(
                    new Erasure.Order(TableName.parse("kept.t"), "id = 1", false), Progress.NONE),
            () ->
                firn.firn
                    .outsideCatalog()
                    .atomically(
                        () -> {
                          firn.firn
                              .outsideCatalog()
                              .loadTable(TableIdentifier.of("kept", "t"))
                              .newDelete()
                              .deleteFromRowFilter(Expressions.alwaysTrue())
                              .commit();
                          return true;
                        }))) {
      assertThatThrownBy(change).hasMessageContaining("only a crawl changes it");
    }
    Path moved = Files.move(lake.path("kept/t/5.parquet"), lake.path("kept/t/.5.parquet"));
    assertThatThrownBy(() -> firn.query("SELECT id FROM kept.t"))
        .hasMessageContaining("has been removed since it was crawled");
    assertThat(lake.changes()).containsExactly("kept.t 0 0 1 0 1");
    long bytes = Files.size(lake.path("kept/t/0.parquet"));
    assertThat(write("kept/t/0", "parquet", 9)).hasSize(bytes);
    assertThatThrownBy(() -> firn.query("SELECT id FROM kept.t"))
        .hasMessageContaining("has been changed since it was crawled");
    assertThat(lake.changes()).containsExactly("kept.t 0 1 0 1 1");
    Files.move(moved, lake.path("kept/t/5.parquet"));

    Map<Path, Optional<Stamp>> before =
        Maps.toMap(MoreFiles.listFiles(lake.path("kept/t")), Stamp::of);
    firn.query("ALTER TABLE kept.t SET TBLPROPERTIES ('vacuum_max_snapshot_age_seconds' = '1')");
    rig.pass(Duration.ofMinutes(1));
    firn.query("OPTIMIZE kept.t REWRITE DATA USING BIN_PACK");
    firn.query("VACUUM kept.t");
    assertThat(
            firn.rows(
                "SELECT count(DISTINCT \"$path\") FROM kept.t WHERE \"$path\" LIKE"
                    + " '%/lake/kept/t/%'"))
        .containsExactly("5");
    firn.query("DROP TABLE kept.t");
    assertThat(lake.changes()).containsExactly("kept.t 6 0 0 6 0");

    firn.query("ALTER TABLE kept.t UNSET TBLPROPERTIES ('firn.owner')");
    firn.firn.erase(new Erasure.Order(TableName.parse("kept.t"), "id = 1", false), Progress.NONE);
    firn.query("OPTIMIZE kept.t REWRITE DATA USING BIN_PACK");
    assertThat(lake.failure()).contains("a table that no crawl keeps");
    assertThat(firn.rows("SELECT sum(id) FROM kept.t")).containsExactly("23");
    firn.query("DROP TABLE kept.t");
    assertThat(Maps.toMap(MoreFiles.listFiles(lake.path("kept/t")), Stamp::of)).isEqualTo(before);
  }

  @Test
  void textIsTracedAndCompactedAndStillFollowed() throws Exception {
    lake.define("traced", "table: t");
    lake.text("traced/k=a/1.csv", "id,k\n1,a\n");
    lake.crawl();
    Path second = lake.text("traced/k=a/2.csv", "id\n2\n");
    lake.text("traced/k=a/3.csv", "id,k\n3,b\n");
    assertThat(lake.failure())
        .contains("3.csv:2, column k: the row has 'b', and its folder says 'a'");
    firn.query("OPTIMIZE traced.t REWRITE DATA USING BIN_PACK");
    Files.delete(lake.path("traced/k=a/3.csv"));
    Files.move(lake.path("traced/k=a/1.csv"), lake.path("traced/k=a/4.csv"));
    Files.setLastModifiedTime(second, FileTime.fromMillis(0));
    assertThat(lake.changes()).containsExactly("traced.t 1 0 1 1 1");
    assertThat(
            firn.rows(
                "SELECT t.id, k, substr(source, -5) FROM traced.t JOIN firn.loads l ON l.id ="
                    + " t._load ORDER BY 1"))
        .containsExactly("1|a|4.csv", "2|a|2.csv");
  }

  @Test
  void largeTextGoesStraightToTheEngineWithItsKeys(@TempDir Path root) {
    try (TestFirn direct = new TestFirn(root, TestFirn.Route.DIRECT)) {
      direct.write("lake/k=1/d=a/1.csv", "id,v\n1,x\n");
      direct.write("lake/k=2/d=__HIVE_DEFAULT_PARTITION__/2.csv", "id,v\n2,y\n");
      direct.write("lake/k=3/d=/3.json", "{\"id\": 3, \"v\": \"z\"}\n");
      direct.write("lake/k=4/d=b/4.json", "{\"id\": 4, \"k\": 4}\n");
      direct.write("lake/k=5/d=it's/5.csv", "id,v\n5,w\n");
      direct.apply(
          "stores: {lake: {url: lake}}\njobs: {crawl: {crawl: {from: lake, database: db}}}");
      long run = direct.firn.flows().start(new Flows.Start("crawl", null)).id();
      rig.soon(
          () -> assertThat(direct.firn.flows().await(run).status()).isEqualTo(RunStatus.SUCCEEDED));
      assertThat(direct.rows("SELECT * FROM db.lake ORDER BY id"))
          .containsExactly("1|x|1|a", "2|y|2|NULL", "3|z|3|", "4|NULL|4|b", "5|w|5|it's");
    }
  }

  @Test
  void crawlsAtOnceTakeEachFileOnce() throws Exception {
    lake.define("raced", "table: t");
    List<Long> runs = new ArrayList<>();
    for (int id = 1; id <= 4; id++) {
      rig.drop("lake/raced/" + id + ".csv", "id\n" + id + "\n");
      runs.add(rig.flows().start(new Flows.Start("crawl", null)).id());
      runs.add(rig.flows().start(new Flows.Start("crawl", null)).id());
    }
    assertThat(runs.stream().mapToLong(run -> rig.finish(run).output().get("rows").asLong()).sum())
        .isEqualTo(4);
    assertThat(firn.rows("SELECT id FROM raced.t ORDER BY id")).containsExactly("1", "2", "3", "4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv"})
  void aRerunOfASqlJobIsCountedOnceAndItsPastStaysReadable(String format) throws Exception {
    String folder = "rerun_" + format;
    String table = folder + ".t";
    Files.createDirectories(lake.path(folder));
    rig.apply(
        """
        stores: {lake: {url: lake}}
        jobs:
          crawl: {crawl: {from: lake/%1$s/, database: %1$s}}
          total:
            sql:
              run: SELECT k, CAST(${run:n} AS bigint) AS n FROM UNNEST(sequence(1, CAST(${run:keys} AS int))) t(k)
              to: lake/%1$s/t/
              partition-by: [k]
              format: %2$s
        """
            .formatted(folder, format));
    String rows = "SELECT k, n FROM " + table + " %s ORDER BY k";
    assertThat(rig.run("total", "{\"n\": 1, \"keys\": 2}").run().failure()).isNull();
    assertThat(lake.changes()).containsExactly(table + " 2 0 0 2 0");
    String first =
        "FOR VERSION AS OF "
            + firn.rows("SELECT snapshot_id FROM " + folder + ".\"t$snapshots\"").get(0);
    rig.run("total", "{\"n\": 7, \"keys\": 1}");
    firn.query("VACUUM " + table);
    assertThat(firn.rows(rows.formatted(""))).containsExactly("1|1", "2|1");
    assertThat(lake.changes()).containsExactly(table + " 0 1 0 1 1");
    assertThat(lake.changes()).containsExactly(table + " 0 0 0 0 0");
    firn.query("VACUUM " + table);
    assertThat(firn.rows(rows.formatted(""))).containsExactly("1|7", "2|1");
    assertThat(firn.rows(rows.formatted(first))).containsExactly("1|1", "2|1");

    Path replaced =
        Path.of(firn.rows("SELECT \"$path\" FROM " + table + " " + first + " WHERE k = 1").get(0));
    firn.query(
        "ALTER TABLE " + table + " SET TBLPROPERTIES ('vacuum_max_snapshot_age_seconds' = '1')");
    rig.pass(Duration.ofMinutes(1));
    firn.query("VACUUM " + table);
    assertThat(replaced).doesNotExist();
    assertThat(firn.rows(rows.formatted(""))).containsExactly("1|7", "2|1");

    firn.query("ALTER TABLE " + table + " UNSET TBLPROPERTIES ('firn.owner')");
    Erasure erased =
        firn.firn.erase(new Erasure.Order(TableName.parse(table), "k = 2", false), Progress.NONE);
    assertThat(Iterables.concat(erased.sources(), erased.parts().get(0).foreignFiles()))
        .containsExactly(lake.path(folder + "/t/k=2/firn-00000." + format).toString());
    Path link =
        MoreFiles.listFiles(lake.path(".firn-files")).stream()
            .filter(
                file ->
                    Stamp.of(file)
                        .equals(Stamp.of(lake.path(folder + "/t/k=2/firn-00000." + format))))
            .findFirst()
            .orElseThrow();
    Files.delete(lake.path(folder + "/t/k=2/firn-00000." + format));
    firn.firn.erase(new Erasure.Order(TableName.parse(table), "k = 2", false), Progress.NONE);
    assertThat(link).doesNotExist();
    firn.query("DROP TABLE " + table);
    assertThat(firn.filesIn("lake/" + folder)).hasSize(1);
  }
}
