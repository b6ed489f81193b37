package io.firn.core.project;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Choice;
import io.firn.core.Json;
import io.firn.core.error.Place;
import io.firn.core.settings.Binder;
import io.firn.core.state.Statements;
import java.util.List;
import java.util.Optional;

/**
 * The applied definitions and their owners. Of a table, Iceberg holds all but what Firn alone
 * needs.
 */
public final class Definitions {
  /** One definition, with its settings as JSON. */
  public record Entry(Kind kind, String name, String owner, JsonNode body, long createdAtMillis) {
    public <T> T as(Class<T> type) {
      return Binder.bind(body, type, at -> Place.of(kind.word() + " " + name + at));
    }
  }

  private Definitions() {}

  public static List<Entry> all(Statements sql) {
    return select(sql, "TRUE ORDER BY kind, name");
  }

  public static Optional<Entry> find(Statements sql, Kind kind, String name) {
    return select(sql, "kind = ? AND name = ?", kind.word(), name).stream().findFirst();
  }

  /** One that exists keeps its time of creation. */
  public static void put(Statements sql, Entry entry) {
    sql.run(
        "INSERT INTO definitions (kind, name, owner, body, created_at) VALUES (?, ?, ?, ?, ?) ON"
            + " CONFLICT (kind, name) DO UPDATE SET owner = excluded.owner, body = excluded.body",
        entry.kind.word(),
        entry.name,
        entry.owner,
        entry.body.toString(),
        entry.createdAtMillis);
    countChange(sql);
  }

  public static void remove(Statements sql, Kind kind, String name) {
    sql.run("DELETE FROM definitions WHERE kind = ? AND name = ?", kind.word(), name);
    countChange(sql);
  }

  /** Differs whenever any definition does. */
  public static long version(Statements sql) {
    return sql.first("SELECT version FROM definitions_version", row -> row.getLong(1))
        .orElseThrow();
  }

  private static void countChange(Statements sql) {
    sql.run("UPDATE definitions_version SET version = version + 1");
  }

  private static List<Entry> select(Statements sql, String condition, Object... values) {
    return sql.list(
        "SELECT kind, name, owner, body, created_at FROM definitions WHERE " + condition,
        row ->
            new Entry(
                Choice.parse(Kind.class, row.getString(1)),
                row.getString(2),
                row.getString(3),
                Json.read(row.getString(4), JsonNode.class),
                row.getLong(5)),
        values);
  }
}
