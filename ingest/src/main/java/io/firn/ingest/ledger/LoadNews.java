package io.firn.ingest.ledger;

import static java.util.Objects.requireNonNull;

import io.firn.core.TableName;
import io.firn.core.event.Alert;
import io.firn.core.event.Alerts;
import io.firn.core.event.TableEvents;
import io.firn.core.state.Statements;
import java.time.Instant;
import java.util.List;

/** The events and alerts that loads give rise to, in the transaction that records them. */
final class LoadNews {
  private LoadNews() {}

  static void ofCommit(Statements sql, TableName table, long snapshot, Batch batch, Instant now) {
    List<Load> loaded =
        batch.loads().stream().filter(load -> load.outcome() == Outcome.LOADED).toList();
    long rows =
        loaded.stream().mapToLong(load -> load.rows().loaded()).sum()
            + batch.replayed().values().stream().mapToLong(replay -> replay.rows().loaded()).sum()
            + batch.statementRows();
    int files = batch.crawl() == null ? loaded.size() : batch.crawl().taken().size();
    TableEvents.committed(sql, table, snapshot, files, rows, now);
  }

  /** Takes whether an earlier version of the file was held or had failed. */
  static void ofLoad(Statements sql, Load load, boolean wasUnresolved, Instant now) {
    if (load.outcome() == Outcome.HELD) {
      Alerts.raise(
          sql,
          new Alert.About(Alert.Sort.FILE_HELD, load.table().toString(), load.source()),
          "A file for " + load.table() + " is held.\n" + requireNonNull(load.problem()).render(),
          now);
    } else if (wasUnresolved && load.problem() == null) {
      // A workflow clears its own alert, as it may yet fail at a later step.
      Alerts.ofFile(sql, load.source()).stream()
          .map(Alert::about)
          .filter(
              about ->
                  about.kind() == Alert.Sort.FILE_HELD
                      ? about.subject().equals(load.table().toString())
                      : load.origin().job() == null || about.subject().equals(load.origin().job()))
          .forEach(
              about ->
                  Alerts.clear(
                      sql, about, load.source() + " is now in " + load.table() + ".", now));
    }
  }
}
