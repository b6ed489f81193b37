package io.firn.workflow.rule;

import com.google.common.collect.ImmutableMap;
import io.firn.core.Choice;
import io.firn.core.event.Event;
import io.firn.core.event.Events;
import io.firn.core.project.RuleDefinition;
import io.firn.core.state.Statements;
import io.firn.workflow.run.RunStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The matches of rules and events. Each is stored with what makes it new, and waits here until its
 * target is started in one transaction with its removal. So an event starts a rule's target once.
 */
public final class Firings {
  /**
   * What became of a match.
   *
   * @param note why it started no run
   */
  public record Firing(
      String rule, String event, boolean pending, @Nullable Long run, @Nullable String note) {}

  /** The ids of some firings, both ends included. */
  public record Range(long first, long last) {
    public long size() {
      return last - first + 1;
    }
  }

  private Firings() {}

  /** Stores a match with an event from the log. */
  static void add(Statements sql, Trigger rule, Events.Stored event, int depth, Instant now) {
    insert(sql, rule, event.id(), event.body(), null, depth, dueAt(rule, now), now);
  }

  /**
   * Stores a match with an event that the rule made for itself.
   *
   * @param atOnce whether it is not to wait for a batch to fill
   */
  public static void add(
      Statements sql,
      Trigger rule,
      Event event,
      @Nullable String file,
      boolean atOnce,
      Instant now) {
    String body = event.toJson().toString();
    Events.keep(sql, event.id(), body, now);
    insert(sql, rule, event.id(), body, file, 0, atOnce ? now : dueAt(rule, now), now);
  }

  /** Stores a match with a schedule's event, unless a backfill or the clock has done so. */
  public static void addOnce(
      Statements sql, Trigger rule, Event event, boolean atOnce, Instant now) {
    if (ofEvent(sql, event.id()).isEmpty()) {
      add(sql, rule, event, null, atOnce, now);
    }
  }

  /** The latest run of some firings that has not ended. */
  public static Optional<Long> lastOpenRun(Statements sql, Range range) {
    return sql.first(
        "SELECT run FROM firings JOIN runs ON runs.id = run WHERE firings.id BETWEEN ? AND ? AND"
            + " ended_at IS NULL ORDER BY firings.id DESC LIMIT 1",
        row -> row.getLong(1),
        range.first,
        range.last);
  }

  /** Runs work that adds firings, and gives their ids. */
  public static Range during(Statements sql, Runnable work) {
    LongSupplier last =
        () ->
            sql.first("SELECT coalesce(max(id), 0) FROM firings", row -> row.getLong(1))
                .orElseThrow();
    long before = last.getAsLong();
    work.run();
    return new Range(before + 1, last.getAsLong());
  }

  public static List<Firing> ofEvent(Statements sql, String id) {
    return select(sql, "event = ?", id);
  }

  public static List<Firing> ofFile(Statements sql, String file) {
    return select(sql, "file = ?", file);
  }

  /** How many of a rule's wait. */
  public static long pending(Statements sql, String rule) {
    return sql.first(
            "SELECT count(*) FROM firings WHERE rule = ? AND pending IS NOT NULL",
            row -> row.getLong(1),
            rule)
        .orElseThrow();
  }

  /**
   * How many of some firings stand at each status. One that waits is queued, and one that went to a
   * topic has succeeded.
   */
  public static Map<RunStatus, Long> tally(Statements sql, Range range) {
    return ImmutableMap.copyOf(
        sql.list(
            "SELECT CASE WHEN pending IS NOT NULL THEN 'queued' ELSE coalesce(status, 'succeeded')"
                + " END, count(*) FROM firings LEFT JOIN runs ON runs.id = run WHERE firings.id"
                + " BETWEEN ? AND ? GROUP BY 1",
            row -> Map.entry(Choice.parse(RunStatus.class, row.getString(1)), row.getLong(2)),
            range.first,
            range.last));
  }

  private static Instant dueAt(Trigger rule, Instant now) {
    RuleDefinition.Batching batch = rule.definition().batch();
    return batch == null ? now : now.plus(batch.window().duration());
  }

  private static void insert(
      Statements sql,
      Trigger rule,
      String event,
      String body,
      @Nullable String file,
      int depth,
      Instant due,
      Instant now) {
    sql.run(
        // A range of firings has no gaps, which a sequence would leave.
        "INSERT INTO firings (id, rule, event, file, at_millis, depth, pending, due_at) VALUES"
            + " ((SELECT coalesce(max(id), 0) + 1 FROM firings), ?, ?, ?, ?, ?, ?, ?)",
        rule.name(),
        event,
        file,
        now.toEpochMilli(),
        depth,
        body,
        due.toEpochMilli());
  }

  private static List<Firing> select(Statements sql, String condition, String value) {
    return sql.list(
        "SELECT rule, event, pending IS NOT NULL, run, note FROM firings WHERE "
            + condition
            + " ORDER BY id",
        row ->
            new Firing(
                row.getString(1),
                row.getString(2),
                row.getBoolean(3),
                Statements.longOrNull(row, "run"),
                row.getString(5)),
        value);
  }
}
