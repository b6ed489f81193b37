package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.CharMatcher;
import io.firn.core.Json;
import io.firn.core.settings.JsonText;
import io.firn.jobs.unload.Cursors;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unload jobs, from SQLite. The tests from PostgreSQL are among the benchmarks'. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UnloadJobTest {
  private final AtomicInteger names = new AtomicInteger();
  @AutoClose Rig rig;
  private String job;

  @BeforeAll
  void start(@TempDir Path root) throws SQLException {
    rig = new Rig(root);
    execute(root.resolve("source.db"), "CREATE TABLE one (id INTEGER)");
  }

  @BeforeEach
  void nameAnew() {
    job = "j" + names.incrementAndGet();
  }

  static void execute(Path database, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
        java.sql.Statement statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }

  /** $T is the name of this test's job, and of its tables. */
  private void source(String sql) throws SQLException {
    execute(rig.firn.root.resolve("source.db"), sql.replace("$T", job));
  }

  private List<String> rows(String query) {
    return rig.firn.rows(query.replace("$T", job));
  }

  private static String project(String connection, String job, String unload) {
    return "stores: {lake: {url: lake}}\nconnections: {src: {%s}}\njobs: {%s: {unload: {from: src, %s}}}"
        .formatted(connection, job, unload.replace("$T", job));
  }

  private void define(String unload) {
    rig.apply(project("jdbc: 'jdbc:sqlite:source.db'", job, unload));
  }

  /** The rows of the run's output, or its failure. */
  private String run(String input) {
    long id = rig.flows().start(new Flows.Start(job, JsonText.parse(input))).id();
    rig.soon(() -> assertThat(rig.flows().await(id).status().isOver()).isTrue());
    Flows.Detail run = rig.flows().show(id);
    return run.run().failure() == null
        ? run.output().get("rows").asText()
        : run.run().failure().toString();
  }

  private String run() {
    return run("{}");
  }

  private String unload(String unload) {
    define(unload);
    return run();
  }

  @Test
  void valuesArriveAsWritten() throws SQLException {
    source(
        """
        CREATE TABLE $T (i INTEGER, r REAL, d DECIMAL(12,2), n NUMERIC, t TEXT, b BLOB, f BOOLEAN, day DATE, at DATETIME, loose);
        INSERT INTO $T VALUES
          (-9223372036854775808, 1e300, 19.9, 0.000000000001, 'a,"b"' || char(13, 10, 0, 65533), x'00ff', 1, '0001-01-01', '2024-03-10 02:30:00.000001', 7),
          (1, -9e999, 1234567890, 5, '', x'', 0, '9999-12-31', '2024-11-03T01:30:00Z', '007'),
          (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1.5)\
        """);
    assertThat(
            unload(
                "query: 'SELECT *, i / 2 AS half, iif(i = 1, 1, 0.5) AS mixed FROM $T;', into:"
                    + " db.$T"))
        .isEqualTo("3");
    assertThat(rig.firn.columnsOf("db." + job))
        .isEqualTo(
            "i bigint, r double, d decimal(12,2), n decimal(38,18), t string, b binary, f boolean,"
                + " day date, at timestamp, loose string, half bigint, mixed double");
    assertThat(
            rows("SELECT i, r, d, n, t, to_hex(b), f, day, at, loose, mixed FROM db.$T ORDER BY i"))
        .containsExactly(
            "-9223372036854775808|1.0E300|19.90|0.000000000001000000|a,\"b\"\r\n"
                + "\0\ufffd|00FF|true|0001-01-01|2024-03-10 02:30:00.000001|7|0.5",
            "1|-Infinity|1234567890.00|5.000000000000000000|||false|9999-12-31|2024-11-03"
                + " 01:30:00.000|007|1.0",
            "2|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|1.5|0.5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          INTEGER      | 'seven'                     | 'seven' cannot be stored as written in the type bigint
          INTEGER      | 1.5                         | '1.5' cannot be stored
          INTEGER      | ''                          | blank text
          DECIMAL(5,2) | 0.1 + 0.2                   | '0.30000000000000004' cannot be stored
          DATE         | '2024-02-30'                | '2024-02-30' cannot be stored
          DATETIME     | '2024-01-01 10:00:00+09:00' | has an offset
          DATETIME     | 1700000000                  | '1700000000' cannot be stored
          TEXT         | x'00'                       | a blob is not a value of type string
          TEXT         | CAST(x'ff' AS TEXT)         | is not valid text
          BLOB         | 3                           | the number 3
          """)
  void whatWouldBeAlteredIsRefused(String type, String value, String cause) throws SQLException {
    source(
        "CREATE TABLE $T (id INTEGER, v "
            + type
            + "); INSERT INTO $T VALUES (1, NULL), (2, "
            + value
            + ")");
    assertThat(unload("table: $T, to: lake/$T/"))
        .contains("job " + job + ":2, column v", cause, "BAD_VALUE", "fix:");
    assertThat(rig.firn.root.resolve("lake/" + job)).doesNotExist();
  }

  @Test
  void aTableAndTheJobChooseTypes() throws SQLException {
    source(
        "CREATE TABLE $T (at TEXT, tags TEXT, total REAL); INSERT INTO $T VALUES"
            + " ('2024-01-01T00:00:00Z', '[1,2]', 9.95)");
    String table =
        rig.firn.table(
            "zone: Asia/Tokyo, columns: {at: timestamp, tags: array<int>, total: 'decimal(6,2)'}");
    assertThat(unload("table: $T, mode: append, into: " + table)).isEqualTo("1");
    assertThat(rows("SELECT * FROM " + table))
        .containsExactly("2024-01-01 09:00:00.000|[1, 2]|9.95");
    assertThat(unload("table: $T, into: db.$T, types: {TOTAL: 'decimal(4,2)'}")).isEqualTo("1");
    assertThat(rig.firn.columnsOf("db." + job))
        .isEqualTo("at string, tags string, total decimal(4,2)");
    assertThat(unload("table: $T, into: db.$T, types: {totl: int}"))
        .contains("did you mean 'total'?");
  }

  @Test
  void filesKeepTheQuerysOrderAndNames() throws SQLException, IOException {
    source(
        "CREATE TABLE $T (\"Order Id\" INTEGER, note TEXT); WITH RECURSIVE n(i) AS (SELECT 1 UNION"
            + " ALL SELECT i + 1 FROM n WHERE i < 20000) INSERT INTO $T SELECT i,"
            + " hex(zeroblob(500)) FROM n");
    assertThat(unload("query: 'SELECT * FROM $T ORDER BY 1 DESC', to: lake/$T.csv"))
        .isEqualTo("20000");
    try (Stream<String> lines = Files.lines(rig.firn.root.resolve("lake/" + job + ".csv"))) {
      assertThat(lines.map(line -> line.substring(0, line.indexOf(','))).toList())
          .isEqualTo(
              Stream.concat(
                      Stream.of("Order Id"),
                      IntStream.range(0, 20000).mapToObj(i -> "" + (20000 - i)))
                  .toList());
    }
    assertThat(unload("table: $T, to: lake/$T/")).isEqualTo("20000");
    assertThat(rig.firn.filesIn("lake/" + job))
        .containsExactly("firn-00000.parquet", "firn-00001.parquet");
    assertThat(unload("query: SELECT * FROM $T WHERE false, to: lake/$T/")).isEqualTo("0");
    assertThat(rig.firn.filesIn("lake/" + job)).containsExactly("firn-00000.parquet");
  }

  @Test
  void propertiesAreBound() {
    define(
        "query: \"SELECT ${run:who} AS who, ${run:n} + 1 AS n, ${run:scheduled_time} AS at, '?;' AS"
            + " t -- end\", into: db.$T");
    assertThat(
            run(
                "{\"who\": \"x'); DROP TABLE one; --\", \"n\": 41, \"scheduled_time\":"
                    + " \"2027-01-31T02:00:00+09:00\"}"))
        .isEqualTo("1");
    assertThat(rows("SELECT * FROM db.$T"))
        .containsExactly("x'); DROP TABLE one; --|42|2027-01-30 17:00:00|?;");
    assertThat(run()).contains("the run has no property 'who'");
  }

  @Test
  void aCursorTakesEachRowOnce() throws SQLException {
    source("CREATE TABLE $T (v TEXT, At TEXT COLLATE NOCASE)");
    assertThat(unload("table: $T, cursor: at, into: db.$T")).isEqualTo("0");
    for (String rows :
        List.of(
            "('a', NULL)",
            "('b', 'B'), ('b', 'B'), ('c', 'A'), ('a', NULL)",
            "('b', 'B'), ('d', 'B')",
            "('e', 'B'), ('f', 'a'), ('g', NULL)",
            "('f', 'a')")) {
      source("INSERT INTO $T VALUES " + rows);
      assertThat(run()).as(rows).isEqualTo("" + CharMatcher.is('(').countIn(rows));
      assertThat(run()).isEqualTo("0");
    }
    assertThat(rows("SELECT v FROM db.$T ORDER BY v"))
        .containsExactly("a", "a", "b", "b", "b", "c", "d", "e", "f", "f", "g");
    assertThat(rig.flows().cursor(job, Cursors.Action.SHOW).sentence())
        .isEqualTo("the cursor on At is at 'a', with 2 rows there and 3 rows without a value");
  }

  @Test
  void timesAreInTheirOrderHoweverTheyAreWritten() throws SQLException {
    source("CREATE TABLE $T (at TIMESTAMPTZ)");
    assertThat(unload("table: $T, cursor: at, into: db.$T")).isEqualTo("0");
    for (String time :
        List.of(
            "2024-01-01",
            "2024-01-01T10:00:00+02:00",
            "2024-01-01T05:00:00-05:00",
            "2024-01-01 10:00:00Z",
            "2024-01-01T10:00:00.000001",
            "2024-01-01 10:00:00.000002",
            "2024-01-01 09:30-0100")) {
      source("INSERT INTO $T VALUES ('" + time + "')");
      assertThat(run()).as(time).isEqualTo("1");
      assertThat(run()).as(time).isEqualTo("0");
    }
    source("INSERT INTO $T VALUES ('2024/1/2')");
    assertThat(run()).contains("'2024/1/2' is not a time in ISO's form");
  }

  @Test
  void aCursorRemembersTheRowsThatItsQueryHides() throws SQLException {
    source(
        "CREATE TABLE $T (day TEXT, at INTEGER); INSERT INTO $T VALUES ('2027-01-01', NULL),"
            + " ('2027-01-01', 5), ('2027-01-02', NULL), ('2027-01-02', 5)");
    define(
        "query: 'SELECT * FROM $T WHERE day = ${run:scheduled_date}', cursor: at, into: db.$T,"
            + " new-columns: add");
    IntFunction<String> day = n -> run("{\"scheduled_date\": \"2027-01-0" + n + "\"}");
    assertThat(IntStream.of(1, 2, 1).mapToObj(day)).containsExactly("2", "2", "0");
    source("ALTER TABLE $T ADD added TEXT");
    assertThat(IntStream.of(1, 2, 1).mapToObj(day)).containsExactly("0", "0", "0");
  }

  @Test
  void aCursorWaitsForAWordWhenItsJobChanges() throws SQLException {
    source("CREATE TABLE $T (id INTEGER, v TEXT); INSERT INTO $T VALUES (9, 'a'), (10, 'b')");
    String rest = ", cursor: id, to: lake/$T/";
    assertThat(unload("query: SELECT * FROM $T" + rest)).isEqualTo("2");
    source("ALTER TABLE $T ADD added; INSERT INTO $T VALUES (10, 'c', 1)");
    assertThat(unload("query: SELECT  * /* all */ FROM $T" + rest)).isEqualTo("1");

    assertThat(unload("query: SELECT * FROM $T WHERE id > 0" + rest))
        .contains("the query has changed", "--keep", "--reset");
    rig.flows().cursor(job, Cursors.Action.KEEP);
    assertThat(run()).isEqualTo("0");
    source("ALTER TABLE $T DROP added");
    assertThat(run()).contains("lost the column 'added'");
    rig.flows().cursor(job, Cursors.Action.KEEP);
    assertThat(run()).isEqualTo("0");

    assertThat(unload("table: $T, cursor: v, into: db.$T"))
        .contains("the stored cursor is on 'id'");
    assertThat(rig.flows().cursor(job, Cursors.Action.RESET).run()).isNull();
    assertThat(run()).isEqualTo("3");
    rig.firn.query("DROP TABLE db." + job);
    assertThat(run()).contains("the table has been dropped");
    rig.firn.query("CREATE TABLE db." + job + " (id bigint, v string)");
    assertThat(run()).contains("the table has been dropped");
    rig.apply("");
    assertThat(unload("table: $T, cursor: v, into: db.$T")).isEqualTo("3");
    assertThat(rig.firn.filesIn("lake/" + job)).hasSize(2);
  }

  @Test
  void aRefusedRowLeavesTheCursorWhereItWas() throws SQLException {
    source(
        "CREATE TABLE $T (id INTEGER, at INTEGER, v INTEGER); INSERT INTO $T VALUES (1, 1, 1), (2,"
            + " 2, 'x')");
    assertThat(unload("table: $T, cursor: at, into: db.$T, mode: upsert, key: id, order-by: at"))
        .contains("'x' cannot be stored");
    source("UPDATE $T SET v = 2 WHERE id = 2");
    assertThat(run()).isEqualTo("2");
    source("UPDATE $T SET v = 3, at = 2 WHERE id = 1");
    assertThat(run()).isEqualTo("1");
    assertThat(rows("SELECT id, v FROM db.$T ORDER BY id")).containsExactly("1|3", "2|2");
  }

  @Test
  void onlyAStatementWritesAndNeitherReachesOtherFiles() throws SQLException {
    source("CREATE TABLE $T (id INTEGER)");
    define("statement: 'INSERT INTO $T VALUES (${run:id}), (2)'");
    assertThat(run("{\"id\": 1}")).isEqualTo("2");
    assertThat(unload("query: DELETE FROM $T RETURNING id, into: db.$T")).contains("readonly");
    assertThat(unload("table: $T, into: db.$T")).isEqualTo("2");
    assertThat(
            unload("statement: \"ATTACH '" + rig.firn.root.resolve(".firn/state.db") + "' AS s\""))
        .contains("attached");
    assertThat(unload("table: absent, into: db.$T")).contains("no such table: absent", "BAD_SQL");
  }

  @Test
  void stoppingARunEndsItsQuery() throws SQLException {
    source("CREATE TABLE $T (id INTEGER)");
    define(
        "statement: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO $T"
            + " SELECT max(i) FROM n'");
    long id = rig.flows().start(new Flows.Start(job, null)).id();
    rig.soon(
        () -> {
          rig.flows().await(id);
          assertThatThrownBy(() -> source("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; COMMIT"))
              .hasMessageContaining("locked");
        });
    rig.flows().stop(id);
    source("PRAGMA busy_timeout = 60000; INSERT INTO $T VALUES (1)");
    assertThat(unload("table: $T, into: db.$T")).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:sqlite:absent.db                                 | there is no SQLite database at
          jdbc:sqlite:.firn/state.db                            | own state database
          jdbc:sqlite:file:.firn/../.firn/state%2Edb            | own state database
          jdbc:sqlite::memory:                                  | the path of a file
          jdbc:sqlite:firn.yaml                                 | not a database
          jdbc:duckdb:                                          | does not give a JDBC URL
          jdbc:duckdb:x?password=hunter2                        | there is no driver for jdbc:duckdb
          postgres://u:hunter2@127.0.0.1/db                     | does not give a JDBC URL
          jdbc:postgresql://127.0.0.1:x/a/b?password=hunter2    | driver can read
          jdbc:postgresql://127.0.0.1:$PORT/db?password=hunter2 | SERVER_UNAVAILABLE
          """)
  void aConnectionThatFailsShowsNoPassword(String url, String cause) throws IOException {
    try (ServerSocket freed = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      rig.variables.put("URL", url.replace("$PORT", "" + freed.getLocalPort()));
    }
    rig.apply(project("jdbc: '${env:URL}'", job, "table: one, into: db.$T"));
    long id = rig.flows().start(new Flows.Start(job, null)).id();
    rig.until(
        () -> {
          rig.now.updateAndGet(time -> time.plusSeconds(600));
          assertThat(Json.write(rig.flows().show(id))).contains(cause).doesNotContain("hunter2");
        });
    assertThat(rig.firn.root.resolve("absent.db")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          jdbc: 'jdbc:postgresql://h/d?user=u&password=hunter2' | table: t, into: a.b                       | a password is written here
          jdbc: 'jdbc:mysql://u:hunter2@h/d'                    | table: t, into: a.b                       | a password is written here
          jdbc: 'jdbc:sqlite:a', password: hunter2              | table: t, into: a.b                       | a password is written here
          url: 'http://127.0.0.1/'                              | table: t, into: a.b                       | is not to a database
          jdbc: 'jdbc:sqlite:a'                                 | table: t                                  | nowhere to go
          jdbc: 'jdbc:sqlite:a'                                 | table: 't; DROP TABLE t', into: a.b       | not a table's name
          jdbc: 'jdbc:sqlite:a'                                 | statement: 'SELECT 1; SELECT 2'           | more than one statement
          jdbc: 'jdbc:sqlite:a'                                 | statement: "SELECT '${run:a}'"            | within quotes
          jdbc: 'jdbc:sqlite:a'                                 | statement: 'SELECT $x$ ${run:a} $x$'      | within quotes
          jdbc: 'jdbc:sqlite:a'                                 | statement: 'SELECT 1 -- ${run:a}'         | within a comment
          jdbc: 'jdbc:sqlite:a'                                 | statement: SELECT 1, into: a.b            | brings no rows
          jdbc: 'jdbc:sqlite:a'                                 | table: t, cursor: c, to: lake/a.csv       | would overwrite
          """)
  void aWrongDefinitionIsRefused(String connection, String unload, String cause) {
    assertThatThrownBy(() -> rig.firn.project(project(connection, job, unload)))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aDriverInTheFolderIsUsed() throws Exception {
    String url = "jdbc:h2:" + rig.firn.root.resolve("other");
    try (Connection other = DriverManager.getConnection(url, "me", "hunter2");
        java.sql.Statement statement = other.createStatement()) {
      statement.execute(
          "CREATE TABLE t (d DECIMAL(30,10), at TIMESTAMP, instant TIMESTAMP WITH TIME ZONE, born"
              + " DATE, b VARBINARY, f REAL); INSERT INTO t VALUES"
              + " (12345678901234567890.0123456789, '2024-03-10 02:30:00', '2024-01-01"
              + " 09:00:00.5+09', '1582-10-10', X'01', 0.1)");
    }
    rig.variables.put("PASSWORD", "hunter2");
    rig.apply(
        project(
            "jdbc: '" + url + "', user: me, password: '${env:PASSWORD}'",
            job,
            "table: t, cursor: instant, into: db.$T"));
    assertThat(run()).contains("there is no driver for jdbc:h2", "drivers");
    Files.copy(
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
        Files.createDirectory(rig.firn.root.resolve(".firn/drivers")).resolve("h2.jar"));
    assertThat(List.of(run(), run())).containsExactly("1", "0");
    assertThat(rows("SELECT * FROM db.$T"))
        .containsExactly(
            "12345678901234567890.0123456789|2024-03-10 02:30:00.000|2024-01-01 00:00:00.500"
                + " UTC|1582-10-10|01|0.1");
  }
}
