package io.firn.ingest;

import static java.util.stream.Collectors.toSet;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.state.Scratch;
import io.firn.engine.RowRemoval;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.BatchSums;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.lake.Changes;
import io.firn.lake.LakeTable;
import io.firn.lake.Lineage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expressions;

/** Takes a load's rows out of the table whose lane is held. */
record Undoer(Loader.Parts parts, Lanes.Lane lane) {
  Undone undo(Load load) throws IOException {
    Place place = Place.of("load " + load.id());
    Optional<LakeTable> table = lane.table().filter(found -> parts.ledger().belongsTo(load, found));
    if (load.outcome() != Outcome.LOADED || table.isEmpty()) {
      throw new FirnException(
          Code.NOT_REVERSIBLE,
          place,
          "it has no rows to take out: "
              + (load.outcome() == Outcome.LOADED
                  ? "its table was dropped"
                  : "its outcome is '" + load.outcome().word() + "'"),
          "undo a load whose outcome in firn.loads is 'loaded', of a table that is still there");
    }
    if (BatchSums.isSum(load)) {
      throw new FirnException(
          Code.NOT_REVERSIBLE,
          place,
          "it is the sum of a stream's batches that are older than 'keep-history'",
          "take their rows out with DELETE");
    }
    // A replay of its rejects can have changed rows, though the load itself committed nothing.
    if (load.origin().displaces()
        && (load.snapshot() != null
            || load.rows().byKey().replaced() + load.rows().byKey().deleted() > 0)) {
      if (!isLastChange(load)) {
        throw new FirnException(
            Code.NOT_REVERSIBLE,
            place,
            (load.origin().byKey() ? "it changed rows by key, and " : "it overwrote rows, and ")
                + load.table()
                + " has changed since, or its history has expired",
            (load.origin().byKey() ? "upsert" : "overwrite the table with")
                + " the rows that it should have");
      }
      return undoOverwrite(load, Outcome.UNDONE);
    }
    if (!load.isTracedIn(table.get().layout())) {
      throw new FirnException(
          Code.NOT_REVERSIBLE,
          place,
          "its rows in " + load.table() + " have no _load to find them by (trace: false)",
          "set 'trace: true' on the table, so that later loads can be undone");
    }
    Retirement retirement = new Retirement(parts.workshop().engine().get(), parts.ledger());
    retirement.remove(load, Outcome.UNDONE);
    try (Scratch.Folder folder = parts.scratch().newFolder()) {
      RowRemoval removal = retirement.changes(table.get(), () -> folder.path().resolve("deletes"));
      Optional<Long> snapshot =
          lane.commit(
              Batch.of(
                  retirement.outcomes(),
                  parts.rejects().promise(load.table(), List.of(), retirement.withRejects())),
              removal.changes());
      return new Undone(
          load.id(), load.table(), load.source(), removal.rows(), false, snapshot.orElse(null));
    }
  }

  /** Whether only compactions have followed a load, and the table still has its state before it. */
  boolean isLastChange(Load load) {
    return lane.table()
        .flatMap(Lineage::lastChange)
        .filter(change -> Objects.equals(change.snapshotId(), load.snapshot()))
        .filter(
            change ->
                change.parentId() == null
                    || Lineage.includes(lane.table().orElseThrow(), change.parentId()))
        .isPresent();
  }

  /** Returns the table to its state before an overwrite, with all the files of that run. */
  Undone undoOverwrite(Load load, Outcome outcome) throws IOException {
    LakeTable table = lane.table().orElseThrow();
    Snapshot current = Lineage.lastChange(table).orElseThrow();
    List<Load> run =
        parts.ledger().loadedInto(table).stream()
            .filter(other -> Objects.equals(other.snapshot(), load.snapshot()))
            .toList();
    // A load that has just been folded is not in the run, and its commit must then be refused.
    Map<Long, Outcome> outcomes = new HashMap<>(Map.of(load.id(), outcome));
    run.forEach(other -> outcomes.put(other.id(), outcome));
    parts
        .ledger()
        .overwrittenBy(current.snapshotId())
        .forEach(other -> outcomes.put(other.id(), Outcome.LOADED));
    Changes back =
        current.parentId() == null
            ? Changes.of(List.of(), table.plan(Expressions.alwaysTrue()))
            : Changes.backTo(current.parentId());
    Set<Long> withRejects =
        run.stream().filter(other -> other.rows().rejected() > 0).map(Load::id).collect(toSet());
    lane.commit(
        Batch.of(outcomes, parts.rejects().promise(load.table(), List.of(), withRejects)), back);
    return new Undone(
        load.id(),
        load.table(),
        load.source(),
        run.stream().mapToLong(other -> other.rows().loaded()).sum(),
        load.origin().byKey()
            ? run.stream()
                .anyMatch(
                    other -> other.rows().byKey().replaced() + other.rows().byKey().deleted() > 0)
            : current.parentId() != null,
        lane.table().flatMap(LakeTable::snapshot).map(Snapshot::snapshotId).orElse(null));
  }
}
