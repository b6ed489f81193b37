package io.firn.ingest;

import com.google.common.collect.Lists;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.state.Scratch;
import io.firn.engine.Engine;
import io.firn.engine.RowRemoval;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.lake.Changes;
import io.firn.lake.LakeTable;
import io.firn.lake.Layout;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Loads files into tables, each once, and takes loads out again. */
public final class Loader {
  /** Below this size, staging a text file costs less than the engine's start on it. */
  public static final long DIRECT_FROM_BYTES = 1 << 20;

  private static final int FILES_PER_COMMIT = 5_000;

  /** What a loader works with. The engine is started only when there are rows to move. */
  public record Parts(
      Lanes lanes,
      Ledger ledger,
      Supplier<Engine> engine,
      Scratch scratch,
      InstantSource clock,
      long directFromBytes) {}

  private final Parts parts;

  public Loader(Parts parts) {
    this.parts = parts;
  }

  /** Loads the files that can be loaded. The receipt says what kept each of the others out. */
  public Receipt load(LoadRequest request, Progress progress) {
    Instant started = parts.clock.instant();
    List<Load> loads = new ArrayList<>();
    Optional<Long> snapshot = Optional.empty();
    Optional<Layout> created = Optional.empty();
    for (List<Arrival> files : Lists.partition(request.files(), FILES_PER_COMMIT)) {
      progress.report("hashing " + Words.count(files.size(), "file"));
      for (List<Candidate> left = files.stream().map(Candidate::of).toList(); !left.isEmpty(); ) {
        Round.Result result = round(request, left, progress);
        loads.addAll(result.loads());
        snapshot = result.snapshot().isPresent() ? result.snapshot() : snapshot;
        created = created.or(result::created);
        left = result.deferred();
      }
    }
    return Receipt.of(
        request.table(),
        loads,
        created.map(layout -> layout.definition().fields()).orElse(null),
        snapshot.orElse(null),
        Duration.between(started, parts.clock.instant()));
  }

  private Round.Result round(LoadRequest request, List<Candidate> files, Progress progress) {
    return parts.lanes.enter(
        request.table(),
        progress,
        lane -> {
          try (Scratch.Folder folder = parts.scratch.newFolder()) {
            return new Round(parts, request, lane, progress).run(files, folder.path());
          }
        });
  }

  /** Takes a load's rows out of its table, and leaves all others alone. */
  public Undone undo(long id, Progress progress) {
    parts.ledger.reconcile();
    Place place = Place.of("load " + id);
    TableName name =
        parts
            .ledger
            .find(id)
            .map(Load::table)
            .orElseThrow(
                () ->
                    new FirnException(
                        Code.NOT_FOUND,
                        place,
                        "there is no such load",
                        "find its id with: firn sql 'SELECT * FROM firn.loads'"));
    return parts.lanes.enter(
        name,
        progress,
        lane -> {
          Load load = parts.ledger.find(id).orElseThrow();
          Optional<LakeTable> table =
              lane.table().filter(found -> parts.ledger.belongsTo(load, found));
          if (load.outcome() != Outcome.LOADED || table.isEmpty()) {
            throw new FirnException(
                Code.NOT_REVERSIBLE,
                place,
                "it has no rows to take out: "
                    + (load.outcome() == Outcome.LOADED
                        ? "its table was dropped"
                        : "its outcome is '" + load.outcome().word() + "'"),
                "undo a load whose outcome in firn.loads is 'loaded'");
          }
          Layout layout = table.get().layout();
          if (!load.isTracedIn(layout)) {
            throw new FirnException(
                Code.NOT_REVERSIBLE,
                place,
                "its rows in " + name + " have no _load to find them by (trace: false)",
                "set 'trace: true' on the table, so that later loads can be undone");
          }
          try (Scratch.Folder folder = parts.scratch.newFolder()) {
            RowRemoval removal =
                load.rows().loaded() == 0
                    ? new RowRemoval(Changes.NONE, 0)
                    : parts
                        .engine
                        .get()
                        .removeLoads(table.get(), Set.of(id), folder.path().resolve("deletes"));
            Optional<Long> snapshot =
                lane.commit(
                    new Batch(List.of(), Map.of(id, Outcome.UNDONE), layout.traceField()),
                    removal.changes());
            return new Undone(id, name, load.source(), removal.rows(), snapshot.orElse(null));
          }
        });
  }
}
