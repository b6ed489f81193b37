package io.firn.jobs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.firn.core.Progress;
import io.firn.core.event.Alert;
import io.firn.core.settings.JsonText;
import io.firn.core.settings.Moment;
import io.firn.workflow.rule.Firings;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
  private static final String PROJECT =
      """
      stores: {landing: {url: landing}}
      tables: {db.t: {columns: {id: int}}}
      topics: {ops: {email: ops@example.com}}
      jobs: {load: {load: {from: landing/, into: db.t}}}
      workflows:
        echo: {states: {StartAt: A, States: {A: {Type: Succeed}}}}
        put: {states: {StartAt: A, States: {A: {Type: Task, End: true, Resource: 'arn:aws:states:::events:putEvents', Parameters: {Entries: [{Source: shop, DetailType: Sale, Detail.$: $}]}}}}}
      rules:
      """;

  @AutoClose Rig rig;

  @BeforeEach
  void open(@TempDir Path root) {
    rig = new Rig(root);
  }

  @Test
  void anEventStartsEachMatchingRuleOnceAndTheOthersSayWhyNot() {
    apply(
        "big: {pattern: {source: [shop], detail: {total: [{numeric: ['>', 100]}]}}, start: echo}",
        "any: {pattern: '{\"source\": [\"shop\"]}', start: ops}",
        "text: {pattern: {source: [shop], detail: {total: ['150'], code: [{exists: true}]}}, start:"
            + " echo}",
        "files: {files: landing/**, start: load}");
    rig.serve();

    String id = rig.run("put", "{\"total\": 150}").output().at("/Entries/0/EventId").asText();

    assertThat(rig.ended("echo", 1).get(0).input().at("/detail/total").asInt()).isEqualTo(150);
    rig.soon(() -> assertThat(rig.mail()).singleElement().asString().contains(id));
    rig.reopen();
    rig.serve();
    rig.pass(Duration.ofSeconds(1));
    assertThat(explain(id))
        .containsExactly(
            "any true it published the event to its topic",
            "big true it started run 2 of echo: succeeded",
            "files false it goes by files, not by events",
            "text false detail.total is '150', and the pattern wants [\"150\"]; detail.code is"
                + " missing, and the pattern wants [{\"exists\":true}]");
  }

  @Test
  void commitsAndEndedRunsAreEventsEvenWhileNoServerRuns() {
    apply();
    rig.firn.loadText("db.t", "csv", "id\n0\n");
    apply(
        "changed: {table: db.t, start: put, input: {n: 1}}",
        "after: {pattern: {source: [aws.states], detail: {status: [SUCCEEDED], stateMachineArn:"
            + " [{suffix: ':put'}]}}, start: echo}");
    rig.firn.loadText("db.t", "csv", "id\n1\n2\n");
    rig.firn.loadText("db.other", "csv", "id\n1\n");

    rig.serve();

    assertThat(rig.ended("echo", 1).get(0).input().at("/detail/input").asText())
        .isEqualTo("{\"n\":1}");
    assertThat(rig.runs("put")).hasSize(1);
    assertThat(rig.flows().events(100))
        .filteredOn(event -> event.at("/detail/table").asText().equals("db.t"))
        .extracting(event -> event.at("/detail/rows-loaded").asInt())
        .containsExactly(2, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"landing/**", "landing/*.csv"})
  void aFileThatWaitsOutlivesItsRulesName(String files) {
    apply("old: {files: landing/**, start: echo, batch: {size: 2, window: 1000h}}");
    rig.serve();
    rig.drop("landing/a.csv", "id\n1\n");
    rig.until(() -> assertThat(rig.status().rules().get(0).events()).isEqualTo(1));

    apply("next: {files: '" + files + "', start: echo}");

    assertThat(rig.ended("echo", 1).get(0).input().at("/detail/object/key").asText())
        .isEqualTo("a.csv");
  }

  @Test
  void aRenamedRuleLoadsNothingAgain() {
    apply("old: {files: landing/**, start: load}");
    rig.serve();
    rig.drop("landing/a.csv", "id\n1\n");
    rig.ended("load", 1);
    rig.firn.firn.undo(1, Progress.NONE);

    apply("next: {files: landing/**, start: load}");
    rig.drop("landing/b.csv", "id\n2\n");

    rig.until(() -> assertThat(rig.firn.rows("SELECT id FROM db.t")).containsExactly("2"));
    rig.ended("load", 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "next: {schedule: '0 * * * *', start: echo}",
        "old: {schedule: '0 * * * *', start: echo, zone: Asia/Tokyo}"
      })
  void aMissedTimeOutlivesAChangeOfItsRule(String changed) {
    apply("old: {schedule: '0 * * * *', start: echo}");
    rig.now.set(Rig.START.plus(Duration.ofMinutes(90)));

    apply(changed);
    rig.serve();

    rig.ended("echo", 1);
    assertThat(hoursRun()).isEqualTo("01");
  }

  @ParameterizedTest
  @ValueSource(strings = {"part-", "k=1/part-", "k=1/j=2/"})
  void aMarkedFolderOverwritesAsOne(String name) throws IOException {
    applyLoad("mode: overwrite", ", done-marker: _SUCCESS");
    rig.drop("landing/a/unmarked/0.csv", "id,v\n0,0\n");
    List.of(1, 2, 3)
        .forEach(id -> rig.drop("landing/a/" + name + id + ".csv", "id,v\n" + id + ",1\n"));
    rig.drop("landing/a/_SUCCESS", "");
    rig.serve();
    rig.ended("load", 1);
    assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "2", "3");

    rig.drop("landing/a/" + name + "2.csv", "id,v\n22,1\n");
    rig.drop("landing/a/_SUCCESS", "");
    rig.ended("load", 2);
    assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "3", "22");

    Files.delete(rig.firn.root.resolve("landing/a/" + name + "3.csv"));
    rig.drop("landing/a/_SUCCESS", "");
    rig.ended("load", 3);
    assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "22");

    List.of("x", "y").forEach(empty -> rig.drop("landing/b/" + name + empty + ".csv", "id,v\n"));
    List.of(1, 5)
        .forEach(id -> rig.drop("landing/b/" + name + id + ".csv", "id,v\n" + id + ",1\n"));
    rig.drop("landing/b/_SUCCESS", "");
    rig.until(
        () ->
            assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "5"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: overwrite", "mode: upsert, key: id"})
  void aFileThatFailedDoesNotSetBackNewerRows(String mode) {
    applyLoad(mode, "");
    rig.serve();
    rig.drop("landing/1.csv", "id,v,extra\n1,1,x\n");
    rig.ended("load", 1);
    rig.drop("landing/2.csv", "id,v\n1,2\n");
    rig.ended("load", 2);

    applyLoad(mode + ", new-columns: ignore", "");

    assertThat(rig.ended("load", 3).get(2).run().failure().cause()).contains("out of date");
    assertThat(rig.firn.rows("SELECT v FROM db.t")).containsExactly("2");
  }

  @Test
  void anOverwrittenFileThatIsMovedStaysOut() throws IOException {
    applyLoad("mode: overwrite", "");
    rig.serve();
    Path first =
        Files.setLastModifiedTime(rig.firn.write("1.csv", "id,v\n1,1\n"), FileTime.from(Rig.START));
    first = Files.move(first, rig.firn.root.resolve("landing/1.csv"));
    rig.ended("load", 1);
    rig.drop("landing/2.csv", "id,v\n1,2\n");
    rig.ended("load", 2);

    Files.move(first, first.resolveSibling("archived.csv"));

    assertThat(rig.ended("load", 3).get(2).run().failure().cause()).contains("overwritten since");
    assertThat(rig.firn.rows("SELECT v FROM db.t")).containsExactly("2");
  }

  @Test
  void aListingLeavesOutWhatWaitsForItsMarker() {
    rig.drop("landing/old.csv", "id\n1\n");
    apply("r: {files: landing/**, start: echo, done-marker: .done}");
    rig.drop("landing/whole.csv", "id\n2\n");
    rig.drop("landing/whole.csv.done", "");
    rig.drop("landing/half.csv", "id\n3\n");

    rig.serve();
    rig.run("load", "{}");

    assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void aPlanWarnsOfOpenRunsThatNeedWhatGoes() {
    String project =
        "jobs: {%1$s: {command: {run: [sleep, '600']}}}\nworkflows: {g: {graph: {a: {job: %1$s}}}}";
    rig.apply(project.formatted("first"));
    assertThat(rig.apply(project.formatted("second")).plan().warnings()).isEmpty();
    long run = rig.flows().start(new Flows.Start("g", JsonText.parse("{}"))).id();

    assertThat(rig.apply(project.formatted("third")).plan().warnings())
        .singleElement()
        .asString()
        .contains("an open run of g", "job second");
    rig.flows().stop(run);
  }

  @Test
  void aFolderThatHasLostItsMarkerDoesNotOverwrite() throws IOException {
    applyLoad("mode: overwrite", ", done-marker: _SUCCESS");
    rig.drop("landing/a/k=1/1.csv", "id,v\n1,1\n");
    rig.drop("landing/a/k=2/2.csv", "id,v\nx,1\n");
    Path marker = rig.drop("landing/a/_SUCCESS", "");
    rig.serve();
    long run = rig.ended("load", 1).get(0).run().id();

    Files.delete(marker);
    rig.flows().retry(run);

    rig.until(
        () ->
            assertThat(String.valueOf(rig.flows().show(run).run().failure()))
                .contains("the marker has gone"));
    assertThat(rig.firn.rows("SELECT id FROM db.t")).isEmpty();
  }

  @Test
  void anApplyOffersAMarkedFolderAgain() {
    applyLoad("mode: overwrite", ", done-marker: _SUCCESS");
    rig.drop("landing/a/1.csv", "id,v\n1,1\nx,1\n");
    rig.drop("landing/a/_SUCCESS", "");
    rig.serve();
    rig.ended("load", 1);

    applyLoad("mode: overwrite, on-bad-row: reject", ", done-marker: _SUCCESS");

    rig.ended("load", 2);
    assertThat(rig.firn.rows("SELECT id FROM db.t")).containsExactly("1");
  }

  @Test
  void anOverwriteDoesNotLeaveOutWhatWaitsForItsMarker() {
    applyLoad("mode: overwrite", ", done-marker: .done");
    rig.drop("landing/1.csv", "id,v\n1,1\n");
    rig.serve();

    assertThat(rig.run("load", "{}").run().failure().cause()).contains("waits for its marker");
  }

  private void applyLoad(String options, String ofRule) {
    rig.apply(
        """
        stores: {landing: {url: landing}}
        tables: {db.t: {columns: {id: int, v: int}}}
        jobs: {load: {load: {from: landing/, into: db.t, %s}}}
        rules: {r: {files: landing/**, start: load%s}}
        """
            .formatted(options, ofRule));
  }

  @Test
  void aPlanWarnsOfWhatARuleCouldNeverSee() {
    assertThat(
            apply(
                    "a: {table: db.tt, start: echo}",
                    "b: {pattern: {detail: {bucket: {name: [landin]}}}, start: echo}",
                    "c: {table: db.t, start: echo}")
                .plan()
                .warnings())
        .satisfiesExactly(
            first -> assertThat(first).contains("did you mean 'db.t'"),
            second -> assertThat(second).contains("did you mean 'landing'"));
  }

  @Test
  void aRuleThatFeedsItselfIsStoppedWithAnAlert() {
    apply("loop: {pattern: {source: [aws.states]}, start: echo}");
    rig.serve();
    rig.flows().start(new Flows.Start("echo", null));

    rig.soon(
        () ->
            assertThat(rig.status().alerts())
                .singleElement()
                .extracting(Alert::text)
                .asString()
                .contains("a loop"));
    assertThat(rig.runs("echo")).hasSize(Run.MAX_DEPTH + 1);
  }

  @Test
  void aBatchGoesWhenItIsFullOrItsWindowIsOver() {
    apply("some: {files: landing/**, start: load, batch: {size: 3, window: 1h}}");
    rig.serve();
    IntStream.range(0, 4).forEach(id -> rig.drop("landing/" + id + ".csv", "id\n" + id + "\n"));

    assertThat(rig.ended("load", 1).get(0).output().get("files").asInt()).isEqualTo(3);
    rig.until(() -> assertThat(rig.status().rules().get(0).events()).isEqualTo(1));
    rig.reopen();
    rig.serve();
    rig.pass(Duration.ofMinutes(30));
    assertThat(rig.runs("load")).hasSize(1);
    rig.pass(Duration.ofMinutes(30));

    assertThat(rig.ended("load", 2).get(1).input()).hasSize(1);
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t")).containsExactly("4");
  }

  @Test
  void aFileThatGoesFromABatchDoesNotTakeTheOthersWithIt() throws IOException {
    apply("some: {files: landing/**, start: load, batch: {size: 2}}");
    rig.serve();
    Path gone = rig.drop("landing/a.csv", "id\n1\n");
    rig.until(() -> assertThat(rig.status().rules().get(0).events()).isEqualTo(1));
    Files.delete(gone);
    rig.drop("landing/b.csv", "id\n2\n");

    assertThat(rig.ended("load", 1).get(0).run().failure().cause())
        .contains("a.csv: there is no such file");
    assertThat(rig.firn.rows("SELECT id FROM db.t")).containsExactly("2");
  }

  @Test
  void whatAnotherProcessAppliesCountsAtOnce() {
    apply();
    rig.serve();
    rig.run("echo", "{}");

    try (TestFirn other = new TestFirn(rig.firn.root)) {
      other.apply(PROJECT + "  sales: {pattern: {source: [shop]}, start: echo}\n");
    }
    rig.run("put", "{}");

    rig.ended("echo", 2);
  }

  @Test
  void aPausedRuleLosesNothing() {
    apply("files: {files: landing/**, start: load}");
    rig.flows().pause("files", true);
    rig.serve();
    Path file = rig.drop("landing/a.csv", "id\n1\n");

    rig.until(
        () ->
            assertThat(explain(file.toString()))
                .containsExactly("files true it waits, as the rule is paused"));
    assertThat(rig.runs("load")).isEmpty();
    rig.flows().pause("files", false);

    rig.ended("load", 1);
    assertThat(
            rig.firn.rows(
                "SELECT id, rule, run FROM db.t JOIN (SELECT id AS load, rule, run FROM firn.loads)"
                    + " ON _load = load"))
        .containsExactly("1|files|1");
  }

  @ParameterizedTest
  @CsvSource({"latest, 01 04 05", "all, 01 02 03 04 05", "skip, 01 05"})
  void missedTimesFollowThePolicyAndABackfillAddsJustTheRest(String policy, String hours) {
    apply("hourly: {schedule: 'cron(0 * * * ? *)', on-missed: " + policy + ", start: echo}");
    rig.serve();
    rig.pass(Duration.ofMinutes(60));
    rig.reopen();
    rig.now.set(Rig.START.plus(Duration.ofMinutes(270)));
    rig.serve();
    rig.pass(Duration.ZERO);
    assertThat(String.valueOf(rig.status().rules().get(0).skipped()))
        .contains(
            policy.equals("all") ? "null" : "firn backfill hourly --from 2001-01-01T02:00:00Z");
    rig.pass(Duration.ofMinutes(30));

    assertThat(hoursRun()).isEqualTo(hours);
    Firings.Range added =
        rig.flows()
            .backfill(
                "hourly", new Flows.Period(Moment.parse("2001-01-01"), Moment.parse("2001-01-01")));
    rig.soon(
        () -> assertThat(rig.flows().tally(added).counts()).containsOnlyKeys(RunStatus.SUCCEEDED));
    assertThat(Splitter.on(' ').split(hoursRun()))
        .containsExactlyInAnyOrder("00", "01", "02", "03", "04", "05");
  }

  @Test
  void aBackfillAndLiveFilesDoNotOverlap() {
    IntStream.range(0, 3).forEach(id -> rig.firn.write("landing/" + id + ".csv", "old"));
    rig.firn.write("landing/other.txt", "old");
    String rule =
        "csv: {pattern: {detail-type: [Object Created], detail: {object: {key: [{suffix: .csv}]}}},"
            + " start: echo}";
    assertThat(apply(rule).backlogs()).extracting(Status.Backlog::files).containsExactly(3);
    rig.serve();
    rig.drop("landing/0.csv", "changed");
    rig.drop("landing/3.csv", "new");
    assertThat(explain("landing/1.csv")).singleElement().asString().contains("firn backfill csv");

    assertThat(rig.flows().backfill("csv", new Flows.Period(null, null)).size()).isEqualTo(2);
    assertThat(rig.flows().backfill("csv", new Flows.Period(null, null)).size()).isZero();
    rig.ended("echo", 4);
    apply(rule.replace("csv: ", "renamed: "));
    rig.drop("landing/4.csv", "new");

    assertThat(rig.ended("echo", 5))
        .extracting(run -> run.input().at("/detail/object/key").asText())
        .containsExactlyInAnyOrder("0.csv", "1.csv", "2.csv", "3.csv", "4.csv");
    assertThat(rig.status().backlogs()).isEmpty();
  }

  @Test
  void filesThatArriveTogetherShareCommits() {
    apply("files: {files: landing/**, start: load}");
    IntStream.range(0, 300).forEach(id -> rig.drop("landing/" + id + ".csv", "id\n" + id + "\n"));
    rig.serve();

    rig.until(
        () ->
            assertThat(rig.firn.rows("SELECT count(*), count(DISTINCT id) FROM db.t"))
                .containsExactly("300|300"));
    assertThat(rig.firn.rows("SELECT DISTINCT snapshot_id FROM firn.loads")).hasSizeLessThan(30);
  }

  private String hoursRun() {
    return rig.runs("echo").stream()
        .map(run -> rig.flows().show(run.id()).input().get("time").asText().substring(11, 13))
        .collect(joining(" "));
  }

  private List<String> explain(String subject) {
    return rig.flows().explain(subject).rules().stream()
        .map(verdict -> verdict.rule() + " " + verdict.matched() + " " + verdict.reason())
        .toList();
  }

  private Applied apply(String... rules) {
    return rig.apply(
        PROJECT + Arrays.stream(rules).map(rule -> "  " + rule + "\n").collect(joining()));
  }
}
