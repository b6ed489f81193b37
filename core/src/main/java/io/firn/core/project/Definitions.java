package io.firn.core.project;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Choice;
import io.firn.core.Json;
import io.firn.core.error.Place;
import io.firn.core.settings.Binder;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import java.util.List;

/**
 * The applied definitions and their owners. A table has only an owner here; Iceberg holds the rest.
 */
public final class Definitions {
  /** One definition, with its settings as JSON. */
  public record Entry(Kind kind, String name, String owner, JsonNode body) {
    public <T> T as(Class<T> type) {
      return Binder.bind(body, type, at -> Place.of(kind.word() + " " + name + at));
    }
  }

  private final StateDatabase state;

  public Definitions(StateDatabase state) {
    this.state = state;
  }

  public List<Entry> all() {
    return state.read(
        sql ->
            sql.list(
                "SELECT kind, name, owner, body FROM definitions ORDER BY kind, name",
                row ->
                    new Entry(
                        Choice.parse(Kind.class, row.getString(1)),
                        row.getString(2),
                        row.getString(3),
                        Json.read(row.getString(4), JsonNode.class))));
  }

  public static void put(Statements sql, Entry entry) {
    sql.run(
        "INSERT INTO definitions (kind, name, owner, body) VALUES (?, ?, ?, ?) ON CONFLICT (kind,"
            + " name) DO UPDATE SET owner = excluded.owner, body = excluded.body",
        entry.kind.word(),
        entry.name,
        entry.owner,
        entry.body.toString());
  }

  public static void remove(Statements sql, Kind kind, String name) {
    sql.run("DELETE FROM definitions WHERE kind = ? AND name = ?", kind.word(), name);
  }
}
