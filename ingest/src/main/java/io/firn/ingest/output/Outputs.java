package io.firn.ingest.output;

import io.firn.core.Checkpoint;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.Destination;
import io.firn.core.state.StateDatabase;
import io.firn.engine.Cancellation;
import io.firn.engine.QueryRun;
import io.firn.ingest.Loader;
import io.firn.ingest.ledger.Deed;
import io.firn.sql.query.Statement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Writes the rows of queries to tables and to files in stores, and knows what has been written. */
public record Outputs(Loader.Parts parts, StateDatabase state, Publications publications) {
  public Outputs(Loader.Parts parts, StateDatabase state, Consumer<Checkpoint> points) {
    this(parts, state, new Publications(parts, state, points));
  }

  public KeptFiles kept() {
    return new KeptFiles(parts.lake(), state, publications);
  }

  /**
   * Drops what stopped processes staged, and deletes the replaced files that nothing needs any
   * more.
   */
  public void tidy(Consumer<Problem> onTrouble) {
    publications.catchUp(onTrouble);
    try {
      kept().sweep();
    } catch (IOException | RuntimeException e) {
      onTrouble.accept(Problem.of(e).get(0));
    }
  }

  /** The result of a step, if an earlier go has done it. All of its files have then appeared. */
  public <T> Optional<T> done(Deed deed, Class<T> type) throws IOException {
    parts.ledger().reconcile();
    Optional<T> done = state.read(sql -> deed.find(sql, type));
    if (done.isPresent()) {
      publications.finishFor(deed.job());
    }
    return done;
  }

  /** What was last kept under a name with a {@link Deed}. */
  public Optional<String> memo(String name) {
    parts.ledger().reconcile();
    return state.read(sql -> Deed.memo(sql, name));
  }

  /**
   * Stages rows for files.
   *
   * @param scratch an empty folder that stays until the rows are published
   */
  public Staged stage(
      FileOutput files, QueryRun run, Statement rows, Path scratch, Cancellation cancellation) {
    try {
      return files.stage(run, rows, scratch, this, cancellation);
    } catch (BadText e) {
      throw e.at(Code.BAD_SQL, Place.of(files.shown())).toException();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stages rows for a table. */
  public Staged stage(
      Destination table,
      QueryRun run,
      Statement rows,
      RowOrigin origin,
      Path scratch,
      Cancellation cancellation) {
    return TableOutput.stage(this, table, run, rows, origin, scratch, cancellation);
  }
}
