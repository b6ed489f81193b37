package io.firn.ingest.watch;

import io.firn.core.TableName;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.ingest.files.Stamp;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Remembers the version of each file that a rule has dealt with, so that it is not hashed again
 * after a restart.
 */
public record Arrivals(StateDatabase state) {
  /** Each file's stamp, as text. */
  public Map<Path, String> seenBy(String rule) {
    Map<Path, String> seen = new HashMap<>();
    state
        .read(
            sql ->
                sql.list(
                    "SELECT source, stamp FROM arrivals WHERE rule = ?",
                    row -> Map.entry(Path.of(row.getString(1)), row.getString(2)),
                    rule))
        .forEach(entry -> seen.put(entry.getKey(), entry.getValue()));
    return seen;
  }

  /** The files that were there before a rule, and have not been loaded into its table since. */
  public List<Path> predating(String rule, TableName table) {
    return state.read(
        sql ->
            sql.list(
                "SELECT source FROM arrivals a WHERE rule = ? AND predates_rule AND NOT EXISTS"
                    + " (SELECT 1 FROM loads l WHERE l.source = a.source AND l.table_name = ?)"
                    + " ORDER BY source",
                row -> Path.of(row.getString(1)),
                rule,
                table.toString()));
  }

  public static void remember(
      Statements sql, String rule, Map<Path, Stamp> files, boolean predateRule) {
    files.forEach(
        (file, stamp) ->
            sql.run(
                "INSERT INTO arrivals (rule, source, stamp, predates_rule) VALUES (?, ?, ?, ?) ON"
                    + " CONFLICT (rule, source) DO UPDATE SET stamp = excluded.stamp, predates_rule"
                    + " = excluded.predates_rule",
                rule,
                file.toString(),
                stamp.text(),
                predateRule));
  }

  public static void forget(Statements sql, String rule) {
    sql.run("DELETE FROM arrivals WHERE rule = ?", rule);
  }

  /** Makes the rules offer a table's held and failed files again. */
  public static void retry(Statements sql, TableName table) {
    sql.run(
        "DELETE FROM arrivals WHERE NOT predates_rule AND (rule, source) IN (SELECT rule, source"
            + " FROM loads WHERE unresolved AND table_name = ?)",
        table.toString());
  }
}
