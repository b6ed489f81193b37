package io.firn.ingest;

import static java.util.Objects.requireNonNull;

import io.firn.core.Progress;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.Keying;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.Field;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Debt;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.FolderColumns;
import io.firn.ingest.write.Workshop;
import io.firn.ingest.write.Written;
import io.firn.lake.Changes;
import io.firn.lake.Crawled;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes files through one commit: it writes those that may load, and records them all. */
final class Round {
  /**
   * What a round did.
   *
   * @param deferred the files that need another
   */
  record Result(
      List<Load> loads,
      List<Candidate> deferred,
      Optional<Long> snapshot,
      Optional<List<Field>> created,
      List<String> notes,
      Optional<Receipt.Preview> preview) {}

  private static final Workshop.Batch NOTHING_WRITTEN =
      new Workshop.Batch(Optional.empty(), Optional.empty(), Written.NOTHING, Map.of());

  private final Loader.Parts parts;
  private final LoadRequest request;
  private final Lanes.Lane lane;
  private final Docket docket;
  private final Fragments fragments;
  private final Workshop workshop;
  private final long startedMillis;
  private final List<String> remarks = new ArrayList<>();
  private final Map<Long, Problem> failures = new HashMap<>();

  Round(
      Loader.Parts parts,
      LoadRequest request,
      List<Candidate> files,
      Lanes.Lane lane,
      Path folder,
      Progress progress) {
    this.parts = parts;
    this.request = request;
    this.lane = lane;
    this.startedMillis = parts.workshop().clock().millis();
    Docket judged = Docket.of(files, lane.table(), parts.ledger(), request);
    this.docket = judged;
    this.fragments = new Fragments(parts, request, lane, judged);
    this.workshop =
        new Workshop(
            parts.workshop(),
            request.table(),
            request.options(),
            false,
            Workshop.Effect.of(request.options().upserts()),
            folder,
            load -> judged.entry(load).file().unsteady(),
            load -> Map.of(),
            progress);
  }

  /** Records every file as failed, for a fault that no reader owned up to. */
  Result fail(Problem problem) throws IOException {
    docket
        .numbered()
        .forEach(
            (id, entry) ->
                failures.put(
                    id,
                    new Problem(
                        problem.code(),
                        Place.of(entry.file().source()),
                        problem.cause(),
                        problem.fix())));
    return finish(List.of(), NOTHING_WRITTEN);
  }

  Result run() throws IOException {
    lane.table().ifPresent(Crawled::requireNone);
    try {
      lane.table()
          .ifPresent(
              table -> Keying.checkAgrees(table.layout().definition(), request.options().key()));
    } catch (BadText e) {
      throw e.at(Code.BAD_DEFINITION, Place.of(request.table())).toException();
    }
    if (!request.dryRun() && fragments.undoUpsert()) {
      return again();
    }
    List<DataReader> readers = open();
    Workshop.Batch batch = workshop.write(lane.table(), readers);
    failures.putAll(batch.written().failures());
    if (request.options().overwrites()) {
      new OverwriteGuard(parts, request, lane.table(), docket)
          .refusalOf(batch.written())
          .ifPresent(
              refusal ->
                  batch
                      .written()
                      .results()
                      .keySet()
                      .forEach(load -> failures.put(load, refusal.apply(load))));
    }
    if (!request.dryRun() && fragments.dropTable(batch.written())) {
      return again();
    }
    boolean allFailed = failures.keySet().containsAll(batch.written().results().keySet());
    return finish(readers, allFailed ? NOTHING_WRITTEN : batch);
  }

  /** Leaves all files to another round, as the table is no longer what they were judged by. */
  private Result again() {
    return new Result(
        List.of(),
        Stream.concat(
                Stream.concat(docket.numbered().values().stream(), docket.skipped().stream())
                    .map(Docket.Entry::file),
                docket.deferred().stream())
            .toList(),
        Optional.empty(),
        Optional.empty(),
        List.of(),
        Optional.empty());
  }

  private List<DataReader> open() throws IOException {
    Columns known =
        Columns.of(
            request.table(),
            lane.table()
                .map(table -> table.layout().definition())
                .orElseGet(TableDefinition::empty),
            request.options());
    LoadOptions.NewColumns newColumns = request.options().newColumns();
    FolderColumns keys =
        new FolderColumns(
            docket.numbered().values().stream()
                .map(entry -> entry.file().arrival().path())
                .toList(),
            known,
            lane.table().isEmpty() || newColumns == LoadOptions.NewColumns.ADD,
            request.options().file());
    List<DataReader> readers = new ArrayList<>();
    for (long id : docket.numbered().keySet()) {
      Candidate file = docket.entry(id).file();
      try {
        if (file.unreadable() != null) {
          failures.put(id, file.unreadable());
        } else if (docket.entry(id).verdict().loads()) {
          Path path = file.arrival().path();
          readers.add(
              keys.addTo(
                  file.asLoad(id)
                      .open(request.options().file(), keys.expectedIn(path), workshop.engine()),
                  path));
        }
      } catch (FirnException | NoSuchFileException e) {
        failures.put(id, Problem.of(e).get(0));
      }
    }
    if (!keys.leftOut().isEmpty() && newColumns == LoadOptions.NewColumns.FAIL) {
      remarks.add(
          request.table()
              + " has no column for the folders' "
              + Words.quoteAll(keys.leftOut())
              + "; 'new-columns: add' would make one");
    }
    return readers;
  }

  private Result finish(List<DataReader> readers, Workshop.Batch batch) throws IOException {
    Written written = batch.written();
    Retirement retirement = new Retirement(workshop.engine(), parts.ledger());
    List<Load> loads = new ArrayList<>();
    docket
        .numbered()
        .forEach(
            (id, entry) -> loads.add(settle(id, entry, written.results().get(id), retirement)));
    for (Docket.Entry entry : docket.skipped()) {
      withdrawStart(entry, retirement);
      loads.add(
          requireNonNull(entry.verdict().skippedFor())
              .with(Outcome.SKIPPED, Load.Rows.NONE, null, null));
    }
    Optional<List<Field>> created =
        batch
            .layout()
            .filter(unused -> lane.table().isEmpty())
            .map(layout -> layout.definition().fields());
    List<String> notes = batch.notes(request.table(), readers);
    notes.addAll(remarks);
    if (created.isEmpty()
        && !request.options().upserts()
        && (!request.options().key().isEmpty() || request.options().orderBy() != null)) {
      notes.add("no row was matched by key: 'key' and 'order-by' take effect with 'mode: upsert'");
    }
    if (request.dryRun()) {
      return new Result(
          loads,
          List.of(),
          Optional.empty(),
          created,
          notes,
          batch
              .layout()
              .map(
                  layout ->
                      Previews.of(
                          request.table(),
                          layout,
                          written.files(),
                          readers,
                          parts.workshop().queries())));
    }
    workshop.progress().report("committing");
    if (request.options().overwrites() && !written.results().isEmpty()) {
      lane.table()
          .ifPresent(
              table ->
                  retirement.overwrite(table, written.files(), request.options().overwriteScope()));
    }
    lane.reshape(batch.layout(), batch.evolution());
    int trace = lane.table().map(table -> table.layout().traceField()).orElse(0);
    Changes changes =
        request.options().upserts()
            ? written.changes()
            : lane.table()
                .map(table -> retirement.changes(table, workshop::newPath).changes())
                .orElse(Changes.NONE)
                .plus(written.files());
    Debt rejects =
        parts.rejects().promise(request.table(), written.rejects(), retirement.withRejects());
    Optional<Long> snapshot =
        lane.commit(
            new Batch(loads, trace, retirement.outcomes(), Map.of(), written.readings(), rejects),
            changes);
    fragments.undoOverwrites(loads);
    return new Result(
        loads.stream().map(load -> load.landed(trace, snapshot.orElse(null))).toList(),
        docket.deferred(),
        snapshot,
        created,
        notes,
        Optional.empty());
  }

  private Load settle(
      long id, Docket.Entry entry, Written.@Nullable Result result, Retirement retirement) {
    Candidate file = entry.file();
    Verdict verdict = entry.verdict();
    Load.Origin origin =
        new Load.Origin(
            startedMillis,
            request.rule(),
            request.job(),
            file.arrival().run(),
            request.options().overwrites(),
            request.options().upserts(),
            file.arrival().provisional(),
            file.inode());
    Load load =
        new Load(
            id,
            request.table(),
            file.source(),
            file.content(),
            origin,
            Outcome.FAILED,
            Load.Rows.NONE,
            0,
            null,
            null,
            null);
    if (result != null) {
      List<Load> replaced =
          origin.displaces()
              ? List.of()
              : Stream.of(verdict.replaces(), verdict.start()).filter(Objects::nonNull).toList();
      replaced.forEach(earlier -> retirement.remove(earlier, Outcome.REPLACED));
      if (!origin.displaces()) {
        lane.table().ifPresent(table -> retirement.sweep(file, !replaced.isEmpty(), table));
      }
      return load.with(
          Outcome.LOADED, result.counts(), replaced.isEmpty() ? null : replaced.get(0).id(), null);
    }
    // Whatever seemed wrong with a file that was being written says nothing of the finished one.
    Optional<Problem> unsteady = file.unsteady();
    if (unsteady.isPresent()) {
      return load.with(Outcome.FAILED, Load.Rows.NONE, null, unsteady.get());
    }
    Problem problem =
        verdict.heldFor() == null ? requireNonNull(failures.get(id)) : verdict.heldFor();
    Optional<Load> start = withdrawStart(entry, retirement);
    return load.with(
        verdict.heldFor() != null
                || problem.code() == Code.SAME_CONTENT
                || problem.code() == Code.FILE_STALE
            ? Outcome.HELD
            : Outcome.FAILED,
        Load.Rows.NONE,
        start.map(Load::id).orElse(null),
        start
            .map(
                taken ->
                    problem.adding(
                        "; the "
                            + Words.count(taken.rows().loaded(), "row")
                            + " of its start, load "
                            + taken.id()
                            + ", went out of the table until it loads whole"))
            .orElse(problem));
  }

  private Optional<Load> withdrawStart(Docket.Entry entry, Retirement retirement) {
    Optional<Load> start =
        Optional.ofNullable(entry.verdict().start()).filter(load -> !load.origin().displaces());
    start.ifPresent(load -> retirement.withdraw(load, entry.file(), lane.table().orElseThrow()));
    return start;
  }
}
