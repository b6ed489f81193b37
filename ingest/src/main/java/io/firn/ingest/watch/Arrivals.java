package io.firn.ingest.watch;

import com.google.common.collect.Iterables;
import io.firn.core.Json;
import io.firn.core.TableName;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.core.store.Storage;
import io.firn.ingest.files.Stamp;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the version of each file that a rule has dealt with, so that it is not hashed again
 * after a restart.
 */
public record Arrivals(StateDatabase state, Storage storage) {
  private static final int FILES_PER_QUERY = 1_000;

  /** How a rule came by a file. */
  public enum Standing {
    /** It was there before the rule. */
    PREDATES,
    /** It was moved in, or has its marker. */
    WHOLE,
    /** It has only been still for a while. */
    STILL
  }

  /** Each file's stamp, as text. */
  public Map<Path, String> seenBy(String rule) {
    return seen("rule = ?", rule);
  }

  /** The same for just these files. */
  public Map<Path, String> seenBy(String rule, Collection<Path> files) {
    Map<Path, String> seen = new HashMap<>();
    for (List<Path> some : Iterables.partition(files, FILES_PER_QUERY)) {
      seen.putAll(
          seen(
              "rule = ? AND source IN (SELECT value FROM json_each(?))",
              rule,
              Json.write(some.stream().map(Path::toString).toList())));
    }
    return seen;
  }

  /** The files from before a rule that its last backfill did not find. */
  public Set<Path> away(String rule) {
    return seen("rule = ? AND predates_rule AND provisional", rule).keySet();
  }

  private Map<Path, String> seen(String condition, Object... values) {
    Map<Path, String> seen = new HashMap<>();
    state
        .read(
            sql ->
                sql.list(
                    "SELECT source, stamp FROM arrivals WHERE " + condition,
                    row -> Map.entry(storage.path(row.getString(1)), row.getString(2)),
                    values))
        .forEach(entry -> seen.put(entry.getKey(), entry.getValue()));
    return seen;
  }

  /**
   * The files that were there before a rule, and have not been loaded into its table since, if it
   * has one.
   */
  public List<Path> predating(String rule, @Nullable TableName table) {
    return state.read(
        sql ->
            sql.list(
                "SELECT source FROM arrivals a WHERE rule = ? AND predates_rule AND NOT provisional"
                    + " AND NOT EXISTS (SELECT 1 FROM loads l WHERE l.source = a.source AND"
                    + " l.table_name = ?) ORDER BY source",
                row -> storage.path(row.getString(1)),
                rule,
                String.valueOf(table)));
  }

  /** Whether a file is one that rules have seen, and not in this version as a whole one. */
  public boolean isProvisional(Path file, Stamp stamp) {
    List<Boolean> whole =
        state.read(
            sql ->
                sql.list(
                    "SELECT stamp = ? AND NOT provisional FROM arrivals WHERE source = ? AND NOT"
                        + " predates_rule",
                    row -> row.getBoolean(1),
                    stamp.text(),
                    file.toString()));
    return !whole.isEmpty() && !whole.contains(true);
  }

  public static void remember(
      Statements sql, String rule, Path file, Stamp stamp, Standing standing) {
    sql.run(
        "INSERT INTO arrivals (rule, source, stamp, predates_rule, provisional) VALUES (?, ?, ?, ?,"
            + " ?) ON CONFLICT (rule, source) DO UPDATE SET stamp = excluded.stamp, predates_rule ="
            + " excluded.predates_rule, provisional = excluded.provisional",
        rule,
        file.toString(),
        stamp.text(),
        standing == Standing.PREDATES,
        standing == Standing.STILL);
  }

  /**
   * Takes a file out of a rule's backlog, and says whether it was there in this version. Any other
   * is the watcher's.
   */
  public static boolean claim(Statements sql, String rule, Path file, Stamp stamp) {
    return sql.first(
            "UPDATE arrivals SET predates_rule = FALSE WHERE rule = ? AND source = ? AND stamp = ?"
                + " AND predates_rule RETURNING 1",
            row -> true,
            rule,
            file.toString(),
            stamp.text())
        .isPresent();
  }

  /** Has a rule take over what another has dealt with, but for the files that it could not load. */
  public static void inherit(Statements sql, String rule, String from) {
    sql.run(
        "INSERT INTO arrivals (rule, source, stamp, predates_rule, provisional) SELECT ?, source,"
            + " stamp, predates_rule, provisional FROM arrivals WHERE rule = ? AND (rule, source)"
            + " NOT IN (SELECT rule, source FROM loads WHERE unresolved AND rule = ?) ON CONFLICT"
            + " DO NOTHING",
        rule,
        from,
        from);
  }

  /** Forgets the files whose events still wait, since those go with their rule. */
  public static void forgetUnstarted(Statements sql, String rule) {
    sql.run(
        "DELETE FROM arrivals WHERE rule = ? AND source IN (SELECT file FROM firings WHERE rule = ?"
            + " AND pending IS NOT NULL)",
        rule,
        rule);
  }

  /**
   * Takes a file that has gone out of a rule's backlog, or puts one back. Meanwhile its row is
   * provisional, and still keeps the rule from taking it for new.
   */
  public static void noteAway(Statements sql, String rule, Path file, boolean isAway) {
    sql.run(
        "UPDATE arrivals SET provisional = ? WHERE rule = ? AND source = ? AND predates_rule",
        isAway,
        rule,
        file.toString());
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
    // An overwrite may have been started by its folder's marker.
    sql.run(
        "DELETE FROM arrivals WHERE NOT predates_rule AND (rule, source) IN (SELECT rule, file FROM"
            + " firings WHERE run IN (SELECT run FROM loads WHERE unresolved AND overwrites AND"
            + " table_name = ?))",
        table.toString());
  }
}
