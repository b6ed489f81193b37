package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import io.firn.core.settings.JsonText;
import io.firn.workflow.run.HistoryEntry;
import io.firn.workflow.run.RunStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandJobTest {
  /** It leaves a child whose parent has gone, and waits for ever unless it has run before. */
  private static final String LINGERS =
      "[sh, -c, 'test -e pids && echo again > done && exit; (sleep 600 & echo $! > new); echo $$ >>"
          + " new; mv new pids; sleep 600']";

  @AutoClose Rig rig;

  /** Serves a folder until it is killed. */
  public static void main(String[] arguments) {
    new TestFirn(Path.of(arguments[0]), Seams.real()).firn.serve();
    System.exit(new CompletableFuture<Integer>().completeOnTimeout(1, 1, TimeUnit.MINUTES).join());
  }

  @BeforeEach
  void open(@TempDir Path root) {
    rig = new Rig(root);
  }

  @Test
  void itGetsOnlyWhatItWasGivenAndSecretsStayOutOfItsLog() {
    rig.variables.put("TOKEN", "hunter2");
    rig.variables.put("OTHER", "private");

    Flows.Detail run =
        run(
            "{run: [env], env: {KEY: 'k-${env:TOKEN}', DAY: '${run:day}'}}",
            "{\"day\": \"${env:OTHER} `id` 月\"}");

    assertThat(log(run)).containsExactlyInAnyOrder("KEY=k-***", "DAY=${env:OTHER} `id` 月");
  }

  @Test
  void aPropertyIsWhatWasPrintedUnlessThatIsASecret() {
    rig.variables.put("SHARD", "1");
    rig.variables.put("TOKEN", "hunter2");
    String job =
        "{run: [sh, -c, 'echo id=%s'], env: {S: '${env:SHARD}', T: '${env:TOKEN}'}, sets: [id]}";

    assertThat(run(job.formatted("2017"), "{}").output().at("/properties/id").asText())
        .isEqualTo("2017");
    assertThat(run(job.formatted("a$T"), "{}").run().failure().cause())
        .contains("never stored")
        .doesNotContain("hunter2");
  }

  @Test
  void anArgumentThatNoProgramCouldTakeIsNamed() {
    assertThat(
            run("{run: [echo, '${run:a}']}", "{\"a\": \"" + "x".repeat(140_000) + "\"}")
                .run()
                .failure()
                .cause())
        .contains("${run:a}", "130,000 bytes");
  }

  @Test
  void eachArgumentStaysOne() {
    Flows.Detail run =
        run(
            "{run: [printf, '[%s]\\n', '${run:a}', '--b=${run:b}', '', '*']}",
            "{\"a\": \"x y; z\", \"b\": 1.50}");

    assertThat(log(run)).containsExactly("[x y; z]", "[--b=1.50]", "[]", "[*]");
    assertThatThrownBy(() -> rig.apply("jobs: {j: {command: {run: [sh, -c, 'echo ${run:a}']}}}"))
        .hasMessageContaining("could be read as code");
  }

  @Test
  void aFloodOfOutputKeepsItsStartAndItsEnd() {
    Flows.Detail run =
        run(
            "{run: [sh, -c, 'head -c 3000000 /dev/zero | tr \"\\0\" x | fold -w 3000; echo; echo"
                + " n=7'], sets: [n]}",
            "{}");

    assertThat(run.output().at("/properties/n").asText()).isEqualTo("7");
    assertThat(log(run))
        .hasSizeBetween(300, 400)
        .endsWith("n=7")
        .anyMatch(line -> line.contains("lines left out"));
  }

  @Test
  void failuresNameTheirCause() {
    rig.drop("plain.sh", "echo hi");
    ImmutableMap.of(
            "{run: [./missing.sh]}", "there is no such program in",
            "{run: 'echo hi'}", "write 'run' as a list",
            "{run: [./plain.sh]}", "chmod +x",
            "{run: ['true'], sets: [n]}", "it did not set n",
            "{run: [printf, 'n=%300000s', x], sets: [n]}", "the line that sets n has more than",
            "{run: ['true'], folder: gone}", "gone is missing",
            "{run: ['true'], env: {A: '${env:UNSET}'}}", "UNSET is not set",
            "{run: [sh, -c, 'kill -9 $$']}", "status 137")
        .forEach(
            (job, cause) -> assertThat(run(job, "{}").run().failure().toString()).contains(cause));
  }

  @Test
  void aTimeoutEndsItsChildren() {
    long id = start("{run: " + LINGERS + ", timeout: 1h}", "{}");
    rig.serve();
    List<ProcessHandle> children = lingering();

    rig.pass(Duration.ofHours(1));

    assertThat(rig.finish(id).run().failure().toString()).contains("States.Timeout", "1h");
    awaitGone(children);
  }

  @Test
  void theNextRunWaitsForAStoppedOneToWindUp() {
    long first =
        start(
            "{run: [sh, -c, 'test -e busy && echo overlap; touch busy; test -e again && exit; trap"
                + " \"sleep 1; rm busy; exit\" TERM; touch again; sleep 600']}",
            "{}");
    rig.serve();
    rig.soon(() -> assertThat(rig.firn.root.resolve("again")).exists());

    rig.flows().stop(first);

    assertThat(log(rig.run("j", "{}"))).isEmpty();
  }

  @Test
  void itDiesWithFirnAndRunsAgain() throws Exception {
    long id = start("{run: " + LINGERS + "}", "{}");
    rig.reopen();
    Process server = rig.firn.fork(getClass(), List.of());
    List<ProcessHandle> children = lingering();

    server.destroyForcibly().waitFor();

    awaitGone(children);
    rig.serve();
    assertThat(rig.finish(id).run().status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(rig.firn.root.resolve("done")).hasContent("again");
  }

  private long start(String job, String input) {
    rig.apply("jobs: {j: {command: " + job + "}}");
    return rig.flows().start(new Flows.Start("j", JsonText.parse(input))).id();
  }

  private Flows.Detail run(String job, String input) {
    long id = start(job, input);
    rig.soon(() -> assertThat(rig.flows().await(id).status().isOver()).isTrue());
    return rig.flows().show(id);
  }

  private List<ProcessHandle> lingering() {
    Path pids = rig.firn.root.resolve("pids");
    rig.soon(() -> assertThat(pids).exists());
    try {
      return Files.readAllLines(pids).stream()
          .map(pid -> ProcessHandle.of(Long.parseLong(pid)).orElseThrow())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One that is dead and has not been reaped has no command. */
  private void awaitGone(List<ProcessHandle> children) {
    rig.soon(
        () -> assertThat(children).hasSize(2).allMatch(child -> child.info().command().isEmpty()));
  }

  private static List<String> log(Flows.Detail run) {
    return run.history().stream()
        .filter(entry -> entry.type().equals(HistoryEntry.LOG))
        .map(entry -> entry.details().get("text").asText())
        .toList();
  }
}
