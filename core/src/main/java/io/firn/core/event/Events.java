package io.firn.core.event;

import io.firn.core.state.Statements;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The log of events. An event is stored in the transaction that makes it true, and rules read it
 * from here.
 */
public final class Events {
  /**
   * An event in the log.
   *
   * @param depth how many runs in a row led to it, each started by the one before
   */
  public record Stored(long number, String id, int depth, boolean addressed, String body) {}

  private Events() {}

  /** Adds an event for all rules to see. */
  public static void put(Statements sql, Event event, int depth, Instant now) {
    insert(sql, event.id(), event.toJson().toString(), depth, false, now);
  }

  /** Keeps an event that a rule made for itself, only so that it can be shown. */
  public static void keep(Statements sql, String id, String body, Instant now) {
    insert(sql, id, body, 0, true, now);
  }

  public static Optional<Stored> next(Statements sql, long after) {
    return select(sql, "number > ? ORDER BY number LIMIT 1", after).stream().findFirst();
  }

  /** The number of the latest, or 0. */
  public static long last(Statements sql) {
    return sql.first("SELECT coalesce(max(number), 0) FROM events", row -> row.getLong(1))
        .orElseThrow();
  }

  public static List<Stored> latest(Statements sql, int limit) {
    return select(sql, "TRUE ORDER BY number DESC LIMIT ?", limit);
  }

  public static Optional<Stored> find(Statements sql, String id) {
    return select(sql, "id = ? ORDER BY number DESC LIMIT 1", id).stream().findFirst();
  }

  private static void insert(
      Statements sql, String id, String body, int depth, boolean addressed, Instant now) {
    sql.run(
        "INSERT INTO events (id, at_millis, depth, addressed, body) VALUES (?, ?, ?, ?, ?)",
        id,
        now.toEpochMilli(),
        depth,
        addressed,
        body);
  }

  private static List<Stored> select(Statements sql, String condition, Object... values) {
    return sql.list(
        "SELECT number, id, depth, addressed, body FROM events WHERE " + condition,
        row ->
            new Stored(
                row.getLong(1),
                row.getString(2),
                row.getInt(3),
                row.getBoolean(4),
                row.getString(5)),
        values);
  }
}
