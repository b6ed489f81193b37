package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.core.Checkpoint;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server in another process dies at a point of its runs, and a new one finishes them. */
class KilledRunsTest {
  private static final int HALTED = 77;
  private static final String PROJECT =
      """
      stores: {landing: {url: landing}}
      tables: {db.t: {columns: {id: int}}}
      topics: {ops: {webhook: $HTTP/hook}}
      functions: {f: {url: $HTTP/f}}
      jobs: {load: {load: {from: landing/, into: db.t, on-changed-file: append}}}
      rules: {arrived: {files: landing/**, start: etl, settle: 0s}}
      workflows:
        etl:
          concurrency: 1
          states:
            StartAt: Load
            States:
              Load:
                Type: Task
                Resource: arn:aws:states:::glue:startJobRun.sync
                Parameters: {JobName: load, Arguments: {--SOURCE_PATH.$: "States.Format('landing/{}', $.detail.object.key)"}}
                OutputPath: $.Receipt
                Next: Rest
              Rest: {Type: Wait, Seconds: 60, Next: Call}
              Call: {Type: Task, Resource: 'arn:aws:lambda:us-east-1:1:function:f', Next: Tell}
              Tell: {Type: Task, Resource: 'arn:aws:states:::sns:publish', Parameters: {TopicArn: ops, Message.$: $.rows}, End: true}
      """;

  @AutoClose Rig rig;

  /**
   * Takes the folder, the point to halt at, and at which of its visits. Time runs a thousand times
   * as fast.
   */
  public static void main(String[] arguments) {
    long start = System.nanoTime();
    AtomicInteger visits = new AtomicInteger();
    Consumer<Checkpoint> halt =
        point -> {
          if (point.name().equals(arguments[1])
              && visits.incrementAndGet() == Integer.parseInt(arguments[2])) {
            Runtime.getRuntime().halt(HALTED);
          }
        };
    new TestFirn(
            Path.of(arguments[0]),
            new Seams(
                () ->
                    Instant.parse("2100-01-01T00:00:00Z")
                        .plusNanos(1_000 * (System.nanoTime() - start)),
                halt,
                UnaryOperator.identity(),
                Long.MAX_VALUE,
                Map.of()))
        .firn.serve();
    System.exit(new CompletableFuture<Integer>().completeOnTimeout(1, 1, TimeUnit.MINUTES).join());
  }

  @ParameterizedTest
  @CsvSource({
    "DECIDED, 1",
    "JOURNALLED, 1",
    "DECIDED, 2",
    "JOURNALLED, 2",
    "STORED, 1",
    "COMMITTED, 1",
    "RECORDED, 2",
    "PERFORMED, 1",
    "PERFORMED, 2",
    "DECIDED, 5",
    "JOURNALLED, 6",
    "SENT, 1"
  })
  void nothingIsLostOrDoubled(String point, String visit, @TempDir Path root) throws Exception {
    rig = new Rig(root);
    rig.apply(PROJECT);
    List.of(1, 2).forEach(id -> rig.drop("landing/" + id + ".csv", "id\n" + id + "\n"));

    assertThat(rig.firn.fork(getClass(), List.of(point, visit)).waitFor()).isEqualTo(HALTED);
    rig.now.set(Instant.parse("2100-01-02T00:00:00Z"));
    rig.serve();
    rig.soon(
        () -> {
          rig.now.updateAndGet(time -> time.plusSeconds(20));
          assertThat(rig.runs("etl"))
              .extracting(Run::status)
              .containsExactly(RunStatus.SUCCEEDED, RunStatus.SUCCEEDED);
          assertThat(rig.status().outbox()).isEmpty();
        });

    List<Flows.Detail> runs = rig.ended("etl", 2);
    assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "2");
    assertThat(rig.runs("load")).hasSize(2);
    assertThat(runs.get(1).history().get(0).atMillis())
        .isGreaterThanOrEqualTo(runs.get(0).run().endedAtMillis());
    for (String path : List.of("/f", "/hook")) {
      assertThat(
              rig.http.requests.stream()
                  .filter(request -> request.target().equals(path))
                  .map(request -> request.headers().get("idempotency-key"))
                  .distinct())
          .hasSize(2);
    }
    assertThat(runs)
        .flatExtracting(Flows.Detail::messages)
        .extracting(post -> post.message().text())
        .containsExactly("1", "1");
  }
}
