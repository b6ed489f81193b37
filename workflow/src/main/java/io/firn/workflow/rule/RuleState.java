package io.firn.workflow.rule;

import com.google.common.collect.ImmutableMap;
import io.firn.core.state.Statements;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a rule beside its definition.
 *
 * @param afterEvent the last event from before the rule
 * @param origin when its schedule was set
 * @param scheduledUntil the times up to this one have been dealt with
 * @param skipped what was last skipped of them
 */
public record RuleState(
    boolean paused,
    long afterEvent,
    Instant origin,
    Instant scheduledUntil,
    @Nullable String skipped) {
  public static Map<String, RuleState> all(Statements sql) {
    return ImmutableMap.copyOf(
        sql.list(
            "SELECT rule, paused, after_event, scheduled_from, scheduled_until, skipped FROM"
                + " rule_states",
            row ->
                Map.entry(
                    row.getString(1),
                    new RuleState(
                        row.getBoolean(2),
                        row.getLong(3),
                        Instant.ofEpochMilli(row.getLong(4)),
                        Instant.ofEpochMilli(row.getLong(5)),
                        row.getString(6)))));
  }

  /** Starts a new rule, or a rule's new schedule, from now. */
  public static void begin(Statements sql, String rule, Instant now) {
    long second = now.truncatedTo(ChronoUnit.SECONDS).toEpochMilli();
    sql.run(
        "INSERT INTO rule_states (rule, after_event, scheduled_from, scheduled_until) SELECT ?,"
            + " coalesce(max(number), 0), ?, ? FROM events WHERE TRUE ON CONFLICT (rule) DO UPDATE"
            + " SET scheduled_from = excluded.scheduled_from, scheduled_until ="
            + " excluded.scheduled_until, skipped = NULL",
        rule,
        second,
        second);
  }

  /** Gives a new rule another's pause, place in time and waiting events. */
  public static void rename(Statements sql, String from, String to) {
    sql.run("UPDATE rule_states SET rule = ? WHERE rule = ?", to, from);
    sql.run("UPDATE firings SET rule = ? WHERE rule = ? AND pending IS NOT NULL", to, from);
  }

  public static void forget(Statements sql, String rule) {
    sql.run("DELETE FROM rule_states WHERE rule = ?", rule);
    sql.run(
        "UPDATE firings SET pending = NULL, note = 'the rule was removed first' WHERE rule = ? AND"
            + " pending IS NOT NULL",
        rule);
  }

  public static void setPaused(Statements sql, String rule, boolean paused) {
    sql.run("UPDATE rule_states SET paused = ? WHERE rule = ?", paused, rule);
  }

  static void advance(Statements sql, String rule, Instant until, @Nullable String skipped) {
    sql.run(
        "UPDATE rule_states SET scheduled_until = ?, skipped = ? WHERE rule = ?",
        until.toEpochMilli(),
        skipped,
        rule);
  }
}
