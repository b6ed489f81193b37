package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.core.Checkpoint;
import io.firn.core.Progress;
import io.firn.core.access.Rights;
import io.firn.core.state.Home;
import io.firn.core.state.StateDatabase;
import io.firn.engine.Cancellation;
import io.firn.engine.SqlRequest;
import io.firn.ingest.ledger.StatementStep;
import io.firn.ingest.ledger.Step;
import io.firn.lake.Lake;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Statements among other writers, and statements that are stopped or killed. */
class DmlRacesTest {
  private static final int HALTED = 77;

  /** What happens at the next points of each kind. */
  private final ListMultimap<Checkpoint, Runnable> intrusions =
      Multimaps.synchronizedListMultimap(ArrayListMultimap.create());

  private final AtomicInteger drafts = new AtomicInteger();

  @AutoClose TestFirn firn;
  @AutoClose StateDatabase state;
  @AutoClose Lake outside;

  @BeforeEach
  void open(@TempDir Path root) {
    firn =
        new TestFirn(
            root,
            seams(
                step -> {
                  drafts.addAndGet(step == StatementStep.DRAFTED ? 1 : 0);
                  if (intrusions.containsKey(step)) {
                    intrusions.get(step).remove(0).run();
                  }
                }));
    Home home = new Home(firn.root.resolve(".firn"));
    state = StateDatabase.open(home);
    outside = firn.secondLake(state, UnaryOperator.identity());
    firn.apply(
        """
        stores: {out: {url: ./out}}
        streams: {s: {into: d.t}}
        tables: {d.t: {columns: {id: int, n: int}}}
        """);
    firn.loadText("d.t", "csv", "id,n\n1,1\n2,2\n");
  }

  private static Seams seams(Consumer<Checkpoint> points) {
    return new Seams(
        InstantSource.fixed(TestFirn.START),
        points,
        UnaryOperator.identity(),
        Long.MAX_VALUE,
        Map.of());
  }

  private Table table(String name) {
    return outside.catalog().tables().loadTable(TableIdentifier.of("d", name));
  }

  /** A file of rows that another engine could commit to the table. */
  private DataFile foreignFile(String values) {
    String name = "f" + UUID.randomUUID().toString().substring(0, 8);
    firn.query("CREATE TABLE d." + name + " (id, n) AS VALUES " + values);
    return onlyFile(name);
  }

  private DataFile onlyFile(String table) {
    return Iterables.getOnlyElement(table(table).newScan().includeColumnStats().planFiles()).file();
  }

  private List<String> rows() {
    return firn.rows("SELECT * FROM d.t ORDER BY 1, 2");
  }

  private List<String> dataFiles() {
    return firn.filesIn(".firn/warehouse/d").stream()
        .filter(file -> file.matches("t-.*parquet"))
        .toList();
  }

  static Stream<Checkpoint> beforeTheCommit() {
    return Stream.of(StatementStep.DRAFTED, Step.STORED);
  }

  @ParameterizedTest
  @MethodSource("beforeTheCommit")
  void aRowThatAnotherEngineAddsIsNotMergedInTwice(Checkpoint point) {
    DataFile file = foreignFile("(3, 3)");
    intrusions.put(point, () -> table("t").newAppend().appendFile(file).commit());

    firn.query(
        "MERGE INTO d.t USING (VALUES 3) s (k) ON id = k WHEN MATCHED THEN UPDATE SET n = n + 30"
            + " WHEN NOT MATCHED THEN INSERT VALUES (k, 0)");

    assertThat(rows()).containsExactly("1|1", "2|2", "3|33");
    assertThat(dataFiles())
        .as("the load's and the update's, and none of the try that lost")
        .hasSize(2);
  }

  @ParameterizedTest
  @MethodSource("beforeTheCommit")
  void deletesFollowRowsThatAnotherEngineCompacts(Checkpoint point) {
    DataFile compacted = foreignFile("(2, 2), (1, 1)");
    intrusions.put(
        point, () -> table("t").newRewrite().deleteFile(onlyFile("t")).addFile(compacted).commit());

    assertThat(firn.query("DELETE FROM d.t WHERE id = 1").stats().rows()).isEqualTo(1);
    assertThat(rows()).containsExactly("2|2");
  }

  @Test
  void rowsThatCannotMatterAreNoConflict() {
    DataFile file = foreignFile("(9, 9)");
    intrusions.put(StatementStep.DRAFTED, () -> table("t").newAppend().appendFile(file).commit());

    firn.query("UPDATE d.t SET n = 0 WHERE id = 1");

    assertThat(drafts).hasValue(1);
    assertThat(rows()).containsExactly("1|0", "2|2", "9|9");
  }

  @Test
  void aStreamFlushesWhileAStatementRunsAndBothLand() {
    intrusions.put(
        StatementStep.DRAFTED,
        () -> {
          firn.firn.streamer().put("s", List.of("{\"id\":1,\"n\":7}".getBytes(UTF_8)), null);
          firn.firn.flush("s");
        });

    firn.query("UPDATE d.t SET n = 0 WHERE id = 1");

    assertThat(drafts).hasValue(1);
    assertThat(rows()).containsExactly("1|0", "1|7", "2|2");
  }

  @Test
  void anUpdateDoesNotBringBackALoadThatWasUndoneMeanwhile() {
    long load = Long.parseLong(firn.rows("SELECT id FROM firn.loads").get(0));
    intrusions.put(StatementStep.DRAFTED, () -> firn.firn.undo(load, Progress.NONE));

    assertThat(firn.query("UPDATE d.t SET n = 0 WHERE id = 1").stats().rows()).isZero();
    assertThat(rows()).isEmpty();
  }

  @Test
  void anUpdateDoesNotBringBackAnOverwriteThatWasRolledBack() {
    long load = firn.loadText("d.t", "csv", "id,n\n5,5\n", "mode=overwrite").loads().get(0).id();
    intrusions.put(StatementStep.DRAFTED, () -> firn.firn.undo(load, Progress.NONE));

    firn.query("UPDATE d.t SET n = 0");

    assertThat(rows()).containsExactly("1|0", "2|0");
  }

  @Test
  void anInsertIsWrittenAgainForATableThatChangedMeanwhile() {
    firn.query("CREATE TABLE d.u (id int, n int)");
    intrusions.put(
        StatementStep.DRAFTED, () -> firn.query("ALTER TABLE d.u ADD PARTITION FIELD n"));

    firn.query("INSERT INTO d.u VALUES (1, 1), (2, 2)");

    assertThat(firn.rows("SHOW PARTITIONS d.u")).containsExactly("n=1", "n=2");
  }

  @Test
  void statementsSideBySideLoseNoUpdateAndDoubleNoRow() {
    List<CompletableFuture<Void>> all =
        IntStream.range(0, 6)
            .mapToObj(
                i ->
                    CompletableFuture.runAsync(
                        () -> {
                          firn.query("UPDATE d.t SET n = n + 1 WHERE id = 1");
                          firn.query(
                              "INSERT INTO d.t SELECT 3, 3 WHERE NOT EXISTS (SELECT 1 FROM d.t"
                                  + " WHERE id = 3)");
                        },
                        work -> new Thread(work).start()))
            .toList();
    all.forEach(CompletableFuture::join);

    assertThat(rows()).containsExactly("1|7", "2|2", "3|3");
  }

  @Test
  void aStatementThatIsStoppedBeforeItsCommitLeavesNothing() {
    SqlRequest request = SqlRequest.of("UPDATE d.t SET n = 0 WHERE id = 1");
    intrusions.put(
        StatementStep.DRAFTED,
        () -> request.cancellation().cancel(Cancellation.because("stopped")));
    List<String> files = firn.filesIn(".firn/warehouse");

    assertThatThrownBy(() -> firn.firn.query(request, row -> {})).hasMessageContaining("STOPPED");
    assertThat(firn.filesIn(".firn/warehouse")).isEqualTo(files);
  }

  @Test
  void anotherEnginesRenameWaitsUntilABatchIsRecorded() {
    firn.loadText("d.old", "csv", "id\n1\n");
    TableIdentifier from = TableIdentifier.of("d", "old");
    TableIdentifier to = TableIdentifier.of("d", "new");
    Thread renaming =
        new Thread(
            () ->
                firn.firn
                    .outsideRemovals()
                    .rename(
                        from,
                        to,
                        Rights.UNLIMITED,
                        () -> outside.catalog().tables().renameTable(from, to)));
    intrusions.put(
        Step.COMMITTED,
        () -> {
          renaming.start();
          await()
              .until(
                  () ->
                      Set.of(Thread.State.TIMED_WAITING, Thread.State.TERMINATED)
                          .contains(renaming.getState()));
        });
    firn.loadText("d.old", "csv", "id\n2\n");
    Uninterruptibles.joinUninterruptibly(renaming);
    assertThat(firn.rows("SHOW TABLES IN d")).containsExactly("new", "t");
    assertThat(firn.rows("SELECT count(*) FROM d.new")).containsExactly("2");
  }

  /** Takes the folder, the point to halt at, and a statement. */
  public static void main(String[] arguments) {
    try (TestFirn child =
        new TestFirn(
            Path.of(arguments[0]),
            seams(
                step -> {
                  if (arguments[1].equals(step.toString())) {
                    Runtime.getRuntime().halt(HALTED);
                  }
                }))) {
      child.query(arguments[2]);
    }
  }

  private void kill(Checkpoint at, String sql) throws Exception {
    assertThat(firn.fork(getClass(), List.of(at.toString(), sql)).waitFor()).isEqualTo(HALTED);
  }

  private long commitEvents(String table) {
    return state
        .read(sql -> sql.list("SELECT * FROM events", row -> row.getString("body")))
        .stream()
        .filter(event -> event.contains("Table Committed") && event.contains("\"" + table + "\""))
        .count();
  }

  @ParameterizedTest
  @EnumSource(names = {"PUBLISHED", "STORED", "COMMITTED"})
  void aKilledUpdateHasHappenedWhollyOrNotAtAll(Step step) throws Exception {
    kill(step, "UPDATE d.t SET n = n + 10 WHERE id = 1");

    boolean landed = step == Step.COMMITTED;
    assertThat(rows()).containsExactly(landed ? "1|11" : "1|1", "2|2");
    assertThat(firn.loadText("d.t", "csv", "id,n\n3,3\n").rows()).isEqualTo(1);
    assertThat(commitEvents("d.t")).isEqualTo(landed ? 3 : 2);
  }

  @ParameterizedTest
  @EnumSource(names = {"STORED", "COMMITTED"})
  void aKilledCreateTableAsLeavesNoEmptyTable(Step step) throws Exception {
    String create =
        "CREATE TABLE IF NOT EXISTS d.copy WITH (location = 's3://out/copy') AS SELECT * FROM d.t";
    kill(step, create);

    assertThat(firn.rows("SHOW TABLES IN d 'copy'")).hasSize(step == Step.COMMITTED ? 1 : 0);
    firn.query(create);
    assertThat(firn.rows("SELECT count(*) FROM d.copy")).containsExactly("2");
    assertThat(commitEvents("d.copy")).isEqualTo(1);
  }

  @Test
  void aLoadCanBeUndoneThoughARenameWasKilled() throws Exception {
    firn.loadText("d.old", "csv", "id,n\n0,0\n");
    long load =
        firn.loadText("d.old", "csv", "id,n\n1,1\n2,x\n", "on-bad-row=reject").loads().get(0).id();
    kill(StatementStep.RENAMED, "ALTER TABLE d.old RENAME TO d.new");

    assertThat(firn.firn.undo(load, Progress.NONE).rows()).isEqualTo(1);
    assertThat(firn.rows("SELECT * FROM d.new")).containsExactly("0|0");
    assertThat(firn.rows("SELECT * FROM d.new_rejects")).isEmpty();
  }
}
