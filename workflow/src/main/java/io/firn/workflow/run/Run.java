package io.firn.workflow.run;

import io.firn.core.project.Kind;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job or a workflow.
 *
 * @param name unique among the runs of its target
 * @param waiting what a running one waits for
 */
public record Run(
    long id,
    Kind kind,
    String target,
    String name,
    Origin origin,
    RunStatus status,
    long startedAtMillis,
    @Nullable Long endedAtMillis,
    @Nullable Failure failure,
    @Nullable String waiting,
    int retries,
    @Nullable Long retriedAtMillis) {
  /** So many quick runs in a row, each started by the one before, are taken for a loop. */
  public static final int MAX_DEPTH = 100;

  private static final long QUICK_MILLIS = 5_000;

  /**
   * How a run came about.
   *
   * @param file the one file whose arrival started it
   * @param parentCall the call of the parent that waits for it
   * @param depth how many quick runs in a row led to it
   */
  public record Origin(
      @Nullable String rule,
      @Nullable String file,
      @Nullable Long parent,
      @Nullable Long parentCall,
      int depth) {
    public static final Origin USER = new Origin(null, null, null, null, 0);
  }

  /** The depth of what this run sets off now. A chain that takes its time may go on for ever. */
  public int nextDepth(Instant now) {
    return now.toEpochMilli() - startedAtMillis < QUICK_MILLIS ? origin.depth + 1 : 0;
  }

  public Run waitingFor(String reason) {
    return new Run(
        id,
        kind,
        target,
        name,
        origin,
        status,
        startedAtMillis,
        endedAtMillis,
        failure,
        reason,
        retries,
        retriedAtMillis);
  }

  Run with(RunStatus next, @Nullable Long ended, @Nullable Failure cause) {
    return new Run(
        id,
        kind,
        target,
        name,
        origin,
        next,
        startedAtMillis,
        ended,
        cause,
        null,
        retries,
        retriedAtMillis);
  }
}
