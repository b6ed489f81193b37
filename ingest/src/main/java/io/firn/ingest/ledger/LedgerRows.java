package io.firn.ingest.ledger;

import static java.util.Objects.requireNonNull;

import io.firn.core.Choice;
import io.firn.core.Json;
import io.firn.core.TableName;
import io.firn.core.error.Problem;
import io.firn.core.state.Statements;
import io.firn.engine.KeyCounts;
import io.firn.ingest.files.Fingerprint;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Batches and loads as rows of the state database. */
final class LedgerRows {
  static final String COLUMNS =
      "id, table_name, source, hash, bytes, at_millis, rule, overwrites, provisional, inode,"
          + " outcome, rows_read, rows_loaded, rows_rejected, rows_padded, trace_field, replaces,"
          + " snapshot, problem, job, run, by_key, rows_superseded, delete_records, rows_replaced,"
          + " rows_deleted";

  private LedgerRows() {}

  /** Records all that a batch did. */
  static void apply(
      Statements sql, Batch batch, @Nullable String tableId, @Nullable Long snapshot, Instant now) {
    batch
        .outcomes()
        .forEach(
            (id, outcome) ->
                sql.run(
                    "UPDATE loads SET outcome = ?, changed_by = ? WHERE id = ?",
                    outcome.word(),
                    snapshot,
                    id));
    batch
        .replayed()
        .forEach(
            (id, replay) ->
                BatchSums.entryOf(sql, id, replay.source(), tableId)
                    .ifPresent(entry -> addReplay(sql, entry, replay.rows())));
    for (Load offered : batch.loads()) {
      Load load = offered.landed(batch.traceField(), snapshot);
      boolean wasUnresolved =
          sql.first(
                  "UPDATE loads INDEXED BY loads_unresolved_by_source SET unresolved = FALSE WHERE"
                      + " source = ? AND table_name = ? AND unresolved RETURNING id",
                  row -> true,
                  load.source(),
                  load.table().toString())
              .isPresent();
      LoadNews.ofLoad(sql, load, wasUnresolved, now);
      Parcel.settle(sql, load, now);
      if (load.outcome() != Outcome.SKIPPED) {
        insert(sql, load, tableId, Objects.toString(batch.readings().get(load.id()), null));
      }
    }
    if (batch.rejects() != null) {
      sql.run(
          "INSERT INTO debts (id, number, content) SELECT ?, coalesce(max(number), 0) + 1, ? FROM"
              + " debts",
          batch.rejects().id(),
          Json.write(batch.rejects()));
    }
    if (batch.deed() != null) {
      (tableId == null ? batch.deed() : batch.deed().in(tableId)).record(sql);
    }
    if (batch.crawl() != null) {
      batch.crawl().apply(sql, requireNonNull(tableId), snapshot);
    }
    if (batch.settles() != null) {
      sql.run("DELETE FROM debts WHERE id = ?", batch.settles());
    }
  }

  /** All of a load's rejects were read again, but only some of a sum's. */
  private static void addReplay(Statements sql, long id, Load.Rows rows) {
    sql.run(
        "UPDATE loads SET rows_loaded = rows_loaded + ?, rows_rejected = ? + CASE WHEN last_batch"
            + " IS NULL THEN 0 ELSE rows_rejected - ? END, rows_superseded = rows_superseded + ?,"
            + " delete_records = delete_records + ?, rows_replaced = rows_replaced + ?,"
            + " rows_deleted = rows_deleted + ? WHERE id = ?",
        rows.loaded(),
        rows.rejected(),
        rows.read(),
        rows.byKey().superseded(),
        rows.byKey().deletes(),
        rows.byKey().replaced(),
        rows.byKey().deleted(),
        id);
  }

  private static void insert(
      Statements sql, Load load, @Nullable String tableId, @Nullable String reading) {
    Load.Origin origin = load.origin();
    KeyCounts byKey = load.rows().byKey();
    sql.run(
        "INSERT INTO loads ("
            + COLUMNS
            + ", table_id, unresolved, reading) VALUES (?"
            + ", ?".repeat(28)
            + ")",
        load.id(),
        load.table().toString(),
        load.source(),
        load.content().hash(),
        load.content().bytes(),
        origin.atMillis(),
        origin.rule(),
        origin.overwrites(),
        origin.provisional(),
        origin.inode(),
        load.outcome().word(),
        load.rows().read(),
        load.rows().loaded(),
        load.rows().rejected(),
        load.rows().padded(),
        load.traceField(),
        load.replaces(),
        load.snapshot(),
        load.problem() == null ? null : Json.write(load.problem()),
        origin.job(),
        origin.run(),
        origin.byKey(),
        byKey.superseded(),
        byKey.deletes(),
        byKey.replaced(),
        byKey.deleted(),
        tableId,
        load.problem() != null,
        reading);
  }

  static Load load(ResultSet row) throws SQLException {
    String problem = row.getString("problem");
    return new Load(
        row.getLong("id"),
        TableName.parse(row.getString("table_name")),
        row.getString("source"),
        new Fingerprint(row.getString("hash"), row.getLong("bytes")),
        new Load.Origin(
            row.getLong("at_millis"),
            row.getString("rule"),
            row.getString("job"),
            Statements.longOrNull(row, "run"),
            row.getBoolean("overwrites"),
            row.getBoolean("by_key"),
            row.getBoolean("provisional"),
            row.getLong("inode")),
        Choice.parse(Outcome.class, row.getString("outcome")),
        new Load.Rows(
            row.getLong("rows_read"),
            row.getLong("rows_loaded"),
            row.getLong("rows_rejected"),
            row.getLong("rows_padded"),
            new KeyCounts(
                row.getLong("rows_superseded"),
                row.getLong("delete_records"),
                row.getLong("rows_replaced"),
                row.getLong("rows_deleted"))),
        row.getInt("trace_field"),
        Statements.longOrNull(row, "replaces"),
        Statements.longOrNull(row, "snapshot"),
        problem == null ? null : Json.read(problem, Problem.class));
  }
}
