package io.firn.jobs.task;

import com.google.common.base.Strings;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.core.error.Code;
import io.firn.core.event.Alert;
import io.firn.core.event.Alerts;
import io.firn.core.event.Event;
import io.firn.core.event.Events;
import io.firn.core.project.Kind;
import io.firn.ingest.ledger.Ledger;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.FullRun;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import io.firn.workflow.run.Turn;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;

/** The event and the alert that the end of a run gives rise to. */
final class RunNews {
  private static final int LONGEST_DATA = 256 << 10;
  private static final int LONGEST_CAUSE = 4_000;
  private static final int FAILURES_BEFORE_ALERT = 5;

  /** The ledger has raised an alert for these already. */
  private static final Set<String> HOLDS =
      Set.of(
          Code.FILE_CHANGED.name(),
          Code.FILE_STALE.name(),
          Code.SAME_CONTENT.name(),
          Code.NOT_REVERSIBLE.name());

  private RunNews() {}

  /** A job that a rule started may never end in a failure, which would raise the alert. */
  static void ofTry(Run run, int failures, Turn turn) {
    if (failures == FAILURES_BEFORE_ALERT) {
      Alerts.raise(
          turn.sql(),
          about(run),
          "Run "
              + run.id()
              + " of "
              + run.target()
              + " keeps failing, and keeps trying. See 'firn runs "
              + run.id()
              + "'.",
          turn.now());
    }
  }

  static void ofEnd(FullRun full, Turn turn) {
    Run run = full.run();
    int depth = run.nextDepth(turn.now());
    if (run.kind() != Kind.STREAM) {
      Events.put(
          turn.sql(),
          run.kind() == Kind.JOB
              ? ofJob(run, turn.now())
              : Event.of(
                  "aws.states",
                  "Step Functions Execution Status Change",
                  turn.now(),
                  Arns.ofExecution(run.target(), run.name()),
                  AwsShapes.execution(full, LONGEST_DATA)),
          depth,
          turn.now());
    }
    Failure failure = run.failure();
    // What a workflow waits for is the workflow's to deal with.
    if (run.origin().parentCall() != null || run.status() == RunStatus.STOPPED) {
      return;
    }
    if (failure == null) {
      Stream.of(about(run), Alert.About.of(Alert.Sort.RUN_FAILED, run.target()))
          .distinct()
          .forEach(
              about ->
                  Alerts.clear(
                      turn.sql(),
                      about,
                      "Run " + run.id() + " of " + run.target() + " has succeeded.",
                      turn.now()));
    } else if (run.kind() != Kind.JOB || !HOLDS.contains(String.valueOf(failure.error()))) {
      Alerts.raiseAgain(
          turn.sql(),
          Ledger.firstFailedIn(turn.sql(), run.id())
              .map(file -> new Alert.About(Alert.Sort.RUN_FAILED, run.target(), file))
              .orElse(about(run)),
          "Run "
              + run.id()
              + " of "
              + run.target()
              + (run.status() == RunStatus.FAILED ? " failed" : " timed out")
              + ". See 'firn runs "
              + run.id()
              + "', and go on with 'firn retry "
              + run.id()
              + "'.\n"
              + failure.cutTo(LONGEST_CAUSE),
          depth,
          turn.now());
    }
  }

  /** Another file's success does not mend this one's failure. */
  private static Alert.About about(Run run) {
    return new Alert.About(
        Alert.Sort.RUN_FAILED, run.target(), Strings.nullToEmpty(run.origin().file()));
  }

  private static Event ofJob(Run run, Instant now) {
    Failure failure = run.failure();
    return Event.of(
        "aws.glue",
        "Glue Job State Change",
        now,
        Arns.of("glue", "job/" + run.target()),
        ExactJson.object()
            .put("jobName", run.target())
            .put("severity", failure == null ? "INFO" : "ERROR")
            .put("state", AwsShapes.jobRunState(run))
            .put("jobRunId", AwsShapes.jobRunId(run.name()))
            .put("message", failure == null ? "Job run succeeded" : failure.cause()));
  }
}
