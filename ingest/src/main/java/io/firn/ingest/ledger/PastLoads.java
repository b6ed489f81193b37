package io.firn.ingest.ledger;

import io.firn.core.TableName;
import io.firn.ingest.files.Fingerprint;
import io.firn.lake.LakeTable;
import java.util.List;
import java.util.Optional;

/** What the ledger knows that bears on a file which is offered now. */
public record PastLoads(Ledger ledger) {
  /** The loads of a path whose rows are in a table, the newest first. */
  public List<Load> loadedFrom(String source, LakeTable table) {
    return ledger.select(
        "source = ? AND table_id = ? AND outcome = 'loaded' ORDER BY id DESC", source, table.id());
  }

  /** A load of this content from another path that put rows in a table. */
  public Optional<Load> loadedCopy(Fingerprint content, String source, LakeTable table) {
    return ledger
        .select(
            "hash = ? AND table_id = ? AND source <> ? AND outcome = 'loaded' AND rows_read > 0"
                + " LIMIT 1",
            content.hash(),
            table.id(),
            source)
        .stream()
        .findFirst();
  }

  /** The loads of a path that were taken out of a table, the newest first. */
  public List<Load> takenOutFrom(String source, LakeTable table) {
    return ledger.select(
        "source = ? AND table_id = ? AND outcome IN ('replaced', 'undone', 'overwritten') ORDER BY"
            + " id DESC",
        source,
        table.id());
  }

  /** The first try at this content of a path, if neither that nor any since has loaded. */
  public Optional<Load> firstRefusal(String source, Fingerprint content, TableName table) {
    return ledger
        .select(
            "source = ? AND table_name = ? ORDER BY id DESC LIMIT 1000", source, table.toString())
        .stream()
        .takeWhile(load -> load.problem() != null && load.content().equals(content))
        .reduce((later, earlier) -> earlier);
  }

  /** One of the loads after some other that brought rows into a table by key. */
  public Optional<Load> upsertAfter(Load load, LakeTable table) {
    return ledger
        .select(
            "table_name = ? AND id > ? AND table_id = ? AND by_key AND outcome = 'loaded' AND"
                + " rows_loaded > 0 LIMIT 1",
            table.name().toString(),
            load.id(),
            table.id())
        .stream()
        .findFirst();
  }

  /**
   * An overwritten load of the very file that has this content and inode, as the last of its path.
   */
  public Optional<Load> overwrittenAs(Fingerprint content, long inode, LakeTable table) {
    return ledger
        .select(
            "hash = ? AND inode = ? AND table_id = ? AND outcome = 'overwritten' AND NOT EXISTS"
                + " (SELECT 1 FROM loads later WHERE later.source = loads.source AND later.table_id"
                + " = loads.table_id AND later.id > loads.id AND later.problem IS NULL) LIMIT 1",
            content.hash(),
            inode,
            table.id())
        .stream()
        .findFirst();
  }

  /** The loads in a table that may be the start of the file with this inode. */
  public List<Load> provisionalWithInode(long inode, LakeTable table) {
    return ledger.select(
        "inode = ? AND provisional AND table_id = ? AND outcome = 'loaded'", inode, table.id());
  }

  /** Whether a table has had no rows but those of one file, as it grew. */
  public boolean isOnlyLoadOf(Load load, LakeTable table) {
    return ledger
        .select(
            "table_id = ? AND rows_read > 0 AND (source <> ? OR NOT provisional) LIMIT 1",
            table.id(),
            load.source())
        .isEmpty();
  }

  public boolean hasOverwriteAfter(Load load, LakeTable table) {
    return ledger
        .select(
            "table_id = ? AND id > ? AND overwrites AND outcome = 'loaded'", table.id(), load.id())
        .stream()
        .anyMatch(later -> later.overwritesAfter(load));
  }
}
