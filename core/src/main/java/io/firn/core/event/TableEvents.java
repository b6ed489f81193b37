package io.firn.core.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.ExactJson;
import io.firn.core.TableName;
import io.firn.core.state.Statements;
import java.time.Instant;
import java.util.Optional;

/** Tells of commits, and keeps track of when each table last gained rows. */
public final class TableEvents {
  private static final String SOURCE = "firn.tables";

  private TableEvents() {}

  public static void committed(
      Statements sql, TableName table, long snapshot, long files, long rowsAdded, Instant now) {
    // A snapshot's id is a string, since most readers of JSON would round it.
    Events.put(
        sql,
        Event.of(
            SOURCE,
            "Table Committed",
            now,
            table.toString(),
            ExactJson.object()
                .put("table", table.toString())
                .put("snapshot-id", Long.toString(snapshot))
                .put("files-loaded", files)
                .put("rows-loaded", rowsAdded)),
        0,
        now);
    if (rowsAdded > 0) {
      sql.run(
          "INSERT INTO freshness (table_name, at_millis) VALUES (?, ?) ON CONFLICT (table_name) DO"
              + " UPDATE SET at_millis = excluded.at_millis",
          table.toString(),
          now.toEpochMilli());
      Alerts.clear(
          sql,
          Alert.About.of(Alert.Sort.TABLE_LATE, table),
          "Rows have arrived in " + table + " again.",
          now);
    }
  }

  public static Optional<Instant> lastRows(Statements sql, TableName table) {
    return sql.first(
        "SELECT at_millis FROM freshness WHERE table_name = ?",
        row -> Instant.ofEpochMilli(row.getLong(1)),
        table.toString());
  }

  /** The pattern for one table's commits. */
  public static JsonNode patternFor(TableName table) {
    ObjectNode pattern = ExactJson.object();
    pattern.putArray("source").add(SOURCE);
    pattern.putObject("detail").putArray("table").add(table.toString());
    return pattern;
  }
}
