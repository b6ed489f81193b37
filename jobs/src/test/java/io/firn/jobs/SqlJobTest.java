package io.firn.jobs;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Json;
import io.firn.core.error.Code;
import io.firn.core.settings.JsonText;
import io.firn.core.state.Disk;
import io.firn.ingest.output.PublicationStep;
import io.firn.jobs.query.ScriptStep;
import io.firn.workflow.run.RunStatus;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The job {@code sql}, its files and its destinations. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SqlJobTest {
  @AutoClose Rig rig;

  @BeforeAll
  void open(@TempDir Path root) {
    rig = new Rig(root);
    rig.firn.write("lake/.keep", "");
    rig.serve();
  }

  private static String project(String settings, String sql) {
    return "stores: {lake: {url: lake}}\njobs:\n  job:\n    sql: {"
        + settings
        + (settings.isEmpty() ? "" : ", ")
        + "run: "
        + Json.write(sql)
        + "}";
  }

  private Flows.Detail attempt(String settings, String sql, String input) {
    rig.apply(project(settings, sql));
    return rig.run("job", input);
  }

  private JsonNode run(String settings, String sql) {
    return output(attempt(settings, sql, "{}"));
  }

  private static JsonNode output(Flows.Detail run) {
    assertThat(run.run().failure()).isNull();
    return requireNonNull(run.output());
  }

  private String failure(String settings, String sql) {
    return String.valueOf(requireNonNull(attempt(settings, sql, "{}").run().failure()).cause());
  }

  /** The rows of some files, as CSV. */
  private String read(String source, String rest) throws IOException {
    run("to: lake/read.csv, files: {f: " + source + "}", "SELECT * FROM f " + rest);
    return Files.readString(rig.firn.root.resolve("lake/read.csv")).strip().replace('\n', ' ');
  }

  @Test
  void aRerunReplacesItsPartitionsAndOnlyFirnsFiles() throws IOException {
    String to = "to: lake/parts/, partition-by: [k], format: csv";
    run(
        to,
        "SELECT * FROM (VALUES (1, 'a'), (2, 'b/ é+%41'), (3, NULL), (4, ''), (5, 'NULL')) v (n,"
            + " k)");
    rig.firn.write("lake/parts/k=a/mine.csv", "n\n9\n");

    assertThat(run(to, "SELECT 6 n, 'a' k").get("files-replaced").asInt()).isEqualTo(1);
    assertThat(read("lake/parts/", "ORDER BY n"))
        .isEqualTo("n,k 2,b/ é+%41 3, 4,\"\" 5,NULL 6,a 9,a");
    run(to, "SELECT 7 n, 'a' k WHERE false");
    run(to + ", mode: append", "SELECT 7 n, 'a' k");
    assertThat(read("lake/parts/", "WHERE k = 'a' ORDER BY n")).isEqualTo("n,k 6,a 7,a 9,a");
    assertThat(failure("to: lake/parts/, partition-by: n", "SELECT 1 n, 'a' k"))
        .contains("not partitioned by 'n'");
    run("to: lake/parts/, mode: overwrite, format: csv", "SELECT 1 n WHERE false");
    assertThat(rig.firn.filesIn("lake/parts")).containsExactly("firn-00000.csv", "k=a/mine.csv");
    assertThat(rig.firn.root.resolve("lake/parts/firn-00000.csv")).hasContent("n");
  }

  @Test
  void anyValueNamesAFolderThatIsReadBack() throws IOException {
    run(
        "to: lake/keys/, partition-by: k",
        "SELECT n, k FROM UNNEST(ARRAY['東京 😀', 'room.temp', 'x~', '__HIVE_DEFAULT_PARTITION__',"
            + " '..']) WITH ORDINALITY u (k, n)");

    assertThat(rig.firn.filesIn("lake/keys")).contains("k=東京%20😀/firn-00000.parquet");
    assertThat(read("lake/keys/", "ORDER BY n"))
        .isEqualTo("n,k 1,東京 😀 2,room.temp 3,x~ 4,__HIVE_DEFAULT_PARTITION__ 5,..");
    assertThat(failure("to: lake/keys/, partition-by: k", "SELECT 1 n, lpad('', 254, 'x') k"))
        .contains("too long to name a folder");
    assertThat(failure("files: {f: lake/keys/}", "DELETE FROM f")).contains("can only be read");
  }

  @Test
  void aNamedFileKeepsItsOrderAndIsNeverSomeoneElses() {
    run(
        "to: lake/named/r.tsv",
        "SELECT n AS \"A b\", ARRAY[n] AS l, 'x\ty' AS t FROM UNNEST(sequence(1, 3)) u (n) ORDER BY"
            + " n DESC");
    Path file = rig.firn.root.resolve("lake/named/r.tsv");
    assertThat(file).hasContent("A b\tl\tt\n3\t[3]\t\"x\ty\"\n2\t[2]\t\"x\ty\"\n1\t[1]\t\"x\ty\"");

    rig.firn.write("lake/named/r.tsv", "edited");
    assertThat(failure("to: lake/named/r.tsv", "SELECT 1 n"))
        .contains("Firn did not write it as it is");
    assertThat(file).hasContent("edited");
  }

  @Test
  void aPartIsFirnsForAsLongAsItsContentIs() throws IOException {
    String to = "to: lake/edited/, format: csv";
    run(to, "SELECT 1 n");
    Path part = rig.firn.root.resolve("lake/edited/firn-00000.csv");
    Files.setLastModifiedTime(part, FileTime.fromMillis(0));
    run(to, "SELECT 2 n");
    Files.setLastModifiedTime(Files.writeString(part, "n\n7\n"), FileTime.fromMillis(0));
    assertThat(failure(to, "SELECT 3 n")).contains("Firn did not write it as it is");
    assertThat(part).hasContent("n\n7");
  }

  @Test
  void aFolderFillsTheColumnOfFilesThatLackIt() throws IOException {
    rig.firn.write("lake/both/day=2027-01-01/a.csv", "id,day\n1,2027-01-05\n2,\n");
    rig.firn.write("lake/both/day=2027-01-02/b.csv", "id\n3\n");
    assertThat(read("lake/both/", "ORDER BY id")).isEqualTo("id,day 1,2027-01-05 2, 3,2027-01-02");
    assertThat(read("{from: lake/both/, columns: {day: string}}", "WHERE day LIKE '%-02'"))
        .isEqualTo("day,id 2027-01-02,3");
  }

  @Test
  void whatIsNoDataIsReadOnlyByName() throws IOException {
    rig.firn.write("lake/under/_staging/_a.csv", "id\n1\n");
    assertThat(failure("files: {f: lake/under/}", "SELECT * FROM f")).contains("no file");
    assertThat(read("lake/under/_staging/_a.csv", "")).isEqualTo("id 1");
    for (String log : List.of("_delta_log/0.json", ".hoodie/x", "metadata/v1.metadata.json")) {
      String folder = "lake/logged" + log.length();
      rig.firn.write(folder + "/t/" + log, "{}");
      rig.firn.write(folder + "/t/data/a.csv", "id\n1\n");
      for (String rest : List.of("/", "/t/data/*.csv")) {
        assertThat(failure("files: {f: " + folder + rest + "}", "SELECT * FROM f"))
            .contains("Delta Lake");
      }
    }
  }

  @Test
  void onlyTheRowsOfJobsAreOverwrittenUnasked() {
    String into = "into: db.own, partition-by: k";
    String sql = "SELECT 1 id, 'a' k";
    run(into, sql);
    run(into, sql);
    rig.firn.query("INSERT INTO db.own VALUES (2, 'b')");
    assertThat(failure(into, sql)).contains("give the job a 'mode'");
    run(into + ", mode: overwrite", sql);
    assertThat(failure(into, "SELECT 3 id, 'b' k")).contains("give the job a 'mode'");
    run(into + ", mode: overwrite, overwrite-scope: table", sql);
    run(into, sql);
    rig.firn.query("DROP TABLE db.own");
    rig.firn.query("CREATE TABLE db.own AS SELECT 9 id, 'a' k");
    assertThat(failure("into: db.own", sql)).contains("give the job a 'mode'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          decimal(12,2)           | DECIMAL '12.340'                | 12.34      | DECIMAL '12.345'
          decimal(4,2)            | 0.1e0                           | 0.10       | 100
          bigint                  | 2e0                             | 2          | 2.6e0
          double                  | DECIMAL '0.1'                   | 0.1        | 9007199254740993
          float                   | 0.1e0                           | 0.1        | 0.123456789012e0
          date                    | TIMESTAMP '2027-01-02 00:00:00' | 2027-01-02 | TIMESTAMP '2027-01-02 00:00:01'
          array<int>              | ARRAY[1.0, NULL]                | [1, null]  | ARRAY[1.5]
          map<string,int>         | MAP(ARRAY['a'], ARRAY[1.0])     | {a=1}      | MAP(ARRAY['a'], ARRAY[1.5])
          struct<lat:int,lon:int> | CAST(ROW(1, 2) AS ROW(lon bigint, lat int)) | {lat=2, lon=1} | CAST(ROW(1, 2) AS ROW(x int, lat int))
          struct<lat:int,lon:int> | ROW(1, NULL)                    | {lat=1, lon=null} | ROW(1, 2.5)
          """)
  void aValueIsStoredAsItIsOrRefused(String type, String fits, String stored, String altered) {
    String table = rig.firn.table("columns: {v: '" + type + "'}");
    assertThat(failure("into: " + table, "SELECT " + altered + " AS v")).contains("the column 'v");
    run("into: " + table, "SELECT " + fits + " AS v");
    assertThat(rig.firn.rows("SELECT v FROM " + table)).containsExactly(stored);
  }

  @Test
  void aDecidedPublicationWaitsForItsDisk() throws IOException {
    run("to: lake/away/", "SELECT 1 n");
    rig.points = point -> checkState(point != PublicationStep.FILES_DECIDED, "cut off");
    assertThat(failure("to: lake/away/", "SELECT 2 n")).contains("cut off");
    rig.points = point -> {};
    Path lake = rig.firn.root.resolve("lake");
    Path away = Files.move(lake, lake.resolveSibling("unmounted"));
    Files.createDirectory(lake);
    // Dropping a table catches up with all publications, as a start does.
    rig.firn.query("CREATE TABLE db.passing (n int)");
    rig.firn.query("DROP TABLE db.passing");

    run("to: lake/elsewhere/", "SELECT 1 n");
    Disk.deleteTree(lake);
    Files.move(away, lake);
    assertThat(read("lake/away/", "")).isEqualTo("n 2");
    // Upkeep may have come by meanwhile.
    rig.expectTrouble(Code.IO_FAILED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "format: parquet",
        "format: json, compression: gzip",
        "format: csv, compression: zstd"
      })
  void filesReadBackAsTheyWereWritten(String format) throws IOException {
    run(
        "to: lake/trip/, overwrite-scope: table, partition-by: [day, n], " + format,
        "SELECT DECIMAL '1.50' d, TIMESTAMP '2024-01-02 03:04:05.000006' t, 'a,\"b' s, DATE"
            + " '2024-01-31' day, n FROM (VALUES 9, 10) v (n)");

    assertThat(read("lake/trip/", "WHERE day > DATE '2024-01-01' AND n > 9"))
        .isEqualTo("d,t,s,day,n 1.50,2024-01-02 03:04:05.000006,\"a,\"\"b\",2024-01-31,10");
    assertThat(
            run("files: {f: lake/trip/}", "SELECT count(*) FROM f WHERE n = 9")
                .get("files-scanned")
                .asInt())
        .isEqualTo(1);
  }

  @Test
  void decimalsKeepTheirTypesWhetherOrNotTheyFitInSixtyFourBits() throws IOException {
    for (String price : List.of("1.50", "9999999999999999.99")) {
      run(
          "to: lake/wide/, partition-by: k",
          "SELECT k, sum(p * p) d, sum(k) n FROM (VALUES (1, CAST('"
              + price
              + "' AS decimal(18,2)))) v (k, p) GROUP BY k");
      assertThat(read("lake/wide/", ""))
          .isEqualTo("d,n,k " + new BigDecimal(price).pow(2) + ",1,1");
      String table = rig.firn.newTableName();
      run("files: {f: lake/wide/}, into: " + table, "SELECT d, n FROM f");
      assertThat(rig.firn.columnsOf(table)).isEqualTo("d decimal(38,4), n bigint");
    }
  }

  @Test
  void filesThatDifferAreReadByTheRulesOfLoads() throws Exception {
    Files.createDirectories(rig.firn.root.resolve("lake/mixed"));
    rig.firn.parquet("lake/mixed/a.parquet", "SELECT 1::INT AS id, 'x' AS \"The Note\"");
    rig.firn.parquet("lake/mixed/b.parquet", "SELECT true AS more, 2::INT AS id");
    assertThat(read("lake/mixed/", "ORDER BY id")).isEqualTo("id,the_note,more 1,x, 2,,true");
    rig.firn.parquet("lake/mixed/c.parquet", "SELECT 5000000000 AS id");
    assertThat(read("lake/mixed/", "WHERE id > 1 ORDER BY id"))
        .isEqualTo("id,the_note,more 2,,true 5000000000,,");

    rig.firn.write("lake/mixed/m=01/d.csv", "id;zip\n1;123\n1.5;456\n");
    assertThat(failure("files: {f: lake/mixed/}", "SELECT * FROM f")).contains("another format");
    assertThat(
            read(
                "{from: 'lake/mixed/**/*.csv', columns: {zip: string, m: int}}",
                "WHERE zip = '456'"))
        .isEqualTo("zip,id,m 456,1.50,1");
    assertThat(
            failure(
                "files: {f: {from: lake/mixed/m=01/d.csv, columns: {id: date}}}",
                "SELECT * FROM f"))
        .contains("d.csv:2");
    rig.firn.write("lake/mixed/e.parquet", "PAR1 cut");
    assertThat(failure("files: {f: lake/mixed/*.parquet}", "SELECT * FROM f"))
        .contains("e.parquet", "not a whole Parquet file");
    assertThat(failure("files: {f: lake/none/}", "SELECT * FROM f")).contains("no file");
    assertThat(read("{from: lake/none/, columns: {id: int}}", "")).isEqualTo("id");
  }

  @Test
  void aTableIsMadeOverwrittenAppendedToAndUpserted() {
    String values = "SELECT * FROM (VALUES %s) v (id, k, note)";
    run("into: db.out, partition-by: k", values.formatted("(1, 'a', 'x'), (2, 'b', 'x')"));
    run("into: db.out", values.formatted("(3, 'a', 'y')"));
    run("into: db.out, mode: append", "SELECT 'z' note, 'c' k, 4 id");
    run(
        "into: db.out, mode: upsert, key: id, new-columns: add, missing-columns: 'null'",
        "SELECT * FROM (VALUES (2, 'd', 1), (5, 'e', 2), (2, 'f', 3)) v (id, k, more)");

    assertThat(rig.firn.rows("SELECT * FROM db.out ORDER BY id"))
        .containsExactly("2|f|NULL|3", "3|a|y|NULL", "4|c|z|NULL", "5|e|NULL|2");
    assertThat(failure("into: db.out", "SELECT 1 id, 'a' k, 'x' note"))
        .contains("no column 'more'");
    assertThat(failure("into: db.out", "SELECT 1 idd")).contains("did you mean 'id'");
    assertThat(failure("into: db.out, partition-by: id", "SELECT 1 id"))
        .contains("partitioned by k");
  }

  @Test
  void appendedFilesGoOnlyIfTheJobSaysSo() throws IOException {
    run("to: lake/appended/, mode: append", "SELECT 1 id");

    assertThat(failure("to: lake/appended/", "SELECT 2 id")).contains("files that were appended");
    run("to: lake/appended/, mode: overwrite", "SELECT 3 id");
    assertThat(read("lake/appended/", "")).isEqualTo("id 3");
  }

  @Test
  void aTablesRowsAndChecksAreRespected() {
    String table =
        rig.firn.table("columns: {id: int}, checks: ['ColumnValues \"id\" > 0', 'RowCount < 3']");
    rig.firn.loadText(table, "csv", "id\n1\n");

    assertThat(failure("into: " + table, "SELECT 2 id")).contains("give the job a 'mode'");
    for (String mode : List.of("overwrite", "upsert, key: id")) {
      assertThat(failure("into: " + table + ", mode: " + mode, "SELECT -1 id"))
          .contains("ColumnValues");
      assertThat(
              failure(
                  "into: " + table + ", mode: " + mode, "SELECT * FROM (VALUES 2, 3, 4) v (id)"))
          .contains("RowCount");
    }
    run("into: " + table + ", mode: upsert, key: id", "SELECT 2 id");
    assertThat(rig.firn.rows("SELECT id, _load IS NULL FROM " + table + " ORDER BY 1"))
        .containsExactly("1|false", "2|true");
    run("into: " + table + ", mode: overwrite", "SELECT 3 id");
    assertThat(rig.firn.rows("SELECT id FROM " + table)).containsExactly("3");
  }

  @Test
  void propertiesAreBoundAndSet() {
    JsonNode output =
        output(
            attempt(
                "",
                "WITH w AS (SELECT ${run:text} AS t) SELECT t, ${run:exact} * 2 AS d, ${run:whole}"
                    + " + 1 AS w, ${run:no} AS b, ${run:nothing} IS NULL AS n,"
                    + " hour(${run:scheduled_time}) AS h, day(${run:scheduled_date}) AS day FROM w",
                """
                {"text": "1'; DROP TABLE t; -- ${run:x} ?", "exact": 12345678901234567.89, "whole": -5, "no": false, "nothing": null,
                 "scheduled_time": "2027-01-31T02:00:00+09:00", "scheduled_date": "2027-01-31"}\
                """));

    assertThat(output.get("properties"))
        .hasToString(
            "{\"b\":false,\"d\":24691357802469135.78,\"day\":31,\"h\":2,\"n\":true,\"t\":\"1'; DROP"
                + " TABLE t; -- ${run:x} ?\",\"w\":-4}");
    assertThat(run("", "SELECT * FROM (VALUES 1, 2) v (n)").has("properties")).isFalse();
    assertThat(failure("", "CREATE TABLE db.never (n int); SELECT ${run:absent}"))
        .contains("no property 'absent'");
    assertThat(rig.firn.rows("SHOW TABLES IN default")).doesNotContain("never");
  }

  @Test
  void aRetryOfAMendedJobRepeatsNothing() {
    String start =
        """
        CREATE TABLE log AS SELECT 1 n;
        ALTER TABLE log ADD COLUMNS (m int);
        UNLOAD (SELECT 1 n) TO 's3://lake/unloaded/' WITH (format = 'JSON');
        INSERT INTO log (n) VALUES (2);
        """;
    Flows.Detail failed =
        attempt("database: mend", start + "INSERT INTO log (n)\nVALUES (nope)", "{}");
    assertThat(requireNonNull(failed.run().failure()).cause()).contains("the SQL of job:6", "nope");

    rig.apply(
        project(
            "database: mend",
            "-- mended\n"
                + start.replace("INSERT INTO", "insert  into")
                + "INSERT INTO log (n) VALUES (3)"));
    output(rig.finish(rig.flows().retry(failed.run().id()).id()));

    assertThat(rig.firn.rows("SELECT n FROM mend.log ORDER BY 1")).containsExactly("1", "2", "3");
    assertThat(rig.firn.filesIn("lake/unloaded")).hasSize(1);
  }

  @Test
  void aRuleSeesEachFinishedFileAndNoOther() throws IOException {
    Files.createDirectories(rig.firn.root.resolve("watched"));
    rig.apply(
        """
        stores: {lake: {url: lake}, watched: {url: watched}}
        jobs:
          job: {sql: {run: "SELECT * FROM (VALUES (1, 'a'), (2, 'b')) v (n, k)", to: watched/out/, partition-by: k}}
          load: {load: {from: watched/, into: db.seen}}
        rules: {arrived: {files: watched/**, start: load, settle: 0s}}
        """);
    output(rig.run("job", "{}"));
    rig.ended("load", 2);
    output(rig.run("job", "{}"));
    output(rig.run("load", "{}"));

    assertThat(rig.firn.rows("SELECT n FROM db.seen ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void aReaderFinishesAPublicationThatFailedHalfway() throws IOException {
    String sql = "SELECT %s n, k FROM (VALUES 'a', 'b') v (k)";
    run("to: lake/half/, partition-by: k", sql.formatted(1));
    rig.points = point -> checkState(point != PublicationStep.NEW_FILE_SHOWN, "cut off");
    assertThat(failure("to: lake/half/, partition-by: k", sql.formatted(2))).contains("cut off");
    rig.points = point -> {};

    assertThat(read("lake/half/", "ORDER BY k")).isEqualTo("n,k 2,a 2,b");
  }

  @Test
  void aStopEndsTheStatementAndWritesNothing() {
    AtomicBoolean begun = new AtomicBoolean();
    rig.points = point -> begun.compareAndSet(false, point == ScriptStep.STATEMENT_RAN);
    rig.apply(
        project(
            "to: lake/endless/",
            "SELECT 1; SELECT count(*) n FROM UNNEST(sequence(1, 10000)) a (x), UNNEST(sequence(1,"
                + " 10000)) b (y), UNNEST(sequence(1, 10000)) c (z) WHERE (x + y) % z = x"));
    long id = rig.flows().start(new Flows.Start("job", JsonText.parse("{}"))).id();
    rig.soon(() -> assertThat(begun).isTrue());
    assertThat(rig.flows().stop(id).id()).isEqualTo(id);

    assertThat(rig.finish(id).run().status()).isEqualTo(RunStatus.STOPPED);
    assertThat(rig.firn.root.resolve("lake/endless")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ~~                              | SELECT 1;\\n\\nSELECT 1\\nFROM FROM   | job.sql:4   | FROM
          ~~                              | SELECT 1;\\nSELECT '${run:day}'     | job.sql:2   | within quotes
          ~~                              | SELECT ?                          | job.sql:1   | ${run:NAME}
          ~~                              | -- nothing                        | job.sql:1   | no statement
          into: db.t                      | SELECT 1;\\nDELETE FROM db.t        | job.sql:2   | is no query
          into: db.t, to: lake/x/         | SELECT 1                          | firn.yaml   | not both
          to: lake/x.csv, partition-by: k | SELECT 1                          | firn.yaml   | is one file
          to: lake/x/, key: k             | SELECT 1                          | firn.yaml   | only with 'mode: upsert'
          to: lake/x.txt                  | SELECT 1                          | firn.yaml   | tells no format
          to: lak/x/                      | SELECT 1                          | firn.yaml   | did you mean 'lake'
          files: {f: lak/x/}              | SELECT 1                          | firn.yaml   | did you mean 'lake'
          """)
  void whatIsWrongFailsValidation(String settings, String sql, String place, String words) {
    rig.firn.write("job.sql", sql.replace("\\n", "\n"));

    assertThatThrownBy(() -> rig.firn.project(project(settings, "job.sql")))
        .hasMessageContainingAll(place, words);
  }

  @Test
  void filesMaySpellAColumnDifferently() throws Exception {
    rig.firn.parquet("lake/spelt-0.parquet", "SELECT 1 AS \"Order ID\"");
    rig.firn.parquet("lake/spelt-1.parquet", "SELECT 2 AS order_id");
    assertThat(read("lake/spelt-*.parquet", "ORDER BY 1")).isEqualTo("order_id 1 2");
  }

  @Test
  void declaredTimesAreReadInTheZoneOfTheirTable(@TempDir Path root) {
    try (Rig own = new Rig(root)) {
      own.firn.write("lake/zoned.csv", "instant,clock\n2024-01-02 05:00:00,2024-01-01T20:00:00Z\n");
      String columns = "columns: {instant: timestamptz, clock: timestamp}";
      own.apply(
          "tables: {db.zoned: {"
              + columns
              + ", zone: Asia/Tokyo}}\n"
              + project(
                  "into: db.zoned, files: {f: {from: lake/zoned.csv, " + columns + "}}",
                  "SELECT * FROM f"));
      own.serve();
      output(own.run("job", "{}"));
      assertThat(own.firn.rows("SELECT * FROM db.zoned"))
          .containsExactly("2024-01-01 20:00:00.000 UTC|2024-01-02 05:00:00.000");
    }
  }

  @Test
  void anExportOfNestedTimesLoadsAgain() {
    run("to: lake/nested.jsonl", "SELECT ARRAY[TIMESTAMP '2024-01-02 05:00:00 UTC'] a");
    rig.firn.query("CREATE TABLE default.nested (a array<timestamptz>)");
    rig.firn.load("default.nested", rig.firn.root.resolve("lake/nested.jsonl"));
    assertThat(rig.firn.rows("SELECT a[1] FROM default.nested"))
        .containsExactly("2024-01-02 05:00:00.000 UTC");
  }
}
