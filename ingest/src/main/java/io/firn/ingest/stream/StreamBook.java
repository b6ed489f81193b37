package io.firn.ingest.stream;

import com.google.common.collect.ImmutableMap;
import io.firn.core.Ids;
import io.firn.core.project.Definitions;
import io.firn.core.project.Kind;
import io.firn.core.state.Statements;
import io.firn.ingest.ledger.Parcel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the state database holds of a stream.
 *
 * @param log the name of its folder
 * @param position how many records have been packed into parcels
 */
public record StreamBook(
    String log,
    boolean paused,
    long position,
    long added,
    long written,
    long rejected,
    long dropped,
    @Nullable Long rejectedAtMillis) {
  /** The start of Firn's own keys, which never expire. */
  static final String LASTING_KEY = "own ";

  /**
   * Stands for a home when the log is no one home's: a shared state's common log, or the only one.
   */
  static final String COMMON = "";

  public static Optional<StreamBook> find(Statements sql, String stream) {
    return sql.first(
        "SELECT * FROM streams WHERE name = ?",
        row ->
            new StreamBook(
                row.getString("log"),
                row.getBoolean("paused"),
                row.getLong("position"),
                row.getLong("added"),
                row.getLong("written"),
                row.getLong("rejected"),
                row.getLong("dropped"),
                Statements.longOrNull(row, "rejected_at")),
        stream);
  }

  /** The names of all streams' folders. */
  static Set<String> logs(Statements sql) {
    return Set.copyOf(sql.list("SELECT log FROM streams", row -> row.getString(1)));
  }

  /** Whether the stream has not been deleted since these were its log. */
  static boolean isLogOf(Statements sql, String stream, Segments segments) {
    return find(sql, stream).filter(book -> book.log.equals(segments.name())).isPresent();
  }

  /** How many records of a home's log have been packed into parcels. */
  static long position(Statements sql, String stream, String home) {
    return (home.equals(COMMON)
            ? find(sql, stream).map(StreamBook::position)
            : sql.first(
                "SELECT position FROM stream_logs WHERE stream = ? AND home = ?",
                row -> row.getLong(1),
                stream,
                home))
        .orElseThrow(() -> Conduit.gone(stream));
  }

  /** Call it in the transaction that defines a stream. */
  public static void begin(Statements sql, String stream) {
    sql.run(
        "INSERT INTO streams (name, log) VALUES (?, ?) ON CONFLICT DO NOTHING",
        stream,
        UUID.randomUUID().toString());
  }

  /** Gives a stream the keys of the files that removed streams fed to the very same tables. */
  public static void inherit(Statements sql, String stream, Set<String> tableIds) {
    copyLastingKeys(sql, keeper(tableIds), stream);
  }

  /** Has every stream know what it was fed of a file under the file's new path. */
  public static void followFile(Statements sql, String from, String to) {
    String start = FileFeed.keyStartOf(from);
    sql.run(
        "INSERT INTO put_keys SELECT stream, replace(put_key, ?, ?), first_record, expires_at FROM"
            + " put_keys WHERE stream IN (SELECT name FROM streams) AND put_key BETWEEN ? AND ? ON"
            + " CONFLICT DO NOTHING",
        start,
        FileFeed.keyStartOf(to),
        start,
        start + "~");
  }

  private static String keeper(Set<String> tableIds) {
    return "tables " + Ids.of(tableIds.stream().sorted().toArray());
  }

  public static void copyLastingKeys(Statements sql, String from, String to) {
    sql.run(
        "INSERT INTO put_keys SELECT ?, put_key, first_record, expires_at FROM put_keys WHERE"
            + " stream = ? AND expires_at IS NULL ON CONFLICT DO NOTHING",
        to,
        from);
  }

  /** Takes the ids of its tables, which keep the keys of the files that it was fed. */
  static void end(Statements sql, String stream, Set<String> tableIds) {
    if (!tableIds.isEmpty()) {
      copyLastingKeys(sql, stream, keeper(tableIds));
    }
    Definitions.remove(sql, Kind.STREAM, stream);
    sql.run("DELETE FROM streams WHERE name = ?", stream);
    sql.run("DELETE FROM put_keys WHERE stream = ?", stream);
    sql.run("DELETE FROM parcels WHERE stream = ?", stream);
  }

  static void setPaused(Statements sql, String stream, boolean paused) {
    sql.run("UPDATE streams SET paused = ? WHERE name = ?", paused, stream);
  }

  /** Moves a stretch of a home's log into the parcels that were made of it. */
  static void advance(
      Statements sql,
      String stream,
      String home,
      Segments.Slice slice,
      List<Parcel> parcels,
      long dropped,
      Instant now,
      Duration keepKeys) {
    parcels.forEach(parcel -> parcel.add(sql, home));
    count(
        sql,
        stream,
        rowsIn(parcels) + dropped - (slice.end - position(sql, stream, home)),
        dropped);
    if (home.equals(COMMON)) {
      sql.run("UPDATE streams SET position = ? WHERE name = ?", slice.end, stream);
    } else {
      sql.run(
          "UPDATE stream_logs SET position = ? WHERE stream = ? AND home = ?",
          slice.end,
          stream,
          home);
    }
    slice.keys.forEach((key, first) -> keep(sql, stream, key, first, now.plus(keepKeys)));
    sql.run("DELETE FROM put_keys WHERE expires_at < ?", now.toEpochMilli());
  }

  /** Counts the rows of a parcel whose file is gone as dropped, and owes a notice in its place. */
  static void lose(Statements sql, Parcel parcel, String home, List<Parcel> notice) {
    parcel.remove(sql);
    notice.forEach(each -> each.add(sql, home));
    count(sql, parcel.stream(), rowsIn(notice), rowsIn(List.of(parcel)));
  }

  private static void count(Statements sql, String stream, long added, long dropped) {
    sql.run(
        "UPDATE streams SET added = added + ?, dropped = dropped + ? WHERE name = ?",
        added,
        dropped,
        stream);
  }

  static void keep(Statements sql, String stream, String key, long first, Instant until) {
    sql.run(
        "INSERT INTO put_keys VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        stream,
        key,
        first,
        key.startsWith(LASTING_KEY) ? null : until.toEpochMilli());
  }

  static long rowsIn(List<Parcel> parcels) {
    return parcels.stream()
        .filter(parcel -> parcel.holds() != Parcel.Holds.EXTRAS)
        .mapToLong(Parcel::rows)
        .sum();
  }

  /** The first record of each put whose key starts so. */
  static Map<String, Long> keys(Statements sql, String stream, String start) {
    return ImmutableMap.copyOf(
        sql.list(
            "SELECT put_key, first_record FROM put_keys WHERE stream = ? AND put_key BETWEEN ? AND"
                + " ?",
            row -> Map.entry(row.getString(1), row.getLong(2)),
            stream,
            start,
            start + "~"));
  }
}
