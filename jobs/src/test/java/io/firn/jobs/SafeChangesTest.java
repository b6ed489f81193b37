package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.firn.core.Checkpoint;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.project.Project;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Renames, plans that have gone stale, undelivered records, and applies that are cut short. */
class SafeChangesTest {
  private static final int HALTED = 77;
  private static final String BEFORE =
      """
      tables:
        db.a: {columns: {id: int, v: string}}
        db.gone: {columns: {id: int}}
      streams: {s: {into: db.a}}
      """;
  private static final String AFTER =
      """
      tables:
        new.b: {columns: {id: bigint, w: string}, renamed-from: db.a, renamed-columns: {v: w}}
        db.more: {columns: {id: int}}
      topics: {ops: {}}
      """;

  @AutoClose TestFirn firn;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root);
  }

  /** Takes the folder, and the point to halt at. */
  public static void main(String[] arguments) {
    Consumer<Checkpoint> halt =
        point -> {
          if (point.name().equals(arguments[1])) {
            Runtime.getRuntime().halt(HALTED);
          }
        };
    new TestFirn(
            Path.of(arguments[0]),
            new Seams(
                InstantSource.fixed(TestFirn.START),
                halt,
                UnaryOperator.identity(),
                Long.MAX_VALUE,
                Map.of()))
        .apply(AFTER, "db.gone");
  }

  @Test
  void anApplyThatIsKilledAtEachPointIsFinishedByTheNext() throws Exception {
    firn.apply(BEFORE);
    firn.loadText("db.a", "csv", "id,v\n1,x\n");

    for (String point : List.of("STREAM_DELETED", "TABLE_CREATED", "TABLES_READY", "RENAMED")) {
      assertThat(firn.fork(getClass(), List.of(point)).waitFor()).as(point).isEqualTo(HALTED);
      assertThat(firn.firn.plan(firn.project(AFTER)).changes())
          .allMatch(change -> change.drift().isEmpty());
    }

    assertThat(firn.apply(AFTER).plan().changes()).isEmpty();
    assertThat(firn.firn.lake().names())
        .map(TableName::toString)
        .containsExactly("db.more", "new.b");
    assertThat(firn.rows("SELECT id, w FROM new.b")).containsExactly("1|x");
    assertThat(firn.firn.undo(1, Progress.NONE).rows()).isEqualTo(1);
  }

  @Test
  void aColumnStaysWhileFilesArePartitionedByIt() {
    firn.apply("tables: {db.t: {columns: {id: int, r: string}, partition-by: [r]}}");
    firn.loadText("db.t", "csv", "id,r\n1,a\n");

    assertThatThrownBy(() -> firn.apply("tables: {db.t: {columns: {id: int}}}", "db.t.r"))
        .hasMessageContaining("OPTIMIZE db.t");
  }

  @Test
  void nothingKeepsARenamedTablesOldName() {
    String users =
        """

        streams: {s: {into: db.old}}
        jobs: {j: {sql: {run: SELECT 1 AS id, into: db.old}}}
        rules: {r: {table: db.old, start: j}}
        """;
    firn.apply("tables: {db.old: {columns: {id: int}}}" + users);

    assertThatThrownBy(
            () ->
                firn.apply("tables: {db.new: {renamed-from: db.old, columns: {id: int}}}" + users))
        .hasMessageContainingAll("stream s", "job j", "rule r", "being renamed to db.new");
  }

  @Test
  void renamesKeepValuesAndStayValid() {
    firn.apply(
        """
        tables:
          db.t:
            columns: {id: int, a: string, b: string, day: date, who: 'struct<name:string>', items: 'array<struct<sku:int>>'}
            key: [id]
            partition-by: [a, month(day)]
        """);
    Path file =
        firn.write(
            "a.jsonl",
            """
            {"id": 1, "a": "A", "b": "B", "day": "2024-01-02", "who": {"name": "Ann"}, "items": [{"sku": 7}]}
            {"id": "bad"}
            """);
    firn.load("db.t", file, "on-bad-row=reject");
    String next =
        """
        tables:
          db.u:
            columns: {n: bigint, b: string, c: string not null, made: date, buyer: 'struct<full:string>', items: 'array<struct<code:int>>', day: int}
            key: [n]
            partition-by: [b, month(made)]
            renamed-from: db.t
            renamed-columns: {id: n, a: b, b: c, day: made, who: buyer, who.name: full, items.sku: code}
        """;

    assertThatThrownBy(() -> firn.apply(next.replace("day: int}", "a: int}")))
        .hasMessageContaining("partition field");
    assertThat(firn.apply(next).plan().changes()).hasSize(1);

    assertThat(firn.firn.plan(firn.project(next)).changes()).isEmpty();
    assertThat(firn.load("db.u", file, "on-bad-row=reject").rows()).isZero();
    firn.loadText(
        "db.u",
        "jsonl",
        "{\"n\": 2, \"b\": \"X\", \"c\": \"Y\", \"day\": 5, \"buyer\": {\"full\": \"Bo\"}}");
    assertThat(firn.rows("SELECT * FROM db.u WHERE b IN ('A', 'X') ORDER BY n"))
        .containsExactly(
            "1|A|B|2024-01-02|{full=Ann}|[{code=7}]|NULL", "2|X|Y|NULL|{full=Bo}|NULL|5");
    assertThat(firn.rows("SELECT count(*) FROM db.u_rejects")).containsExactly("1");
    Map.of(
            "{a: b, b: a}", "in a circle",
            "{x: bb}", "no column 'bb'",
            "{s.x: s.y}", "only its new name",
            "{}, renamed-from: db.u", "still declared")
        .forEach(
            (renames, refusal) ->
                assertThatThrownBy(
                        () ->
                            firn.project(
                                "tables: {db.u: {columns: {a: int, b: int}, renamed-columns: "
                                    + renames
                                    + "}}"))
                    .hasMessageContaining(refusal));
  }

  @Test
  void onlyThePlanThatWasShownIsApplied() {
    Project project = firn.project("tables: {db.t: {columns: {id: bigint, v: string}}}");
    Consent stale = new Consent(List.of(), false, firn.firn.plan(project).id());
    firn.loadText("db.t", "csv", "id\n1\n");

    assertThatThrownBy(() -> firn.firn.apply(project, stale, Progress.NONE))
        .hasMessageContaining("since the plan was shown");
    assertThat(firn.columnsOf("db.t")).isEqualTo("id bigint");
    firn.firn.apply(
        project, new Consent(List.of(), false, firn.firn.plan(project).id()), Progress.NONE);
    assertThat(firn.columnsOf("db.t")).isEqualTo("id bigint, v string");
  }

  @Test
  void aSecondApplyWaitsForTheFirst() {
    Project first = firn.project("tables: {db.a: {columns: {id: int}}}\ntopics: {one: {}}");
    Project second = firn.project("tables: {db.a: {columns: {id: bigint}}}\ntopics: {two: {}}");
    CompletableFuture<String> waiting = new CompletableFuture<>();
    List<CompletableFuture<Applied>> started = new ArrayList<>();
    Consumer<Checkpoint> meanwhile =
        point -> {
          if (point == ApplyStep.TABLES_READY) {
            started.add(
                CompletableFuture.supplyAsync(
                    () -> firn.firn.apply(second, List.of(), waiting::complete)));
            CompletableFuture.anyOf(waiting, started.get(0)).join();
          }
        };
    try (TestFirn other =
        new TestFirn(
            firn.root,
            new Seams(
                InstantSource.fixed(TestFirn.START),
                meanwhile,
                UnaryOperator.identity(),
                0,
                Map.of()))) {
      other.firn.apply(first, List.of(), Progress.NONE);
    }

    assertThat(waiting).isCompletedWithValue("waiting for another apply");
    assertThat(started.get(0).join().plan().changes())
        .extracting(change -> change.action().sign() + change.name())
        .containsExactly("~db.a", "+two", "-one");
  }

  @Test
  void undeliveredRecordsGoOnlyIfTheirStreamIsNamed() {
    String table = "tables: {db.t: {columns: {id: int}}}\n";
    String both = table + "streams: {s: {into: db.t}}";
    firn.apply(both);
    putRecord();
    assertThatThrownBy(() -> firn.apply("", "db.t")).hasMessageContaining("--allow-loss stream/s");
    firn.apply(table);
    assertThat(firn.rows("SELECT id FROM db.t")).containsExactly("1");

    firn.apply(
        table + "functions: {f: {url: '${env:UNSET}'}}\nstreams: {s: {into: db.t, function: f}}");
    putRecord();
    assertThatThrownBy(() -> firn.apply(table)).hasMessageContaining("--allow-loss stream/s");
    firn.apply(table, "stream/s");
    firn.apply(both);
    assertThat(firn.firn.flush("s").accepted()).isZero();
    assertThat(firn.rows("SELECT id FROM db.t")).containsExactly("1");
  }

  private void putRecord() {
    firn.firn.streamer().put("s", List.of("{\"id\": 1}".getBytes(UTF_8)), null);
  }
}
