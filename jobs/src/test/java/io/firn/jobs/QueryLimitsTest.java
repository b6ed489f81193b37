package io.firn.jobs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.Futures;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.core.state.Home;
import io.firn.core.state.Lock;
import io.firn.engine.Cancellation;
import io.firn.engine.QueryStats;
import io.firn.engine.SqlRequest;
import io.firn.ingest.ledger.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users' queries end when they are told to or go too far, and never hold up ingestion. */
class QueryLimitsTest {
  static final String ENDLESS =
      "SELECT max(a.id + b.id * c.id + d.id) FROM db.t a, db.t b, db.t c, db.t d";
  static final String NUMBERS =
      IntStream.range(0, 3_000).mapToObj(Integer::toString).collect(joining("\n", "id\n", "\n"));
  private static final Problem STOP = Cancellation.because("the test is over");

  @TempDir Path root;
  @AutoClose Rig rig;

  @AutoClose("shutdown")
  final ExecutorService users = Executors.newCachedThreadPool();

  @BeforeEach
  void load() {
    rig = new Rig(root);
    rig.firn.loadText("db.t", "csv", NUMBERS);
  }

  @Test
  void aQueryEndsAtItsTimeLimit() {
    Future<Throwable> query = begin(ENDLESS, new Cancellation());

    rig.soon(
        () -> {
          rig.now.updateAndGet(time -> time.plus(Duration.ofMinutes(5)));
          assertThat(query).isDone();
        });

    assertThat(failureOf(query))
        .hasMessageContaining("ran for longer than 30m")
        .hasMessageContaining("query-timeout");
  }

  @Test
  void aQueryDoesNotFailForWhatFailedItsInstanceWhenThatWasStartedAhead() throws IOException {
    assertThat(rig.firn.rows("SELECT 1")).containsExactly("1");
    Path work = new Home(rig.firn.root.resolve(".firn")).scratch().resolve("firn-0/work");
    List<Path> obstacles = new ArrayList<>();
    // Spares start as this query ends, and find files in place of their folders.
    rig.firn.firn.query(
        SqlRequest.of("SELECT 2"),
        row -> {
          int last =
              Stream.of(work.toFile().list()).mapToInt(Integer::parseInt).max().orElseThrow();
          for (int next = last + 1; next < last + 10; next++) {
            obstacles.add(rig.firn.write(rig.firn.root.relativize(work) + "/" + next, ""));
          }
        });
    assertThatThrownBy(() -> rig.firn.rows("SELECT 3")).hasMessageContaining("work");

    for (Path obstacle : obstacles) {
      Files.delete(obstacle);
    }
    assertThat(rig.firn.rows("SELECT 4")).containsExactly("4");
  }

  @Test
  void aWaitForABusyTableEndsInTimeAndHoldsUpNoOtherStatement() {
    try (Lock unused =
        Lock.take(
            new Home(rig.firn.root.resolve(".firn")).lock(TableName.parse("db.t")), () -> {})) {
      Cancellation cancellation = new Cancellation();
      Future<Throwable> drop = begin("DROP TABLE t", cancellation);
      Future<Throwable> insert = begin("INSERT INTO t VALUES 1", new Cancellation());
      rig.firn.query("CREATE TABLE db.u AS SELECT 1 n");
      cancellation.cancel(STOP);
      assertThat(failureOf(drop)).hasMessageContaining(STOP.cause());
      rig.soon(
          () -> {
            rig.now.updateAndGet(time -> time.plus(Duration.ofMinutes(5)));
            assertThat(insert).isDone();
          });
      assertThat(failureOf(insert)).hasMessageContaining("query-timeout");
    }
    rig.firn.loadText("db.t", "csv", "id\n1\n");
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t")).containsExactly("3001");
  }

  @Test
  void rejectsThatCannotBeCommittedFailNoQuery() {
    rig.points =
        point -> {
          if (point == Step.TABLE_CREATED) {
            throw new IllegalStateException("no");
          }
        };
    assertThatThrownBy(
            () -> rig.firn.load("db.t", rig.firn.write("a.csv", "id\n1\nx\n"), "on-bad-row=reject"))
        .hasMessage("no");
    rig.points =
        point -> {
          throw new IllegalStateException("still no");
        };
    assertThat(rig.firn.query("SELECT 1").stats().notes())
        .singleElement()
        .asString()
        .contains("db.t", "still no");
    rig.points = point -> {};
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t_rejects")).containsExactly("1");
  }

  @Test
  void memoryAndDiskAreLimited() {
    rig.variables.putAll(Map.of("FIRN_QUERY_MEMORY", "64MB", "FIRN_QUERY_SPILL", "1MB"));
    rig.reopen();

    assertThatThrownBy(
            () ->
                rig.firn.query(
                    "SELECT s || s AS s FROM (".repeat(15)
                        + "SELECT CAST(id AS varchar) AS s FROM db.t"
                        + ")".repeat(15)))
        .hasMessageContaining("more than 64MB of memory")
        .hasMessageContaining("query-memory");
    assertThatThrownBy(
            () ->
                rig.firn.query(
                    "SELECT count(DISTINCT a.id * 9000000 + b.id * 3000 + c.id) FROM db.t a, db.t"
                        + " b, db.t c"))
        .hasMessageContaining("more than 1MB of disk");
    assertThatThrownBy(() -> rig.firn.query("SELECT a.id FROM db.t a, db.t b, db.t c"))
        .hasMessageContaining("query-spill");
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t")).containsExactly("3000");
  }

  @Test
  void aResultThatIsCancelledHalfWayFails() {
    Cancellation cancellation = new Cancellation();
    AtomicInteger rows = new AtomicInteger();

    assertThatThrownBy(
            () ->
                rig.firn.firn.query(
                    request("SELECT id FROM db.t", cancellation),
                    row -> {
                      if (rows.incrementAndGet() == 10) {
                        cancellation.cancel(STOP);
                      }
                    }))
        .hasMessageContaining(STOP.cause());
    assertThat(rows).hasValue(10);
  }

  @Test
  void anErrorLateInALongResultIsNotLost() {
    assertThatThrownBy(
            () ->
                rig.firn.firn.query(
                    SqlRequest.of(
                        "SELECT 1 / (a.id + b.id - 3298) FROM db.t a, db.t b WHERE b.id < 300"),
                    row -> {}))
        .hasMessageContaining("QUERY_FAILED");
  }

  @Test
  void whileAllSlotsAreTakenIngestionGoesOnAndAWaitingQueryCanBeCancelled() {
    Semaphore holding = new Semaphore(0);
    Semaphore release = new Semaphore(0);
    List<Future<QueryStats>> holders = new ArrayList<>();
    for (int slot = 0; slot < 4; slot++) {
      holders.add(
          users.submit(
              () ->
                  rig.firn.firn.query(
                      SqlRequest.of("SELECT 1"),
                      row -> {
                        holding.release();
                        release.acquireUninterruptibly();
                      })));
    }
    holding.acquireUninterruptibly(4);
    Cancellation cancellation = new Cancellation();
    Future<Throwable> waiting = begin("SELECT 2", cancellation);

    String checked = rig.firn.table("columns: { id: int }, checks: ['IsUnique \"id\"']");
    assertThat(rig.firn.refusal(checked, "csv", "id\n1\n1\n").code()).isEqualTo(Code.CHECK_FAILED);
    assertThat(waiting).isNotDone();
    cancellation.cancel(STOP);

    assertThat(failureOf(waiting)).hasMessageContaining(STOP.cause());
    release.release(4);
    assertThat(holders).allMatch(holder -> Futures.getUnchecked(holder).rows() == 1);
    assertThat(rig.firn.rows("SELECT 3")).containsExactly("3");
  }

  @Test
  void jobsLeaveASlotAndAQueryPassesOneThatWaits() {
    Semaphore holding = new Semaphore(0);
    Semaphore release = new Semaphore(0);
    List<Future<QueryStats>> jobs = new ArrayList<>();
    for (int job = 0; job < 5; job++) {
      jobs.add(
          users.submit(
              () ->
                  rig.firn.firn.query(
                      SqlRequest.of("SELECT 1").asJob(true),
                      row -> {
                        holding.release();
                        release.acquireUninterruptibly();
                      })));
    }
    try {
      holding.acquireUninterruptibly(3);
      Future<Throwable> query = begin("SELECT 2", new Cancellation());

      rig.soon(() -> assertThat(query).isDone());
      assertThat(failureOf(query)).isNull();
      assertThat(holding.availablePermits()).isZero();
    } finally {
      release.release(jobs.size());
    }
    assertThat(jobs).allMatch(job -> Futures.getUnchecked(job).rows() == 1);
  }

  private Future<Throwable> begin(String sql, Cancellation cancellation) {
    return users.submit(
        () -> catchThrowable(() -> rig.firn.firn.query(request(sql, cancellation), row -> {})));
  }

  private static Throwable failureOf(Future<Throwable> query) {
    return Futures.getUnchecked(query);
  }

  private static SqlRequest request(String sql, Cancellation cancellation) {
    return new SqlRequest(sql, "db", List.of(), cancellation);
  }

  @Test
  void aLargeResultIsWholeAndKeepsTheOrderThatItAsksFor() {
    rig.firn.query(
        "CREATE TABLE db.large AS SELECT a.id * 200 + b.id AS n, CAST(uuid() AS varchar) AS padding"
            + " FROM db.t a, db.t b WHERE b.id < 200");

    assertThat(numbers("SELECT n FROM db.large ORDER BY n")).hasSize(600_000).isSorted();
    assertThat(numbers("SELECT n FROM db.large LIMIT 599999"))
        .startsWith(numbers("SELECT n FROM db.large LIMIT 500000"));
    assertThat(IntStream.of(numbers("SELECT n FROM db.large")).distinct().count())
        .isEqualTo(600_000);
  }

  private int[] numbers(String query) {
    return rig.firn.rows(query).stream().mapToInt(Integer::parseInt).toArray();
  }
}
