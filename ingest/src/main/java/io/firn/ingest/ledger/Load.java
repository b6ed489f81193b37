package io.firn.ingest.ledger;

import io.firn.core.TableName;
import io.firn.core.error.Problem;
import io.firn.engine.KeyCounts;
import io.firn.ingest.files.Fingerprint;
import io.firn.lake.Layout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One file's entry in the ledger.
 *
 * @param traceField the id of the table's {@code _load} column then, or 0
 * @param replaces the load that this one took out of the table
 */
public record Load(
    long id,
    TableName table,
    String source,
    Fingerprint content,
    Origin origin,
    Outcome outcome,
    Rows rows,
    int traceField,
    @Nullable Long replaces,
    @Nullable Long snapshot,
    @Nullable Problem problem) {

  /**
   * How a load came about.
   *
   * @param byKey whether it replaces or deletes rows by key
   * @param provisional whether the file was only still, and not known to be whole
   * @param inode by which such a file is known again under another name
   */
  public record Origin(
      long atMillis,
      @Nullable String rule,
      @Nullable String job,
      @Nullable Long run,
      boolean overwrites,
      boolean byKey,
      boolean provisional,
      long inode) {
    /** Whether it may have taken away rows that only a rollback can bring back. */
    public boolean displaces() {
      return overwrites || byKey;
    }
  }

  /**
   * A load's counts. The rows read are those loaded, those rejected, those superseded and the
   * records that delete.
   *
   * @param padded how many rows lacked trailing fields, which became null
   */
  public record Rows(long read, long loaded, long rejected, long padded, KeyCounts byKey) {
    public static final Rows NONE = new Rows(0, 0, 0, 0, KeyCounts.NONE);
  }

  public Load with(Outcome next, Rows counts, @Nullable Long replaced, @Nullable Problem cause) {
    return new Load(
        id, table, source, content, origin, next, counts, traceField, replaced, snapshot, cause);
  }

  /** One of the batches that this load may be the sum of. Its counts are still the sum's. */
  Load as(long batch, String from) {
    return new Load(
        batch,
        table,
        from,
        content,
        origin,
        outcome,
        rows,
        traceField,
        replaces,
        snapshot,
        problem);
  }

  /** This load as it stands once its batch is in the table. */
  public Load landed(int trace, @Nullable Long inSnapshot) {
    return new Load(
        id,
        table,
        source,
        content,
        origin,
        outcome,
        rows,
        trace,
        replaces,
        outcome == Outcome.LOADED ? inSnapshot : null,
        problem);
  }

  /** Whether this is an overwrite that came in a later commit than another load. */
  public boolean overwritesAfter(Load earlier) {
    return origin.overwrites && id > earlier.id && !Objects.equals(snapshot, earlier.snapshot);
  }

  /** Whether the table can still tell this load's rows from all others. */
  public boolean isTracedIn(Layout layout) {
    return rows.loaded == 0 || (traceField != 0 && traceField == layout.traceField());
  }
}
