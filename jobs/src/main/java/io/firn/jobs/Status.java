package io.firn.jobs;

import io.firn.core.TableName;
import io.firn.core.access.Grant;
import io.firn.core.access.Resource;
import io.firn.core.access.Rights;
import io.firn.core.access.Verb;
import io.firn.core.error.Problem;
import io.firn.core.event.Alert;
import io.firn.core.event.Outbox;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.stream.StreamStatus;
import io.firn.ingest.upkeep.TableCost;
import io.firn.workflow.run.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is waiting, held or failed, and why.
 *
 * @param serving whether a server is following the rules
 * @param unresolved held and failed files that are still there
 * @param outbox the recipients for whom messages wait
 */
public record Status(
    boolean serving,
    List<Alert> alerts,
    List<Rule> rules,
    List<StreamStatus> streams,
    List<Table> tables,
    Open runs,
    List<Load> unresolved,
    List<Backlog> backlogs,
    List<Outbox.Queue> outbox) {
  /** Leaves out the messages that could quote data which a caller may not read. */
  public Status shownTo(Rights rights) {
    return new Status(
        serving,
        alerts.stream()
            .map(
                alert ->
                    mayRead(alert.about(), rights)
                        ? alert
                        : new Alert(
                            alert.about(),
                            alert.sinceMillis(),
                            "Its message takes a grant on " + alert.about().subject() + "."))
            .toList(),
        rules,
        streams,
        tables,
        runs,
        unresolved.stream().filter(load -> rights.may(Grant.of(Verb.READ, load.table()))).toList(),
        backlogs,
        outbox);
  }

  private static boolean mayRead(Alert.About about, Rights rights) {
    return switch (about.kind()) {
      case RUN_FAILED ->
          rights.sees(Resource.JOB, about.subject())
              || rights.sees(Resource.WORKFLOW, about.subject());
      case STREAM_REJECTING -> rights.sees(Resource.STREAM, about.subject());
      default -> true;
    };
  }

  /**
   * A rule, with what it has yet to start.
   *
   * @param on what it goes by, in words
   * @param events how many wait for a batch or for the end of a pause
   * @param skipped what its schedule last left out
   */
  public record Rule(
      String name,
      String on,
      String start,
      boolean paused,
      long events,
      @Nullable Long nextAtMillis,
      @Nullable String skipped,
      List<Waiting> waiting,
      @Nullable Problem trouble) {}

  /** A file that has not fired its rule yet. */
  public record Waiting(String file, String reason) {}

  /** A table and the last change of its rows. */
  public record Table(
      TableName name, long rows, @Nullable Long committedAtMillis, TableCost cost) {}

  /**
   * The runs that have not ended, with the latest of them.
   *
   * @param trouble why they cannot go on
   */
  public record Open(long running, long queued, List<Run> latest, @Nullable Problem trouble) {}

  /** The files that were there before a rule, and the command that feeds them to it. */
  public record Backlog(String rule, int files, String example, String command) {}
}
