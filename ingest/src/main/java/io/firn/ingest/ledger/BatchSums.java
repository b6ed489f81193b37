package io.firn.ingest.ledger;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Json;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.state.Statements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the ledger from growing with a stream's age. The old batches of a stream into a table
 * become one load with their sums, or one for each stretch in which their rejects were read alike.
 * Rows and rejects keep their batch's number, by which {@link #entryOf} finds the sum.
 *
 * <p>A fold does not hold the table's lane. So an undo is stored only if its load is not folded,
 * and a load is folded only if no undo of it is stored.
 */
public final class BatchSums {
  private static final String SUFFIX = "/earlier";

  /** For LIKE. A sum's rows came at many times. */
  static final String SOURCES = Parcel.sourceOf("%") + SUFFIX;

  private static final List<String> COUNTS =
      List.of(
          "bytes",
          "rows_read",
          "rows_loaded",
          "rows_rejected",
          "rows_padded",
          "rows_superseded",
          "delete_records",
          "rows_replaced",
          "rows_deleted");
  private static final String ADD =
      "UPDATE loads SET (%s) = (SELECT %s FROM loads old WHERE old.id = ?) WHERE id = ?"
          .formatted(
              String.join(", ", COUNTS),
              String.join(
                  ", ",
                  COUNTS.stream().map(count -> "loads.%1$s + old.%1$s".formatted(count)).toList()));

  /** A batch or a sum. How it was read counts only if it has rejects. */
  private record Entry(
      long id,
      String source,
      String table,
      long atMillis,
      boolean isLoaded,
      boolean byKey,
      @Nullable ObjectNode reading,
      long lastBatch) {
    static final String COLUMNS =
        "id, source, table_id, at_millis, outcome, by_key, rows_rejected, reading, last_batch";

    static Entry of(ResultSet row) throws SQLException {
      return new Entry(
          row.getLong("id"),
          row.getString("source"),
          row.getString("table_id"),
          row.getLong("at_millis"),
          row.getString("outcome").equals(Outcome.LOADED.word()),
          row.getBoolean("by_key") && row.getLong("rows_rejected") > 0,
          row.getLong("rows_rejected") == 0
              ? null
              : Json.read(row.getString("reading"), ObjectNode.class),
          row.getLong("last_batch"));
    }

    boolean takes(Entry batch) {
      return isLoaded
          && (reading == null
              || batch.reading == null
              || reading.path("options").equals(batch.reading.path("options")));
    }

    /**
     * What one batch showed of a column's spelling says nothing of another's, so only what all
     * showed is kept.
     */
    @Nullable String readingWith(Entry batch) {
      if (reading == null || batch.reading == null) {
        return Objects.toString(reading == null ? batch.reading : reading, null);
      }
      ObjectNode both = reading.deepCopy();
      both.withObjectProperty("signs")
          .properties()
          .removeIf(
              column ->
                  !column.getValue().equals(batch.reading.path("signs").get(column.getKey())));
      return both.toString();
    }
  }

  /** Files' loads stay for good, so most folds start where the last one ended. */
  private long doneUntilMillis;

  public static boolean isSum(Load load) {
    return Parcel.isSource(load.source()) && load.source().endsWith(SUFFIX);
  }

  /** The source of a load, or of the batches that it sums up. */
  public static String batchSource(Load load) {
    return isSum(load)
        ? load.source().substring(0, load.source().length() - SUFFIX.length())
        : load.source();
  }

  /** The row that stands for a load from a source into a table: its own, or else its sum's. */
  static Optional<Long> entryOf(Statements sql, long id, String source, @Nullable String tableId) {
    return sql.first("SELECT id FROM loads WHERE id = ?", row -> row.getLong(1), id)
        .or(
            () ->
                Optional.ofNullable(tableId)
                    .flatMap(table -> sumBefore(sql, id, source, table))
                    .filter(sum -> id <= sum.lastBatch)
                    .map(Entry::id));
  }

  private static Optional<Entry> sumBefore(Statements sql, long id, String source, String table) {
    return sql.first(
        "SELECT "
            + Entry.COLUMNS
            + " FROM loads INDEXED BY loads_by_source WHERE source = ? AND table_id = ? AND id < ?"
            + " ORDER BY id DESC LIMIT 1",
        Entry::of,
        source + SUFFIX,
        table,
        id);
  }

  /** Refuses to undo a load that has been folded since it was read. */
  static void requireUnfolded(Statements sql, Batch batch) {
    for (long id : undoneBy(batch).toList()) {
      if (sql.first("SELECT 1 FROM loads WHERE id = ? AND last_batch IS NULL", row -> 1, id)
          .isEmpty()) {
        throw new FirnException(
            Code.NOT_REVERSIBLE,
            Place.of("load " + id),
            "it has just been summed up with the stream's batches that are older than"
                + " 'keep-history'",
            "take its rows out with DELETE");
      }
    }
  }

  private static Stream<Long> undoneBy(Batch batch) {
    return batch.outcomes().entrySet().stream()
        .filter(load -> load.getValue() == Outcome.UNDONE)
        .map(Map.Entry::getKey);
  }

  private static Set<Long> beingUndone(Statements sql) {
    return sql
        .list("SELECT content FROM batches", row -> Json.read(row.getString(1), Batch.class))
        .stream()
        .flatMap(BatchSums::undoneBy)
        .collect(toSet());
  }

  /** Sums up some of the batches from before a time. */
  public void fold(Statements sql, Instant before, int most) {
    List<Entry> batches =
        sql.list(
            "SELECT "
                + Entry.COLUMNS
                + " FROM loads INDEXED BY loads_by_time WHERE at_millis >= ? AND at_millis < ? AND"
                + " source LIKE ? AND last_batch IS NULL AND outcome = 'loaded' AND table_id IS NOT"
                + " NULL ORDER BY at_millis, id LIMIT ?",
            Entry::of,
            doneUntilMillis,
            before.toEpochMilli(),
            Parcel.sourceOf("%"),
            most);
    Set<Long> spared = batches.isEmpty() ? Set.of() : beingUndone(sql);
    long doneUntil = batches.size() < most ? before.toEpochMilli() : batches.get(most - 1).atMillis;
    for (Entry batch : batches) {
      // This transaction may yet fail, so its own batches are looked for again.
      if (spared.contains(batch.id) || fold(sql, batch)) {
        doneUntil = Math.min(doneUntil, batch.atMillis);
      }
    }
    doneUntilMillis = doneUntil;
  }

  /** False for one that landed late, amid a sum that was read another way. */
  private static boolean fold(Statements sql, Entry batch) {
    Entry sum = sumBefore(sql, batch.id, batch.source, batch.table).orElse(null);
    if (sum != null && sum.takes(batch)) {
      sql.run(ADD, batch.id, sum.id);
      // A record says itself whether it changes a row by key.
      sql.run(
          "UPDATE loads SET last_batch = ?, by_key = ?, reading = ? WHERE id = ?",
          Math.max(sum.lastBatch, batch.id),
          sum.byKey || batch.byKey,
          sum.readingWith(batch),
          sum.id);
      sql.run("DELETE FROM loads WHERE id = ?", batch.id);
      return true;
    }
    if (sum != null && batch.id < sum.lastBatch) {
      return false;
    }
    sql.run(
        "UPDATE loads SET source = ?, last_batch = id, snapshot = NULL WHERE id = ?",
        batch.source + SUFFIX,
        batch.id);
    return true;
  }
}
