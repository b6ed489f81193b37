package io.firn.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Throwables;
import io.firn.core.Json;
import io.firn.core.Progress;
import io.firn.core.access.Rights;
import io.firn.core.settings.JsonText;
import io.firn.core.state.Disk;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.ingest.ledger.Outcome;
import io.firn.ingest.upkeep.UpkeepStep;
import io.firn.jobs.athena.Athena;
import io.firn.jobs.athena.AthenaQuery;
import io.firn.jobs.athena.PreparedStatements;
import io.firn.jobs.erase.Erasure;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is erased is in no file of the home, and nothing else is lost. */
class EraseTest {
  private static final String SECRET = "aaa-secret";
  private static final String WHERE = "who = '" + SECRET + "'";

  @TempDir Path root;
  @AutoClose Upkept world;

  @BeforeEach
  void open() {
    world = new Upkept(root);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "who", "'bucket(4, who)'"})
  void theValueIsInNoFileAfterwards(String partitioning) throws Exception {
    world.firn.apply(
        "tables:\n  db.t: {columns: {id: int, who: string}, partition-by: ["
            + partitioning
            + "]}\nstreams:\n  s: {into: db.t}");
    Path first =
        world.firn.write(
            "first.csv", "id,who\n1," + SECRET + "\n2,bo\n3," + SECRET + "\n4,bo\n5,cy\n");
    Path other =
        world.firn.write("other.csv", "id,who\n6,cy\nx," + SECRET + "\ny," + SECRET + "2\n");
    world.firn.load("db.t", List.of(first, other), "on-bad-row=reject");
    world.firn.load("db.t", world.firn.write("failed.csv", "id,who\n" + SECRET + ",di\n"));
    world.firn.rows("DELETE FROM db.t WHERE id IN (1, 4)");
    world.outside(
        table ->
            table
                .manageSnapshots()
                .createTag("audit", table.currentSnapshot().snapshotId())
                .commit());
    put(
        "{\"id\": 7, \"who\": \"" + SECRET + "\", \"new\": 1}",
        "{\"id\": 8, \"who\": \"di\", \"new\": 2}",
        "{\"who\": \"" + SECRET + "\"");
    world.firn.firn.flush("s");
    world.optimize("");
    world.firn.rows("UPDATE db.t SET id = 70 WHERE id = 7");
    put("{\"id\": 9, \"who\": \"" + SECRET + "\"}", "{\"id\": 10, \"who\": \"bo\"}");
    Files.writeString(
        root.resolve(".firn/sql-history"),
        "1:SELECT 1;\n2:SELECT * FROM db.t WHERE " + WHERE + ";\n");
    assertThat(holders()).hasSizeGreaterThan(8);

    Erasure plan = erase(WHERE, true);
    assertThat(plan.parts()).extracting(Erasure.Part::rows).containsExactly(2L, 2L, 1L);
    assertThat(world.ids()).contains(3);
    Erasure done = erase(WHERE, false);

    assertThat(holders()).isEmpty();
    assertThat(done.parts()).extracting(Erasure.Part::rows).containsExactly(3L, 2L, 1L);
    assertThat(done.parts().get(0).tags()).containsExactly("audit");
    assertThat(done.sources()).containsExactly(first.toString(), other.toString());
    assertThat(first).content().contains(SECRET);
    assertThat(world.ids()).containsExactly(2, 5, 6, 8, 10);
    assertThat(world.firn.rows("SELECT original FROM db.t_rejects"))
        .containsExactly("y," + SECRET + "2");
    assertThat(world.firn.rows("SELECT count(*) FROM db.t_extras")).containsExactly("1");
    assertThat(root.resolve(".firn/sql-history")).hasContent("1:SELECT 1;");
    // Loads can still be undone, and the same file is not loaded again.
    assertThat(world.firn.load("db.t", first).loads())
        .allMatch(load -> load.outcome() != Outcome.LOADED);
    world.firn.firn.undo(
        Long.parseLong(world.firn.rows("SELECT _load FROM db.t WHERE id = 2").get(0)),
        Progress.NONE);
    assertThat(world.ids()).containsExactly(6, 8, 10);
  }

  @Test
  void aTableThatGainsAPartitionByUserRewritesOnlyThatUsersShare() throws Exception {
    world.firn.rows(
        "CREATE TABLE db.t (id int, who string, at timestamp) PARTITIONED BY (day(at))"
            + " TBLPROPERTIES ('table_type'='ICEBERG')");
    world.firn.apply("streams:\n  s: {into: db.t}");
    for (int round = 0; round < 4; round++) {
      for (String who : List.of(SECRET, "bo", "cy")) {
        put(
            "{\"id\": %s, \"who\": \"%s\", \"at\": \"2024-01-0%sT10:00:00\"}"
                .formatted(round, who, 1 + round % 2));
      }
      if (round == 2) {
        world.firn.rows("ALTER TABLE db.t ADD PARTITION FIELD who");
      }
      world.firn.firn.flush("s");
    }
    world.tend();
    String others = "SELECT DISTINCT \"$path\" FROM db.t WHERE who <> '" + SECRET + "' ORDER BY 1";
    List<String> before = world.firn.rows(others);

    assertThat(erase(WHERE, false).parts().get(0).rows()).isEqualTo(4);

    assertThat(world.firn.rows(others)).isEqualTo(before);
    assertThat(world.ids()).hasSize(8);
    assertThat(holders()).isEmpty();
  }

  @Test
  void rejectsAreFoundAsBytesAndAtAStreamsFirstTable() throws Exception {
    world.firn.apply(
        """
        tables:
          db.first: {columns: {id: int}}
          db.t: {columns: {id: int, who: string}}
        streams:
          s: {into: [db.first, db.t], route: '{table: .to}'}
        """);
    world
        .firn
        .firn
        .streamer()
        .put(
            "s",
            List.of(("{\"who\": \"" + SECRET + "\", \"name\": \"José\"}").getBytes(ISO_8859_1)),
            null);

    Erasure done = erase(WHERE + " OR id > 5", false);

    assertThat(done.parts())
        .extracting(part -> part.table() + " " + part.rows())
        .containsExactly("db.t 0", "db.first_rejects 1");
    assertThat(done.notes()).singleElement().asString().contains("not searched for that part");
  }

  @Test
  void aNumberIsFoundAsALoadWouldReadIt() {
    world.firn.apply(
        "tables: {db.t: {columns: {id: {type: bigint, aliases: [customer]}, n: int}}}");
    world.firn.loadText(
        "db.t",
        "csv",
        "id,n\n004217,x\n\"4,217\",x\n4217.0,x\n42170,x\n4217.5,x\n4,217,x\n10:4217,x\n",
        "on-bad-row=reject");
    world.firn.loadText(
        "db.t",
        "jsonl",
        "{\"Customer\": 4217, \"n\": \"x\", \"device\": {\"id\": 7}}\n",
        "on-bad-row=reject",
        "new-columns=ignore");

    erase("id = 4217", false);

    assertThat(world.firn.rows("SELECT original FROM db.t_rejects ORDER BY line"))
        .containsExactly("42170,x", "4217.5,x", "4,217,x", "10:4217,x");
  }

  @Test
  void aFailedRunsHistoryLosesTheValue() throws Exception {
    world.firn.apply(
        """
        tables: {db.t: {columns: {id: int, who: string}}}
        jobs: {j: {sql: {run: SELECT cast(who AS integer) FROM db.t}}}
        """);
    world.firn.query("INSERT INTO db.t VALUES (1, '" + SECRET + "')");
    Flows flows = world.firn.firn.flows();
    long run = flows.start(new Flows.Start("j", JsonText.parse("{}"))).id();
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(() -> flows.await(run).status().isOver());
    assertThat(Json.write(flows.show(run))).contains(SECRET);

    erase(WHERE, false);

    assertThat(Json.write(flows.show(run))).contains("(erased)").doesNotContain(SECRET);
    assertThat(holders()).isEmpty();
  }

  @Test
  void rejectsAreFoundByTheirFolders() {
    world.firn.apply("tables: {db.t: {columns: {id: int, who: string}}}");
    world.firn.load(
        "db.t",
        List.of(
            world.firn.write("who=a%40b.c/1.csv", "id\nx\n"),
            world.firn.write("who=other/by=a%40b.c/1.csv", "id\ny\n")),
        "on-bad-row=reject");

    erase("who = 'a@b.c'", false);

    assertThat(world.firn.rows("SELECT original FROM db.t_rejects")).containsExactly("y");
  }

  @Test
  void aNameIsFoundInLatin1AndOtherEncodingsAreNamed() {
    world.firn.apply(
        "tables: {db.t: {columns: {id: int, who: string}}}\nstreams: {s: {into: db.t}}");
    world
        .firn
        .firn
        .streamer()
        .put(
            "s",
            List.of(
                "{\"who\": \"Bjørn Å\"}".getBytes(ISO_8859_1),
                "{\"who\": \"José\"}".getBytes(ISO_8859_1)),
            null);

    Erasure done = erase("who = 'Bjørn Å'", false);

    assertThat(done.parts())
        .extracting(part -> part.table() + " " + part.rows())
        .containsExactly("db.t 0", "db.t_rejects 1");
    assertThat(done.notes()).singleElement().asString().contains("1 reject", "not UTF-8");
  }

  @Test
  void aValueIsFoundThoughJsonEscapesItsLetters() {
    world.firn.apply(
        "tables: {db.t: {columns: {id: int, who: string}}}\nstreams: {s: {into: db.t}}");
    world
        .firn
        .firn
        .streamer()
        .put("s", List.of("{\"who\": \"\\u004B42\", \"id\": \"x\"}".getBytes(UTF_8)), null);

    assertThat(erase("who = 'K42'", false).parts())
        .extracting(Erasure.Part::rows)
        .containsExactly(0L, 1L);
  }

  @Test
  void theSourcesOfRowsThatWereDeletedEarlierAreNamed() {
    world.declare("").append(2);
    world.firn.rows("DELETE FROM db.t WHERE id = 15");
    assertThat(erase("id = 15", false).sources())
        .containsExactly(root.resolve("20.csv").toString());
  }

  @Test
  void historyThatNeverHadTheRowsStays() {
    world.declare("").append(3);
    world.outside(
        table ->
            table
                .manageSnapshots()
                .createTag("early", table.history().get(0).snapshotId())
                .commit());

    assertThat(erase("id = 15", false).parts().get(0).tags()).isEmpty();

    assertThat(world.firn.rows("SELECT count(*) FROM db.t FOR VERSION AS OF 'early'"))
        .containsExactly("10");
    assertThat(world.firn.rows("SELECT count(*) FROM db.\"t$snapshots\"")).containsExactly("2");
    assertThat(world.ids()).isEqualTo(world.allIdsBut(id -> id == 15));
  }

  @ParameterizedTest
  @EnumSource(UpkeepStep.class)
  void oneThatIsCutOffIsFinishedByRunningItAgain(UpkeepStep step) throws Exception {
    world.firn.loadText("db.t", "csv", "id,who\n1," + SECRET + "\n2,bo\n");
    world.at(
        step,
        1,
        unused -> {
          throw new IllegalStateException("cut off");
        });
    assertThatThrownBy(() -> erase(WHERE, false)).hasMessageContaining("cut off");
    world.reopen();

    erase(WHERE, false);

    assertThat(holders()).isEmpty();
    assertThat(world.ids()).containsExactly(2);
  }

  @Test
  void whatCannotBeErasedIsRefusedBeforeAnythingChanges() {
    world.declare("").append(1);
    assertThatThrownBy(() -> erase("idd = 1", false)).hasMessageContaining("did you mean 'id'");
    assertThatThrownBy(() -> erase("id = 1) OR (true", false)).hasMessageContaining("BAD_SQL");
    assertThatThrownBy(() -> erase("id IN (SELECT 1)", false)).hasMessageContaining("subquery");
    world.outside(table -> table.manageSnapshots().createBranch("work").commit());
    assertThatThrownBy(() -> erase("id = 1", false)).hasMessageContaining("the branch 'work'");
    assertThat(world.ids()).hasSize(10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          who = 'zoë "z"' => {"id": "x", "who": "zo\\u00EB \\"z\\""} => 1
          who = 'ann' => {"id": "x", "who": "bo", "note": "ann"} => 0
          who = 'ann' => {"id": "x", "WHO" : "ann"} => 1
          who = 'ann' => {"id": "x", "note": "from\\nann"} => 1
          who = 'ann' => {"id": "x", "note": "from nann"} => 0
          who = 'ann' => not JSON, but ann => 1
          who = 'ann' => joann, ann.b and ann@example.com => 0
          id IN (4, 42) AND who <> 'a' => {"id": 42, "who": []  => 1
          id = 42 AND who = 'bo' => {"id": 42, "who": "ann" => 0
          """)
  void rejectsAreFoundByTheValuesThatTheyMention(String where, String record, long found) {
    world.firn.apply(
        "tables:\n  db.t: {columns: {id: int, who: string}}\nstreams:\n  s: {into: db.t}");
    put(record);
    world.firn.firn.flush("s");
    assertThat(erase(where, true).parts().get(1).rows()).isEqualTo(found);
  }

  @Test
  void aStatementGoesThoughItsValueHasAQuoteOrStartsALine() throws Exception {
    world.firn.apply("tables:\n  db.t: {columns: {id: int, who: string}}");
    Athena athena = world.firn.firn.athena();
    List<String> statements = List.of("SELECT 'O''Brien'", "SELECT\n987654321", "SELECT 'Brien'");
    for (String sql : statements) {
      AthenaQuery.Order order = new AthenaQuery.Order(sql, "db", List.of(), "primary", null);
      athena.ended(athena.start(order, sql, null, Rights.UNLIMITED)).join();
    }
    Path history =
        world.firn.write(
            ".firn/sql-history",
            "1:SELECT 'O''Brien';\n2:SELECT\\n987654321;\n3:SELECT 'Brien';\n");

    erase("who = 'O''Brien' OR id = 987654321", false);

    assertThat(statements)
        .filteredOn(token -> athena.withToken(token).isPresent())
        .containsExactly("SELECT 'Brien'");
    assertThat(history).hasContent("3:SELECT 'Brien';");
  }

  @Test
  void aPreparedStatementGoesIfItMentionsAValue() {
    world.firn.apply("tables:\n  db.t: {columns: {id: int, who: string}}");
    List<PreparedStatements.Entry> entries =
        List.of(
            new PreparedStatements.Entry("a", "SELECT 'ann'", "", 0),
            new PreparedStatements.Entry("b", "SELECT 1", "for\nann", 0),
            new PreparedStatements.Entry("c", "SELECT 'joann'", "", 0));
    StateDatabase state = world.firn.firn.state();
    state.write(sql -> entries.forEach(prepared(sql)::save));

    erase("who IN ('ann', 'text')", false);

    List<PreparedStatements.Entry> left = state.read(sql -> prepared(sql).all());
    assertThat(left).containsExactly(entries.get(2));
  }

  private static PreparedStatements prepared(Statements sql) {
    return new PreparedStatements(sql, "primary", Rights.UNLIMITED);
  }

  private Erasure erase(String where, boolean dryRun) {
    return world.firn.firn.erase(new Erasure.Order(Upkept.NAME, where, dryRun), Progress.NONE);
  }

  private void put(String... records) {
    world
        .firn
        .firn
        .streamer()
        .put("s", Arrays.stream(records).map(record -> record.getBytes(UTF_8)).toList(), null);
  }

  /** The files under the home that have the value once they are decompressed. */
  private List<Path> holders() {
    // An ended query's folder is removed in the background, which can break a walk.
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsMatching(e -> Throwables.getRootCause(e) instanceof NoSuchFileException)
        .until(this::findHolders, found -> true);
  }

  private List<Path> findHolders() throws Exception {
    List<Path> holders = new ArrayList<>();
    Path warehouse = world.firn.path(".firn/warehouse");
    try (Stream<Path> home = Files.walk(root.resolve(".firn"));
        Connection engine = DriverManager.getConnection("jdbc:duckdb:")) {
      for (Path file :
          Stream.concat(home, Disk.filesBelow(warehouse).stream())
              .distinct()
              .filter(Files::isRegularFile)
              .filter(file -> !file.getParent().endsWith("locks"))
              .toList()) {
        if (Pattern.compile(SECRET + "(?!2)").matcher(content(file, engine)).find()) {
          holders.add(file);
        }
      }
    }
    return holders;
  }

  /** Goes by a file's first bytes, since those in the cache have no telling names. */
  private String content(Path stored, Connection engine) throws Exception {
    String raw = Files.readString(stored, ISO_8859_1);
    StringBuilder text = new StringBuilder(raw);
    Path file = world.firn.write("local-copy", raw.getBytes(ISO_8859_1));
    if (raw.startsWith("Obj\1")) {
      try (DataFileReader<GenericRecord> records =
          new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
        records.forEach(text::append);
      }
    } else if (raw.startsWith("PAR1")) {
      new Statements(engine, IllegalStateException::new, unused -> {})
          .forEach(
              "SELECT CAST(t AS VARCHAR) FROM read_parquet(?) t",
              row -> row.getString(1),
              text::append,
              file.toString());
    }
    return text.toString();
  }
}
