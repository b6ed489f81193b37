package io.firn.ingest.ledger;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;

import io.firn.core.Choice;
import io.firn.core.TableName;
import io.firn.core.event.Alert;
import io.firn.core.event.Alerts;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Statements;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A durable file of JSON Lines that a stream owes a table. It is owed until the load of its id
 * lands.
 *
 * @param newColumns settled when it is packed, since keys may be ignored only if they were kept
 *     then
 */
public record Parcel(
    long id,
    String stream,
    TableName table,
    Holds holds,
    LoadOptions.NewColumns newColumns,
    long rows) {
  private static final String SOURCE = "stream:";

  /** The columns of every table of extras. */
  public static final TableDefinition EXTRAS_TABLE =
      TableDefinition.empty()
          .with(
              List.of(
                  new Field("source", STRING),
                  new Field("line", BIGINT),
                  new Field("arrived", TIMESTAMPTZ),
                  new Field("extras", new MapType(STRING, STRING)),
                  new Field("original", STRING)));

  /** What its lines are. */
  public enum Holds implements Choice {
    ROWS,
    /** Rows of which some update or delete, each marked with its operation. */
    CHANGES,
    /** Rejects that a transform made or changed. */
    REJECTS,
    /** Rejects that are just as they came, and so can be put again. */
    RETURNS,
    EXTRAS;

    public boolean isRecords() {
      return this == ROWS || this == CHANGES;
    }
  }

  /** What stands for a file's path in a stream's loads and rejects. */
  public static String sourceOf(String stream) {
    return SOURCE + stream;
  }

  /** Once batches are summed up, only this tells which kind a row of rejects is of. */
  public static String sourceOf(String stream, Holds holds) {
    return sourceOf(stream)
        + (holds == Holds.RETURNS ? "/input" : holds == Holds.REJECTS ? "/aside" : "");
  }

  static boolean isSource(String source) {
    return source.startsWith(SOURCE);
  }

  public static List<Parcel> owedBy(Statements sql, String stream) {
    return select(sql, "stream = ? ORDER BY id", stream);
  }

  /** Those that were packed from one home's log. */
  public static List<Parcel> owedBy(Statements sql, String stream, String home) {
    return select(sql, "stream = ? AND home = ? ORDER BY id", stream, home);
  }

  public static Optional<Parcel> find(Statements sql, long id) {
    return select(sql, "id = ?", id).stream().findFirst();
  }

  public void add(Statements sql, String home) {
    sql.run(
        "INSERT INTO parcels (home, id, stream, table_name, holds, new_columns, row_count) VALUES"
            + " (?, ?, ?, ?, ?, ?, ?)",
        home,
        id,
        stream,
        table.toString(),
        holds.word(),
        newColumns.word(),
        rows);
  }

  public void remove(Statements sql) {
    sql.run("DELETE FROM parcels WHERE id = ?", id);
  }

  /** If a load is a parcel's, counts its rows to the stream. */
  static void settle(Statements sql, Load load, Instant now) {
    if (isSource(load.source())) {
      find(sql, load.id()).ifPresent(parcel -> parcel.settle(sql, load.rows(), now));
    }
  }

  private void settle(Statements sql, Load.Rows counts, Instant now) {
    remove(sql);
    long written = holds.isRecords() ? counts.read() - counts.rejected() : 0;
    long rejected = holds == Holds.EXTRAS ? 0 : rows - written;
    sql.run(
        "UPDATE streams SET written = written + ?, rejected = rejected + ? WHERE name = ?",
        written,
        rejected,
        stream);
    if (rejected > 0) {
      sql.run("UPDATE streams SET rejected_at = ? WHERE name = ?", now.toEpochMilli(), stream);
      Alerts.raise(
          sql,
          Alert.About.of(Alert.Sort.STREAM_REJECTING, stream),
          "The stream "
              + stream
              + " has rejected records. See why with: firn sql 'SELECT * FROM "
              + (holds.isRecords() ? table.rejects() : table)
              + "'",
          now);
    }
  }

  private static List<Parcel> select(Statements sql, String condition, Object... values) {
    return sql.list(
        "SELECT * FROM parcels WHERE " + condition,
        row ->
            new Parcel(
                row.getLong(1),
                row.getString(2),
                TableName.parse(row.getString(3)),
                Choice.parse(Holds.class, row.getString(4)),
                Choice.parse(LoadOptions.NewColumns.class, row.getString(5)),
                row.getLong(6)),
        values);
  }
}
