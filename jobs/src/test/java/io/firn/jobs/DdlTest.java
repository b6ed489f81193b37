package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.firn.core.Progress;
import io.firn.core.state.Disk;
import io.firn.ingest.files.FileFinder;
import io.firn.sql.statement.StatementKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases, tables and views, made and changed by Athena's DDL. */
class DdlTest {
  private static final String DEVICE_LOGS =
      """
      CREATE TABLE iot.device_logs (
          event_id STRING COMMENT 'it\\'s unique',
          event_time TIMESTAMP,
          latitude DOUBLE,
          user_id STRING
      )
      PARTITIONED BY (
          day(event_time)
      )
      LOCATION 's3://demo-bucket/iot/device_logs/'
      TBLPROPERTIES (
          'table_type' = 'ICEBERG',
          'optimize_rewrite_delete_file_threshold' = '10'
      )
      """;

  @TempDir Path root;
  @AutoClose TestFirn firn;

  @BeforeEach
  void open() {
    firn = new TestFirn(root);
  }

  @Test
  void aScriptThatNamesItsOwnBucketRunsAsItIs() {
    assertThat(firn.query(DEVICE_LOGS).stats().notes())
        .containsExactly(
            "there is no store 'demo-bucket', so the table lies in the warehouse",
            "made the database iot");
    firn.query(
        "INSERT INTO iot.device_logs VALUES ('a', TIMESTAMP '2024-03-01 10:00:00', 35.5, 'u1')");
    firn.query("ALTER TABLE iot.device_logs ADD PARTITION FIELD bucket(4, user_id)");
    firn.query(
        "INSERT INTO iot.device_logs VALUES ('b', TIMESTAMP '2024-03-02 10:00:00', 35.5,"
            + " 'iceberg')");

    assertThat(firn.rows("SHOW PARTITIONS iot.device_logs"))
        .containsExactly(
            "event_time_day=2024-03-01", "event_time_day=2024-03-02/user_id_bucket_4=1");
    assertThat(firn.rows("DESCRIBE iot.device_logs"))
        .containsExactly(
            "# Table schema:||",
            "# col_name|data_type|comment",
            "event_id|string|it's unique",
            "event_time|timestamp|",
            "latitude|double|",
            "user_id|string|",
            "||",
            "# Partition spec:||",
            "# field_name|field_transform|column_name",
            "event_time_day|day|event_time",
            "user_id_bucket_4|bucket[4]|user_id");
    assertThat(firn.rows("SHOW TBLPROPERTIES iot.device_logs"))
        .containsExactly(
            "table_type|iceberg",
            "write_compression|zstd",
            "optimize_rewrite_delete_file_threshold|10");
    assertThat(firn.rows("SELECT event_id FROM iot.device_logs ORDER BY 1"))
        .containsExactly("a", "b");
  }

  @Test
  void whatShowCreateTableGivesMakesTheSameTable() {
    firn.query(
        """
        create table if not exists `日本`.`order` ( -- odd names
          `a b'"c` array<struct<`x y`:decimal(12,2),z:map<string,int>>> COMMENT 'two\\nlines \\\\ ''q''',
          `select` bigint NOT NULL, date date, 金額 decimal, at timestamp with time zone
        ) COMMENT 'as select' PARTITIONED BY (truncate(10, `select`), date) LOCATION 's3://b/it''s'
        TBLPROPERTIES ('vacuum_max_snapshot_age_seconds'='60', 'FORMAT'='Parquet', 'write_compression'='none');
        """);
    List<String> shown = firn.rows("SHOW CREATE TABLE 日本.order");
    assertThat(shown)
        .contains(
            "  `金額` decimal(10,0),",
            "COMMENT 'as select'",
            "LOCATION 's3://b/it\\'s'",
            "  'vacuum_max_snapshot_age_seconds'='60'");

    firn.query("DROP TABLE `日本`.`order`");
    firn.query(String.join("\n", shown));

    assertThat(firn.rows("SHOW CREATE TABLE 日本.order")).isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
              CREATE TABLE d.n (a int,)                                    | 25 | ')' is not expected here
              CREATE TABLE d.n (a int) LOCATION                            | 34 | ends too early
              CREATE TABLE d.n (a strng)                                   | 21 | did you mean 'string'
              CREATE TABLE d.n (a tinyint)                                 | 21 | use int
              CREATE TABLE d.n (a varchar(9))                              | 21 | use string
              CREATE TABLE d.n (a int, A int)                              | 26 | two columns are named 'a'
              CREATE TABLE d.n (_load bigint)                              | 19 | cannot be a column's name
              CREATE TABLE d.n (a int) PARTITIONED BY (day(a))             | 42 | does not apply to the type int
              CREATE TABLE d.n (a int) PARTITIONED BY (bucket(0, a))       | 42 | not a way to partition
              CREATE TABLE d.n (a int) PARTITIONED BY (b string)           | 42 | a type in PARTITIONED BY is for Hive
              CREATE TABLE d.n (a int) STORED AS PARQUET LOCATION 's3://x' | 26 | STORED AS is for Hive
              CREATE EXTERNAL TABLE d.n (a int)                            |  1 | leave out EXTERNAL
              CREATE TABLE d.n (a int) TBLPROPERTIES ('table_type'='hive') | 41 | give 'iceberg'
              CREATE TABLE d.n (a int) TBLPROPERTIES ('formt'='orc')       | 41 | did you mean 'format'
              CREATE TABLE d.n (a int) LOCATION '/etc/n'                   | 35 | neither the warehouse nor a store
              CREATE TABLE d.n (a int) LOCATION 's3://b/../../n'           | 35 | no . or ..
              CREATE TABLE d.n (a int) LOCATION 's3://../n'                | 35 | there is no store
              CREATE TABLE d.t (a int)                                     | 14 | already exists
              CREATE TABLE d.v (a int)                                     | 14 | the view 'd.v' already exists
              CREATE TABLE `d`.`my-t` (a int)                              | 14 | did you mean 'd.my_t'
              CREATE TABLE firn.n (a int)                                  | 14 | Firn's own tables
              CREATE TABLE d.n WITH (external_location='s3://b/') AS SELECT 1 a | 24 | use 'location'
              CREATE TABLE d.n AS SELECT 1 a, 2 a                          | 21 | two columns are named 'a'
              CREATE DATABASE d                                            | 17 | already exists
              CREATE DATABASE information_schema                           | 17 | describes the others
              DROP DATABASE d                                              | 15 | still has 't', 'v'
              DROP TABLE d.tt                                              | 12 | did you mean 'd.t'
              DROP TABLE IF EXISTS d.v                                     | 22 | is a view
              DROP VIEW d.t                                                | 11 | is a table
              CREATE OR REPLACE VIEW d.v AS SELECT * FROM d.v              | 45 | would read itself
              ALTER TABLE d.t ADD COLUMNS (c int, a int)                   | 37 | already has a column
              ALTER TABLE d.t DROP COLUMN b                                | 29 | partitioned by 'b'
              ALTER TABLE d.t CHANGE a a string                            | 24 | int cannot become string
              ALTER TABLE d.t DROP PARTITION FIELD a                       | 38 | not partitioned by a
              ALTER TABLE d.t ADD PARTITION (b='x')                        | 17 | ADD PARTITION is for Hive
              ALTER TABLE d.t RENAME TO d.v                                | 27 | already exists
              ALTER TABLE d.t SET TBLPROPERTIES ('firn.checks'='[]')       | 36 | is not supported
              ALTER TABLE d.t SET TBLPROPERTIES ('optimize_rewrite_data_file_threshold'='50') | 36 | from 1 to 49
              SHOW TABLES IN nowhere                                       | 16 | no database
              SHOW FUNCTIONS                                               |  1 | SHOW FUNCTIONS is not supported
              TRUNCATE TABLE d.t                                           |  1 | TRUNCATE TABLE is not supported
          """)
  void aWrongStatementIsRefusedAtItsPlace(String sql, int column, String words) {
    firn.query("CREATE TABLE d.t (a int, b string) PARTITIONED BY (b)");
    firn.query("CREATE VIEW d.v AS SELECT a FROM d.t");

    assertThatThrownBy(() -> firn.query("\n" + sql))
        .hasMessageStartingWith("sql:2, column " + column + ":")
        .hasMessageContaining(words);
    assertThat(firn.rows("SHOW TABLES IN d")).containsExactly("t", "v");
    assertThat(firn.rows("SHOW COLUMNS IN t IN d")).containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /* c */ (SELECT 1)                                  | DML     | SELECT
          insert into t values (1)                            | DML     | INSERT
          DELETE FROM t; -- all                               | DML     | DELETE
          UNLOAD (SELECT 1) TO 's3://a/b' WITH (format='x')   | DML     | UNLOAD
          EXPLAIN SELECT 1                                    | DML     | EXPLAIN
          CREATE TABLE t AS (SELECT 1)                        | DDL     | CREATE_TABLE_AS_SELECT
          CREATE EXTERNAL TABLE t (a int) STORED AS ORC       | DDL     | CREATE_TABLE
          CREATE OR REPLACE VIEW v AS SELECT 1                | DDL     | CREATE_VIEW
          DROP SCHEMA d                                       | DDL     | DROP_DATABASE
          DESC t                                              | UTILITY | DESCRIBE_TABLE
          """)
  void statementsHaveAthenasKinds(String sql, String type, String subtype) {
    assertThat(StatementKind.of(sql)).isEqualTo(new StatementKind(type, subtype));
  }

  @Test
  void rowsSurviveEachAlteration() {
    firn.query(
        "CREATE TABLE t (id int, price decimal(5,2), gone string, at date) PARTITIONED BY"
            + " (month(at))");
    firn.query("INSERT INTO t VALUES (1, DECIMAL '1.50', 'x', DATE '2024-01-31')");
    for (String change :
        List.of(
            "DROP COLUMN gone",
            "ADD COLUMNS (gone string, s struct<a:int>)",
            "CHANGE COLUMN id key bigint AFTER price",
            "CHANGE at day date COMMENT 'when' FIRST",
            "CHANGE price price decimal(9,2)",
            "CHANGE s s struct<a:bigint,b:string>",
            "DROP COLUMN s.a",
            "CHANGE s s struct<b:string,a:date>",
            "DROP COLUMN s.a",
            "RENAME COLUMN gone TO note",
            "DROP PARTITION FIELD month(day)",
            "SET TBLPROPERTIES ('vacuum_min_snapshots_to_keep'='3', 'comment'='c')",
            "UNSET TBLPROPERTIES ('comment')",
            "RENAME TO other.u")) {
      firn.query("ALTER TABLE t " + change);
    }
    firn.query("INSERT INTO other.u (key, note) VALUES (5000000000, 'y')");
    firn.query("UPDATE other.u SET key = key + 1");

    assertThat(firn.columnsOf("other.u"))
        .isEqualTo("day date, price decimal(9,2), key bigint, note string, s struct<b:string>");
    assertThat(firn.rows("SELECT * FROM other.u ORDER BY key"))
        .containsExactly("2024-01-31|1.50|2|NULL|NULL", "NULL|NULL|5000000001|y|NULL");
    assertThat(firn.rows("SHOW TBLPROPERTIES other.u"))
        .containsExactly(
            "table_type|iceberg", "write_compression|zstd", "vacuum_min_snapshots_to_keep|3");
    assertThat(firn.rows("SHOW TABLES")).isEmpty();
  }

  @Test
  void aViewKeepsItsTextAndIsListed() {
    firn.query("CREATE TABLE d.t AS SELECT 1 AS n, '😀' AS face");
    firn.query("CREATE VIEW d.v AS SELECT 0 AS n");
    firn.query("CREATE OR REPLACE VIEW d.v /* 😀 */ AS SELECT n * 1.5 AS \"More\"\nFROM d.t;");

    assertThat(firn.rows("SELECT more FROM d.v")).containsExactly("1.5");
    assertThat(firn.rows("SHOW CREATE VIEW d.v"))
        .containsExactly("CREATE VIEW d.v AS", "SELECT n * 1.5 AS \"More\"", "FROM d.t");
    assertThat(firn.rows("DESCRIBE d.v")).containsExactly("more|double");
    assertThat(firn.rows("SHOW VIEWS IN d LIKE 'x|*v'")).containsExactly("v");
    assertThat(firn.rows("SHOW TABLES IN d 't.*'")).containsExactly("t");
    assertThat(
            firn.rows(
                """
                SELECT table_name, table_type, column_name, ordinal_position, data_type, view_definition IS NULL
                FROM information_schema.tables t JOIN information_schema.columns c USING (table_name)
                LEFT JOIN information_schema.views USING (table_name)
                JOIN information_schema.schemata ON schema_name = t.table_schema
                WHERE schema_name = 'd' ORDER BY 1, 4
                """))
        .containsExactly(
            "t|BASE TABLE|n|1|integer|true",
            "t|BASE TABLE|face|2|varchar|true",
            "v|VIEW|more|1|double|false");
    assertThatThrownBy(() -> firn.loadText("d.v", "csv", "a,b\n1,2\n"))
        .hasMessageContaining("a view has this name");

    firn.query("DROP DATABASE d CASCADE");
    assertThat(firn.rows("SHOW DATABASES")).isEmpty();
    assertThat(firn.filesIn(".firn/warehouse")).isEmpty();
  }

  @Test
  void aTableInAStoreTouchesNothingElseThere() throws IOException {
    firn.write("lake/taken/mine.txt", "x");
    Files.createSymbolicLink(
        firn.root.resolve("lake/link"), Files.createDirectory(firn.root.resolve("outside")));
    firn.apply("stores: {lake: {url: ./lake}}");
    firn.query(
        "CREATE TABLE d.t WITH (table_type='ICEBERG', is_external=false, location='s3://lake/t/',"
            + " partitioning=ARRAY['bucket(a, 2)']) AS SELECT 1 a");
    firn.query("INSERT INTO d.t VALUES (2), (3), (4)");
    firn.query("DELETE FROM d.t WHERE a = 3");
    Map.of(
            "t/data/x",
            "overlaps the folder of 'd.t'",
            "",
            "overlaps the folder of 'd.t'",
            "taken",
            "already has files",
            "link/t",
            "neither the warehouse")
        .forEach(
            (key, why) ->
                assertThatThrownBy(
                        () ->
                            firn.query("CREATE TABLE d.n (a int) LOCATION 's3://lake/" + key + "'"))
                    .hasMessageContaining(why));

    assertThat(firn.rows("DESCRIBE FORMATTED d.t")).contains("Location:|s3://lake/t|");
    assertThat(FileFinder.expand(List.of("lake"), firn.root, passed -> {}))
        .containsExactly(firn.root.resolve("lake/taken/mine.txt"));

    firn.write("lake/t/data/theirs.parquet", "x");
    firn.query("DROP TABLE d.t");
    assertThat(firn.filesIn("lake"))
        .containsExactly("t/.firn-table", "t/data/theirs.parquet", "taken/mine.txt");
  }

  @Test
  void aDropSparesWhatAnotherEngineWroteInTheWarehouse() {
    firn.query("CREATE TABLE d.t AS SELECT 1 a");
    String folder = Path.of(firn.filesIn(".firn/warehouse/d").get(0)).getName(0).toString();
    firn.write(".firn/warehouse/d/" + folder + "/data/p=1/theirs.parquet", "x");

    firn.query("DROP TABLE d.t");

    assertThat(firn.filesIn(".firn/warehouse/d"))
        .containsExactly(folder + "/data/p=1/theirs.parquet");
  }

  @Test
  void aDropSparesFilesBesideTheDataAndTheMetadata() {
    firn.query("CREATE TABLE d.t AS SELECT 1 a");
    String folder =
        ".firn/warehouse/d/" + Path.of(firn.filesIn(".firn/warehouse/d").get(0)).getName(0);
    firn.write(folder + "/metadata/trino.stats", "x");
    firn.write(folder + "/notes.txt", "x");
    firn.query("DROP TABLE d.t");
    assertThat(firn.filesIn(folder)).containsExactly("metadata/trino.stats", "notes.txt");
  }

  @Test
  void aTableCanBeDroppedThoughItsStoreOrItsFilesAreGone() throws IOException {
    firn.apply("stores: {lake: {url: ./lake}}");
    for (String name : List.of("a", "b", "c")) {
      firn.query(
          "CREATE TABLE d.%1$s WITH (location = 's3://lake/%1$s') AS SELECT 1 n".formatted(name));
    }
    Disk.deleteTree(firn.root.resolve("lake/b"));
    Disk.deleteTree(firn.root.resolve("lake/c"));
    firn.close();
    firn = new TestFirn(root);
    firn.query("DROP TABLE d.c");
    firn.apply("");
    assertThat(firn.query("DROP DATABASE d CASCADE").stats().notes())
        .containsExactly(
            "the files of d.a were left where they are",
            "the files of d.b were left where they are");
    assertThat(firn.rows("SHOW DATABASES")).isEmpty();
  }

  @Test
  void whatAProjectOrAStreamCountsOnIsNotForSqlToRemove() {
    firn.query("CREATE TABLE d.fed (a int, b int)");
    String project = "streams: {s: {into: d.fed}}\ntables: {d.own: {columns: {a: int}}";
    firn.apply(project + "}");

    for (String sql :
        List.of(
            "DROP TABLE d.own",
            "ALTER TABLE d.own ADD COLUMNS (b int)",
            "ALTER TABLE d.own RENAME TO d.x")) {
      assertThatThrownBy(() -> firn.query(sql)).hasMessageContaining("belongs to the project test");
    }
    for (String sql :
        List.of("DROP TABLE d.fed", "ALTER TABLE d.fed RENAME TO d.x", "DROP DATABASE d CASCADE")) {
      assertThatThrownBy(() -> firn.query(sql)).hasMessageContaining("the stream s feeds");
    }
    firn.query("ALTER TABLE d.own SET TBLPROPERTIES ('vacuum_min_snapshots_to_keep'='2')");
    firn.firn.streamer().put("s", List.of("{\"a\":1,\"b\":2}".getBytes(UTF_8)), null);
    firn.query("ALTER TABLE d.fed CHANGE b c int");
    assertThat(firn.rows("SELECT a, c FROM d.fed")).containsExactly("1|2");

    String withFed = project + ", d.fed: {columns: {a: int, c: int}}}";
    assertThatThrownBy(() -> firn.apply(withFed)).hasMessageContaining("made by SQL");
    firn.query("ALTER TABLE d.fed UNSET TBLPROPERTIES ('firn.owner')");
    firn.apply(withFed);
    assertThat(firn.rows("SELECT a, c FROM d.fed")).containsExactly("1|2");
  }

  @Test
  void theLedgerFollowsARenamedTableAndForgetsADroppedOne() {
    firn.loadText("d.t", "csv", "id,n\n1,1\n");
    Path file = firn.write("a.csv", "id,n\n2,2\n3,x\n");
    long load = firn.load("d.t", file, "on-bad-row=reject").loads().get(0).id();

    firn.query("ALTER TABLE d.t RENAME TO d.u");
    assertThat(firn.rows("SHOW TABLES IN d")).containsExactly("u", "u_rejects");
    assertThat(firn.rows("SELECT DISTINCT table_name FROM firn.loads")).containsExactly("d.u");
    assertThat(firn.load("d.u", file, "on-bad-row=reject").snapshot()).isNull();
    assertThatThrownBy(() -> firn.query("ALTER TABLE d.u_rejects DROP COLUMN line"))
        .hasMessageContaining("Firn sets the columns");
    assertThat(firn.firn.undo(load, Progress.NONE).rows()).isEqualTo(1);
    assertThat(firn.rows("SELECT * FROM d.u_rejects")).isEmpty();

    firn.load("d.u", file, "on-bad-row=reject");
    assertThat(firn.query("DROP TABLE d.u").stats().notes()).containsExactly("d.u_rejects stays");
    firn.load("d.u", file);
    assertThat(firn.rows("SELECT count(*) FROM d.u")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"r", "truncate(1, r)"})
  void aFormerPartitionColumnGoesOnlyOnceItsRowsHaveMoved(String field) {
    firn.query("CREATE TABLE db.t (id int, r string) PARTITIONED BY (" + field + ")");
    firn.query("INSERT INTO db.t VALUES (1, 'a'), (2, 'a')");
    firn.query("ALTER TABLE db.t DROP PARTITION FIELD " + field);

    assertThatThrownBy(() -> firn.query("ALTER TABLE db.t DROP COLUMN r"))
        .hasMessageContaining("OPTIMIZE db.t");
    firn.query("OPTIMIZE db.t REWRITE DATA USING BIN_PACK");
    firn.query("ALTER TABLE db.t DROP COLUMN r");
    firn.query("DELETE FROM db.t WHERE id = 1");

    assertThat(firn.rows("SELECT * FROM db.t")).containsExactly("2");
  }

  @Test
  void aTruncatedColumnCanBeFilteredOnceItIsWidened() {
    firn.query("CREATE TABLE db.t (id int) PARTITIONED BY (truncate(2, id))");
    firn.query("ALTER TABLE db.t CHANGE id id bigint");
    firn.query("INSERT INTO db.t VALUES 3");

    assertThat(firn.rows("SELECT * FROM db.t WHERE id = 3")).containsExactly("3");
  }

  @Test
  void noRowIsDeletedFromFilesWhosePartitionColumnAnotherEngineDropped() {
    firn.query("CREATE TABLE db.t (id int, r string) PARTITIONED BY (r)");
    firn.query("INSERT INTO db.t VALUES (1, 'a'), (2, 'a')");
    Table theirs = firn.othersCatalog().loadTable(TableIdentifier.of("db", "t"));
    theirs.updateSpec().removeField("r").commit();
    theirs.updateSchema().deleteColumn("r").commit();

    assertThatThrownBy(() -> firn.query("DELETE FROM db.t WHERE id = 1"))
        .hasMessageContaining("OPTIMIZE db.t");
    firn.query("OPTIMIZE db.t REWRITE DATA USING BIN_PACK");
    firn.query("DELETE FROM db.t WHERE id = 1");

    assertThat(firn.rows("SELECT * FROM db.t")).containsExactly("2");
  }
}
