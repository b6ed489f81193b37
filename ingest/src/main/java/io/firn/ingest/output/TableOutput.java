package io.firn.ingest.output;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.Destination;
import io.firn.core.project.Keying;
import io.firn.core.project.LoadOptions;
import io.firn.engine.Cancellation;
import io.firn.engine.QueryRun;
import io.firn.engine.QueryStats;
import io.firn.engine.QueryWriter;
import io.firn.ingest.Loader;
import io.firn.ingest.Retirement;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Deed;
import io.firn.ingest.ledger.JobRows;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Outcome;
import io.firn.ingest.write.StatementRows;
import io.firn.ingest.write.Workshop;
import io.firn.lake.Alteration;
import io.firn.lake.Blank;
import io.firn.lake.Changes;
import io.firn.lake.Commit;
import io.firn.lake.Evolution;
import io.firn.lake.LakeTable;
import io.firn.lake.NewFile;
import io.firn.sql.query.Statement;
import io.firn.sql.statement.RowQuery;
import io.firn.sql.tree.Query;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** Rows that are written for a table, with its checks, and await their commit. */
record TableOutput(
    Outputs outputs,
    Destination to,
    TableFit fit,
    Changes changes,
    QueryStats stats,
    Cancellation cancellation)
    implements Staged {

  static TableOutput stage(
      Outputs outputs,
      Destination to,
      QueryRun run,
      Statement rows,
      RowOrigin origin,
      Path scratch,
      Cancellation cancellation) {
    Loader.Parts parts = outputs.parts();
    TableName name = requireNonNull(to.into());
    try {

      TableFit fit =
          TableFit.of(
              run.tables().table(name),
              new Statement(
                  rows.query(), rows.result().subList(0, rows.result().size() - origin.marks())),
              to);
      Query arranged = fit.arrange(rows, origin, to);
      StatementRows writer =
          new StatementRows(
              Workshop.ofStatement(parts.workshop().on(run.spark()), name, scratch), fit.layout());
      fit.table().ifPresent(table -> check(table, to, outputs));
      QueryWriter.Outcome written =
          to.mode() == LoadOptions.Mode.UPSERT
              ? writer.upsert(
                  run,
                  arranged,
                  Keying.of(fit.layout().definition(), to.key(), to.orderBy()),
                  fit.table())
              : writer.write(run, new RowQuery(arranged, false, true), fit.table());
      return new TableOutput(
          outputs, to, fit, written.changes(), run.stats(written.rows(), true), cancellation);
    } catch (BadText e) {
      throw e.at(Code.COLUMNS_DIFFER, Place.of(name)).toException();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void check(LakeTable table, Destination to, Outputs outputs) {
    if (to.mode() != LoadOptions.Mode.APPEND) {
      Commit.requireTakesDeletes(table, Place.of(table.name()));
    }
    if (to.mode() == null && hasOthersRows(table, outputs)) {
      throw new FirnException(
          Code.WOULD_LOSE_DATA,
          Place.of(table.name()),
          "it has rows that no job's overwrite put there, and the job does not say what becomes of"
              + " them",
          "give the job a 'mode': append, upsert or overwrite");
    }
  }

  private static boolean hasOthersRows(LakeTable table, Outputs outputs) {
    outputs.parts().ledger().reconcile(table);
    return !outputs.state().read(sql -> JobRows.fill(sql, table))
        && !table.plan(Expressions.alwaysTrue()).isEmpty();
  }

  @Override
  public Delivered publish(@Nullable Deed deed) {
    TableName name = requireNonNull(to.into());
    return outputs
        .parts()
        .lanes()
        .tryOnce(name, cancellation, lane -> commit(lane, deed))
        .orElseThrow(
            () ->
                new FirnException(
                    Code.COMMIT_FAILED,
                    Place.of(name),
                    "the table changed while the rows were being written",
                    "run the job again"));
  }

  private Optional<Delivered> commit(Lanes.Lane lane, @Nullable Deed deed) throws IOException {
    Delivered outcome =
        Delivered.of(
            String.valueOf(to.into()), stats, Lists.transform(changes.added(), NewFile::bytes));
    if (fit.table().isEmpty() && lane.table().isEmpty()) {
      Delivered done = outcome.replacing(0, List.of("made the table " + to.into()));
      lane.create(
          new Blank(fit.layout(), null, Map.of()),
          batch(Map.of(), deed, done, to.overwrites()),
          changes);
      return Optional.of(done);
    }
    LakeTable then = fit.table().orElse(null);
    if (then == null) {
      return Optional.empty();
    }
    // Rows may have come while the query ran.
    lane.table().ifPresent(now -> check(now, to, outputs));
    if (!fit.added().isEmpty()
        && lane.table().filter(now -> now.takes(changes, then, then.layout())).isPresent()) {
      lane.reshape(
          Optional.empty(),
          Optional.of(new Evolution(lane.table().orElseThrow(), fit.layout().definition())));
    }
    LakeTable table =
        lane.table().filter(now -> now.takes(changes, then, fit.layout())).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    if (table.isOnlyInferred()) {
      // A load may otherwise drop such a table, and make it anew from its file.
      lane.alter(new Alteration(table));
    }
    Loader.Parts parts = outputs.parts();
    Retirement retirement = new Retirement(parts.workshop().engine().get(), parts.ledger());
    Changes all = changes;
    if (to.overwrites()) {
      Changes going =
          retirement.overwrite(table, changes.added(), to.overwriteScope()).plus(changes.added());
      all = changes.premise() == null ? going : going.restingOn(changes.premise());
    }
    Delivered done =
        outcome.replacing(
            all.dropped().size(),
            fit.added().isEmpty()
                ? List.of()
                : List.of("added " + Words.quoteAll(fit.added()) + " to " + to.into()));
    boolean fills =
        to.overwrites()
            && (to.overwriteScope() == LoadOptions.OverwriteScope.TABLE
                || table.layout().spec().isUnpartitioned()
                || !hasOthersRows(table, outputs));
    lane.commit(batch(retirement.outcomes(), deed, done, fills), all);
    return Optional.of(done);
  }

  private Batch batch(
      Map<Long, Outcome> loads, @Nullable Deed deed, Delivered done, boolean fills) {
    return new Batch(
        List.of(),
        0,
        loads,
        Map.of(),
        Map.of(),
        null,
        null,
        new QueryWriter.Outcome(changes, 0).rowsWritten(),
        deed == null ? null : deed.giving(done).fillingTable(fills),
        null);
  }
}
