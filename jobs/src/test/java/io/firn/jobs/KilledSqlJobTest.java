package io.firn.jobs;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.firn.core.Checkpoint;
import io.firn.core.settings.JsonText;
import io.firn.ingest.ledger.Step;
import io.firn.ingest.output.PublicationStep;
import io.firn.jobs.query.ScriptStep;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One run of a SQL job is killed at each point in turn, and ends as an undisturbed one does. */
class KilledSqlJobTest {
  private static final int HALTED = 77;
  private static final String PROJECT =
      """
      stores: {lake: {url: lake}}
      jobs:
        before:
          sql: {run: "SELECT * FROM (VALUES (0, 'a'), (0, 'b'), (0, 'c')) v (n, k)", to: lake/out/, partition-by: k, mode: append}
        job:
          sql:
            run: |
              CREATE TABLE db.t (n int);
              INSERT INTO db.t VALUES (1);
              INSERT INTO db.t VALUES (1);
              SELECT sum(n) AS n, k FROM db.t, UNNEST(ARRAY['a', 'b', 'd']) u (k) GROUP BY k
            to: lake/out/
            partition-by: k
            mode: overwrite
        read:
          sql: {files: {o: lake/out/}, run: "SELECT array_join(array_agg(k || CAST(n AS varchar) ORDER BY k), ' ') AS found FROM o"}
      """;

  @AutoClose Rig rig;

  /** Takes the folder, the point to halt at, and whether to start the run first. */
  public static void main(String[] arguments) {
    Consumer<Checkpoint> halt =
        point -> {
          if (point.name().equals(arguments[1])) {
            Runtime.getRuntime().halt(HALTED);
          }
        };
    LocalFirn firn =
        new TestFirn(
                Path.of(arguments[0]),
                new Seams(
                    InstantSource.fixed(Rig.START),
                    halt,
                    UnaryOperator.identity(),
                    Long.MAX_VALUE,
                    Map.of()))
            .firn;
    firn.serve();
    if (Boolean.parseBoolean(arguments[2])) {
      Run unused = firn.flows().start(new Flows.Start("job", JsonText.parse("{}")));
    }
    System.exit(new CompletableFuture<Integer>().completeOnTimeout(1, 1, TimeUnit.MINUTES).join());
  }

  @Test
  void eachStatementAndThePublicationTakeEffectOnce(@TempDir Path root) throws Exception {
    rig = new Rig(root);
    rig.apply(PROJECT);
    rig.serve();
    rig.run("before", "{}");
    rig.reopen();

    // After CREATE TABLE, within and after the first INSERT's commit, and through the publication.
    List<Checkpoint> points =
        List.of(
            ScriptStep.STATEMENT_RAN,
            Step.COMMITTED,
            PublicationStep.FILES_STAGED,
            PublicationStep.FILES_DECIDED,
            PublicationStep.OLD_FILE_REMOVED,
            PublicationStep.NEW_FILE_SHOWN,
            PublicationStep.FILES_SHOWN);
    for (Checkpoint point : points) {
      assertThat(
              rig.firn
                  .fork(
                      getClass(),
                      List.of(point.name(), Boolean.toString(point.equals(points.get(0)))))
                  .waitFor())
          .as(point.name())
          .isEqualTo(HALTED);
      if (point == PublicationStep.FILES_STAGED) {
        assertThat(rig.firn.filesIn("lake/out"))
            .hasSize(3)
            .noneMatch(file -> file.endsWith("firn-00000.parquet"));
      }
    }
    rig.serve();

    Flows.Detail run = rig.ended("job", 1).get(0);
    assertThat(run.run().status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(requireNonNull(run.output()).get("rows").asInt()).isEqualTo(3);
    assertThat(rig.firn.rows("SELECT n FROM db.t")).containsExactly("1", "1");
    assertThat(rig.firn.filesIn("lake"))
        .map(file -> file.replaceFirst("[0-9a-f]{32}", "TOKEN"))
        .containsExactly(
            "out/k=a/firn-00000.parquet",
            "out/k=b/firn-00000.parquet",
            "out/k=c/firn-TOKEN-00000.parquet",
            "out/k=d/firn-00000.parquet");
    assertThat(requireNonNull(rig.run("read", "{}").output()).at("/properties/found").asText())
        .isEqualTo("a2 b2 c0 d2");
  }
}
