package io.firn.workflow.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Choice;
import io.firn.core.Json;
import io.firn.core.access.Authority;
import io.firn.core.error.Place;
import io.firn.core.project.Kind;
import io.firn.core.settings.Binder;
import io.firn.core.state.Statements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The table of runs. Any process may queue a run, queue it again or ask that it stop; the one that
 * drives the kernel does the rest.
 */
public final class Runs {
  private static final String COLUMNS =
      "id, kind, target, name, rule, file, parent, parent_call, depth, status, started_at,"
          + " ended_at, failure, waiting, retries, retried_at, admitted_at, task_key,"
          + " scheduled_time";

  /**
   * Which runs to list, the newest first.
   *
   * @param statuses empty for all
   * @param withParts whether to list those that another run waits for
   * @param before an id that all are below
   */
  public record Filter(
      @Nullable String target,
      Set<RunStatus> statuses,
      long sinceMillis,
      boolean withParts,
      long before,
      int limit) {}

  /** All that the kernel needs to take a run up. */
  record Stored(
      Run run,
      String blueprint,
      Authority authority,
      Payload input,
      Retry retry,
      long deadline,
      History history) {}

  private Runs() {}

  /** Queues a new run. No other run of the target may have its name. */
  public static Run enqueue(
      Statements sql,
      Blueprint blueprint,
      String name,
      Payload input,
      Run.Origin origin,
      Instant now) {
    keep(sql, blueprint);
    long id =
        sql.first(
                "INSERT INTO runs (kind, target, name, blueprint, rule, file, parent, parent_call, "
                    + " task_key, scheduled_time, depth, started_at, status) VALUES (?, ?, ?, ?, ?,"
                    + " ?, ?, ?, ?, ?, ?, ?, 'queued') RETURNING id",
                row -> row.getLong(1),
                blueprint.kind().word(),
                blueprint.target(),
                name,
                blueprint.hash(),
                origin.rule(),
                origin.file(),
                origin.parent(),
                origin.parentCall(),
                origin.key(),
                origin.scheduledTime(),
                origin.depth(),
                now.toEpochMilli())
            .orElseThrow();
    sql.run("INSERT INTO run_data (run, input) VALUES (?, ?)", id, input.text());
    return new Run(
        id,
        blueprint.kind(),
        blueprint.target(),
        name,
        origin,
        RunStatus.QUEUED,
        now.toEpochMilli(),
        null,
        null,
        null,
        null,
        0,
        null);
  }

  /**
   * Queues a run that has ended, to go on.
   *
   * @param instead a definition to take in place of its own, whose positions are the same
   */
  public static void requeue(
      Statements sql, long id, Retry retry, @Nullable Blueprint instead, Instant now) {
    if (instead != null) {
      keep(sql, instead);
    }
    sql.run(
        "UPDATE runs SET status = 'queued', ended_at = NULL, failure = NULL, retries = retries + 1,"
            + " retried_at = ?, rewinds = ?, retry_from = ?, blueprint = coalesce(?, blueprint)"
            + " WHERE id = ? AND ended_at IS NOT NULL",
        now.toEpochMilli(),
        retry.rewinds(),
        Json.write(retry.from()),
        instead == null ? null : instead.hash(),
        id);
    sql.run("UPDATE run_data SET output = NULL WHERE run = ?", id);
  }

  public static void requestStop(Statements sql, long id, Failure reason) {
    sql.run(
        "UPDATE runs SET stop_request = ? WHERE id = ? AND ended_at IS NULL",
        Json.write(reason),
        id);
  }

  public static Optional<Run> find(Statements sql, long id) {
    return select(sql, "id = ?", id).stream().findFirst();
  }

  public static Optional<Run> find(Statements sql, String target, String name) {
    return select(sql, "target = ? AND name = ?", target, name).stream().findFirst();
  }

  public static FullRun withData(Statements sql, Run run) {
    return sql.first(
            "SELECT input, output FROM run_data WHERE run = ?",
            row ->
                new FullRun(
                    run,
                    Payload.stored(row.getString(1)),
                    row.getString(2) == null ? null : Payload.stored(row.getString(2))),
            run.id())
        .orElseThrow();
  }

  /** The definition that a run keeps. */
  public static <T> T definitionOf(Statements sql, long id, Class<T> type) {
    return Binder.bind(Json.read(blueprintOf(sql, id), JsonNode.class), type, Place::of);
  }

  public static String blueprintOf(Statements sql, long id) {
    return sql.first(
            "SELECT body FROM blueprints JOIN runs ON hash = blueprint WHERE id = ?",
            row -> row.getString(1),
            id)
        .orElseThrow();
  }

  public static List<Run> childrenOf(Statements sql, long id, int limit) {
    return select(sql, "parent = ? ORDER BY id LIMIT ?", id, limit);
  }

  public static List<Run> list(Statements sql, Filter filter) {
    String statuses =
        Arrays.stream(RunStatus.values())
            .filter(filter.statuses::contains)
            .map(status -> "'" + status.word() + "'")
            .collect(joining(", "));
    return select(
        sql,
        (statuses.isEmpty() ? "" : "status IN (" + statuses + ") AND ")
            + "id < ? AND coalesce(ended_at >= ?, TRUE) AND (? OR parent_call IS NULL) AND "
            + (filter.target == null ? "CAST(? AS TEXT) IS NULL" : "target = ?")
            + " ORDER BY id DESC LIMIT ?",
        filter.before,
        filter.sinceMillis,
        filter.withParts,
        filter.target,
        filter.limit);
  }

  public static long count(Statements sql, RunStatus status) {
    return sql.first(
            "SELECT count(*) FROM runs WHERE status = ?", row -> row.getLong(1), status.word())
        .orElseThrow();
  }

  /** Whether a job or a workflow has a run that has not ended. */
  public static boolean hasOpen(Statements sql, String target) {
    return sql.first(
            "SELECT 1 FROM runs WHERE status IN ('queued', 'running') AND target = ? LIMIT 1",
            row -> true,
            target)
        .isPresent();
  }

  static Optional<Stored> load(Statements sql, long id) {
    return sql.first(
        "SELECT "
            + COLUMNS
            + ", blueprint, input, rewinds, deadline, history_length, history_bytes, retry_from,"
            + " authority FROM runs JOIN blueprints ON hash = blueprint JOIN run_data ON run = id"
            + " WHERE id = ? AND ended_at IS NULL",
        row ->
            new Stored(
                run(row),
                row.getString(20),
                Json.read(row.getString("authority"), Authority.class),
                Payload.stored(row.getString(21)),
                new Retry(
                    row.getBoolean(22),
                    Set.of(Json.read(row.getString("retry_from"), String[].class))),
                row.getLong(23),
                new History(id, row.getLong(24), row.getLong(25))),
        id);
  }

  static void save(
      Statements sql,
      Run run,
      History history,
      @Nullable String waiting,
      long deadline,
      long wakeAt,
      boolean busy) {
    sql.run(
        "UPDATE runs SET waiting = ?, deadline = ?, wake_at = ?, busy = ?, history_length = ?,"
            + " history_bytes = ? WHERE id = ?",
        waiting,
        deadline,
        wakeAt == Wait.NEVER ? null : wakeAt,
        busy,
        history.length(),
        history.bytes(),
        run.id());
  }

  /** Tells the process that drives the runs that what it remembers of one is out of date. */
  static void markChangedElsewhere(Statements sql, long id) {
    sql.run("UPDATE runs SET changed_elsewhere = TRUE WHERE id = ?", id);
  }

  static List<Long> takeChangedElsewhere(Statements sql) {
    List<Long> ids = sql.list("SELECT id FROM runs WHERE changed_elsewhere", row -> row.getLong(1));
    if (!ids.isEmpty()) {
      sql.run("UPDATE runs SET changed_elsewhere = FALSE WHERE changed_elsewhere");
    }
    return ids;
  }

  static void markRunning(Statements sql, long id, Instant now) {
    sql.run(
        "UPDATE runs SET status = 'running', admitted_at = ? WHERE id = ?", now.toEpochMilli(), id);
  }

  static void markEnded(Statements sql, FullRun ended) {
    Run run = ended.run();
    sql.run(
        "UPDATE runs SET status = ?, ended_at = ?, failure = ?, stop_request = NULL, wake_at = NULL"
            + " WHERE id = ?",
        run.status().word(),
        run.endedAtMillis(),
        run.failure() == null ? null : Json.write(run.failure()),
        run.id());
    if (ended.output() != null) {
      sql.run("UPDATE run_data SET output = ? WHERE run = ?", ended.output().text(), run.id());
    }
  }

  private static void keep(Statements sql, Blueprint blueprint) {
    if (sql.first("SELECT 1 FROM blueprints WHERE hash = ?", row -> true, blueprint.hash())
        .isEmpty()) {
      sql.run(
          "INSERT INTO blueprints (hash, body, authority) VALUES (?, ?, ?)",
          blueprint.hash(),
          blueprint.body(),
          Json.write(blueprint.authority()));
    }
  }

  private static List<Run> select(Statements sql, String condition, @Nullable Object... values) {
    return sql.list("SELECT " + COLUMNS + " FROM runs WHERE " + condition, Runs::run, values);
  }

  private static Run run(ResultSet row) throws SQLException {
    String failure = row.getString("failure");
    return new Run(
        row.getLong("id"),
        Choice.parse(Kind.class, row.getString("kind")),
        row.getString("target"),
        row.getString("name"),
        new Run.Origin(
            row.getString("rule"),
            row.getString("file"),
            Statements.longOrNull(row, "parent"),
            Statements.longOrNull(row, "parent_call"),
            row.getString("task_key"),
            row.getString("scheduled_time"),
            row.getInt("depth")),
        Choice.parse(RunStatus.class, row.getString("status")),
        row.getLong("started_at"),
        Statements.longOrNull(row, "admitted_at"),
        Statements.longOrNull(row, "ended_at"),
        failure == null ? null : Json.read(failure, Failure.class),
        row.getString("waiting"),
        row.getInt("retries"),
        Statements.longOrNull(row, "retried_at"));
  }
}
