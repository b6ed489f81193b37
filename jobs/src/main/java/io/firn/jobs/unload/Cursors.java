package io.firn.jobs.unload;

import static java.util.Objects.requireNonNullElse;

import io.firn.core.Choice;
import io.firn.core.Json;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.RunProperties;
import io.firn.core.project.UnloadJob;
import io.firn.core.state.Lock;
import io.firn.core.state.Locks;
import io.firn.core.state.Statements;
import io.firn.engine.Cancellation;
import io.firn.ingest.ledger.Deed;
import io.firn.ingest.output.Outputs;
import io.firn.jobs.live.Live;
import io.firn.lake.LakeTable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the cursors of unload jobs, and lets users see and reset them. */
public record Cursors(Outputs outputs, Supplier<Live> live) {
  /** What a user can do with a cursor. */
  public enum Action implements Choice {
    SHOW,
    /** The next run reads all rows. */
    RESET,
    /** The next run goes on from it, although the job has changed. */
    KEEP
  }

  /**
   * A cursor as users see it.
   *
   * @param position null until a run has read a value
   * @param rowsAtPosition how many delivered rows have that value
   * @param run the one that stored it, or null if the next run reads all rows
   */
  public record Standing(
      String job,
      String column,
      @Nullable String position,
      long rowsAtPosition,
      long rowsWithNull,
      @Nullable Long run) {
    public String sentence() {
      return "the cursor on "
          + column
          + (run == null
              ? " is at the start: the next run reads all rows"
              : (position == null
                      ? " has no position yet"
                      : " is at "
                          + Words.quote(position)
                          + ", with "
                          + Words.count(rowsAtPosition, "row")
                          + " there")
                  + (rowsWithNull == 0
                      ? ""
                      : " and " + Words.count(rowsWithNull, "row") + " without a value"));
    }
  }

  public Standing perform(String job, Action action) {
    Map<String, JobDefinition> jobs = live.get().jobs;
    UnloadJob unload =
        Optional.ofNullable(jobs.get(job))
            .orElseThrow(() -> Live.missing("job", job, jobs.keySet()))
            .unload();
    if (unload == null || unload.cursor() == null) {
      throw new FirnException(
          Code.BAD_CALL,
          Place.of("job " + job),
          "it has no cursor",
          "name an unload job that has 'cursor'");
    }
    if (action != Action.SHOW) {
      try (Lock unused =
          outputs.state().locks().tryTake(lock(job)).orElseThrow(() -> running(job))) {
        Optional<Cursor> cursor = find(job);
        outputs
            .state()
            .write(
                sql -> {
                  if (action == Action.RESET) {
                    forget(sql, job);
                  } else {
                    cursor.ifPresent(found -> Deed.keep(sql, memo(job, found.kept())));
                  }
                });
      }
    }
    String column = unload.cursor();
    return find(job)
        .map(cursor -> standing(job, cursor))
        .orElse(new Standing(job, column, null, 0, 0, null));
  }

  /** A job that is defined again starts anew. */
  public static void forget(Statements sql, String job) {
    Deed.forgetMemo(sql, name(job));
    Deed.forgetMemo(sql, tableOf(job));
  }

  static Standing standing(String job, Cursor cursor) {
    return new Standing(
        job,
        cursor.column(),
        cursor.position() == null ? null : cursor.position().text(),
        cursor.atPosition().total(),
        cursor.atNull().total(),
        cursor.run());
  }

  /** What a run holds from reading its cursor until it has stored the next. */
  Lock hold(String job, Cancellation cancellation) {
    return cancellation.take(outputs.state().locks(), lock(job));
  }

  private static String lock(String job) {
    return Locks.on("cursor", job);
  }

  /** A job's cursor. Throws {@link BadText} if it was stored for another column or purpose. */
  Optional<Cursor> find(String job, String column, Map<String, String> purpose) {
    Optional<Cursor> found = find(job);
    found.ifPresent(
        cursor -> {
          if (!cursor.column().equalsIgnoreCase(column)) {
            throw new BadText(
                "the stored cursor is on "
                    + Words.quote(cursor.column())
                    + ", and says nothing of "
                    + Words.quote(column),
                "change 'cursor' back, or " + reset(job));
          }
          cursor
              .purpose()
              .forEach(
                  (what, then) -> {
                    if (!then.equals(purpose.get(what))) {
                      throw outdated(job, what + " has changed");
                    }
                  });
        });
    return found;
  }

  private Optional<Cursor> find(String job) {
    return outputs.memo(name(job)).map(text -> Json.read(text, Cursor.class));
  }

  /** What decides which rows lie behind a cursor, and where they have gone. */
  static Map<String, String> purpose(UnloadJob job, RunProperties properties) {
    Map<String, String> purpose = new LinkedHashMap<>();
    purpose.put("the connection", job.from());
    purpose.put("the query", String.join(" ", job.sql().tokens()));
    purpose.put(
        "the destination",
        String.valueOf(requireNonNullElse(job.destination().into(), job.destination().to())));
    for (String name : RunProperties.namesIn(job.sql().text())) {
      if (!name.equalsIgnoreCase(RunProperties.SCHEDULED_TIME)
          && !name.equalsIgnoreCase(RunProperties.SCHEDULED_DATE)) {
        purpose.put("the property " + name, properties.get(name).toString());
      }
    }

    return purpose;
  }

  static Map<String, String> memo(String job, Cursor cursor) {
    return Map.of(name(job), Json.write(cursor));
  }

  /** The memo of the table that takes a job's rows, which may be yet to be made. */
  static Map<String, String> memo(String job, Optional<LakeTable> table) {
    return Map.of(tableOf(job), table.map(LakeTable::id).orElse(Deed.NEW_TABLE));
  }

  /** Throws {@link BadText} unless the rows behind a job's cursor went into this very table. */
  void requireSame(String job, Optional<LakeTable> table) {
    if (table.isEmpty() || !outputs.memo(tableOf(job)).equals(table.map(LakeTable::id))) {
      throw outdated(job, "the table has been dropped or renamed");
    }
  }

  static BadText outdated(String job, String change) {
    return new BadText(
        change + " since the cursor was stored, so going on could miss or double rows",
        "go on from it anyway with 'firn cursor "
            + Words.shellWord(job)
            + " --keep', or "
            + reset(job));
  }

  static String reset(String job) {
    return "read all rows again with 'firn cursor " + Words.shellWord(job) + " --reset'";
  }

  private static String name(String job) {
    return "cursor " + job;
  }

  private static String tableOf(String job) {
    return "table of cursor " + job;
  }

  private static FirnException running(String job) {
    return new FirnException(
        Code.CONFLICT,
        Place.of("job " + job),
        "a run is moving its cursor",
        "wait for the run to end, or stop it");
  }
}
