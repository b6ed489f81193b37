package io.firn.ingest;

import com.google.common.collect.Lists;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Home;
import io.firn.core.state.Locks;
import io.firn.core.state.Scratch;
import io.firn.engine.SparkWork;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Debt;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Parcel;
import io.firn.ingest.write.Workshop;
import io.firn.lake.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Loads files into tables, each once; loads rejects again; and takes loads out. */
public final class Loader {
  /** Below this size, staging a text file costs less than the engine's start on it. */
  public static final long DIRECT_FROM_BYTES = 1 << 20;

  public static final int FILES_PER_COMMIT = 5_000;

  /** What a loader works with. */
  public record Parts(
      Home home, Lake lake, Lanes lanes, Ledger ledger, Scratch scratch, Workshop.Parts workshop) {
    public Locks locks() {
      return ledger.state().locks();
    }

    public Parts on(@Nullable SparkWork spark) {
      return new Parts(home, lake, lanes, ledger, scratch, workshop.on(spark));
    }

    RejectsKeeper rejects() {
      return new RejectsKeeper(this);
    }
  }

  private interface Work<T> {
    T in(Lanes.Lane lane, Path folder) throws IOException;
  }

  private final Parts parts;

  public Loader(Parts parts) {
    this.parts = parts;
  }

  /** A loader whose rows Spark moves. */
  public Loader on(SparkWork spark) {
    return new Loader(parts.on(spark));
  }

  /** Loads the files that can be loaded. The receipt says what kept each of the others out. */
  public Receipt load(LoadRequest request, Progress progress) {
    Instant started = parts.workshop.clock().instant();
    if (request.options().rejects()) {
      parts.rejects().requireUsable(request.table());
    }
    List<Round.Result> rounds = new ArrayList<>();
    Portions portions = Portions.of(request, parts);
    rounds.add(
        new Round.Result(
            portions.skipped(),
            List.of(),
            Optional.empty(),
            Optional.empty(),
            List.of(),
            Optional.empty()));
    for (List<Arrival> files : portions.commits()) {
      progress.report("hashing " + Words.count(files.size(), "file"));
      try (Scratch.Folder contents = parts.scratch.newFolder()) {
        load(request, Candidate.of(files, contents.path()), rounds, progress);
      }
    }
    return Receipt.of(
        request.table(), rounds, Duration.between(started, parts.workshop.clock().instant()));
  }

  private void load(
      LoadRequest request, List<Candidate> files, List<Round.Result> rounds, Progress progress) {
    Round.Result result;
    try {
      result =
          inLane(
              request.table(),
              progress,
              (lane, folder) -> new Round(parts, request, files, lane, folder, progress).run());
    } catch (RuntimeException e) {
      Problem problem = Problem.of(e).get(0);
      if (problem.code() != Code.INTERNAL
          || request.options().overwrites()
          || (files.size() == 1 && request.files().size() == 1 && request.rule() == null)) {
        throw e;
      }
      // A fault of Firn's own that one file sets off must not hold up the others either.
      if (files.size() > 1) {
        Lists.partition(files, (files.size() + 1) / 2)
            .forEach(half -> load(request, half, rounds, progress));
        return;
      }
      result =
          inLane(
              request.table(),
              progress,
              (lane, folder) ->
                  new Round(parts, request, files, lane, folder, progress).fail(problem));
    }
    rounds.add(result);
    if (!result.deferred().isEmpty()) {
      load(request, result.deferred(), rounds, progress);
    }
  }

  /**
   * Loads a stream's parcel once, or gives what is wrong with it as a whole.
   *
   * @param fixed the columns that the table must have, if it is one of Firn's own
   */
  public Optional<Problem> deliver(
      Parcel parcel, Path content, LoadOptions options, @Nullable TableDefinition fixed) {
    try {
      return inLane(
          parcel.table(),
          Progress.NONE,
          (lane, folder) ->
              new ParcelLoad(parts, parcel, content, lane, folder).run(options, fixed));
    } catch (FirnException e) {
      if (e.problem().code().kind() != Code.Kind.DATA) {
        throw e;
      }
      return Optional.of(e.problem());
    }
  }

  /** Takes a load's rows and rejects out, and leaves all others alone. */
  public Undone undo(long id, Progress progress) {
    parts.ledger.reconcile();
    return inLane(
        parts.ledger.tableOf(require(id)),
        progress,
        (lane, folder) -> new Undoer(parts, lane).undo(require(id)));
  }

  /** Takes out the rows of batches that have been summed up. Their sum keeps its counts. */
  public void removeSummed(TableName table, Set<Long> batches, Progress progress) {
    inLane(
        table,
        progress,
        (lane, folder) ->
            lane.commit(
                Batch.of(Map.of(), null),
                parts
                    .workshop
                    .engine()
                    .get()
                    .removeLoads(lane.table().orElseThrow(), batches, folder.resolve("deletes"))
                    .changes()));
  }

  private Load require(long id) {
    return parts
        .ledger
        .find(id)
        .orElseThrow(
            () ->
                new FirnException(
                    Code.NOT_FOUND,
                    Place.of("load " + id),
                    "there is no such load",
                    "find its id with: firn sql 'SELECT * FROM firn.loads'"));
  }

  /** Takes the way from a load, and the options that it had, to the options to use now. */
  public Replayed replay(
      TableName table, BiFunction<Load, LoadOptions, LoadOptions> optionsNow, Progress progress) {
    return inLane(
        table,
        progress,
        (lane, folder) -> new Replayer(parts, lane, folder, progress).replay(table, optionsNow));
  }

  /** Finishes what a process that died between two steps left undone. */
  public void catchUp() {
    parts.ledger.reconcile();
    parts.ledger.debts().stream()
        .map(Debt::table)
        .distinct()
        .forEach(table -> inLane(table, Progress.NONE, (lane, folder) -> table));
  }

  /**
   * Catches up as far as it can without waiting or failing, since one table's trouble is not the
   * others'. Gives a note on each table that stays behind.
   */
  public List<String> catchUpWhereFree() {
    List<String> notes = new ArrayList<>();
    for (TableName table : parts.ledger.unsettled()) {
      try {
        parts.lake.find(table).ifPresent(parts.ledger::reconcile);
        if (parts.ledger.owes(table)) {
          inLane(
              table,
              waiting -> {
                throw new CancellationException(waiting);
              },
              (lane, folder) -> table);
        }
      } catch (CancellationException busy) {
        // Whoever has the lane pays the debt, or else the next statement does.
      } catch (RuntimeException e) {
        notes.add(
            "the last load into "
                + table
                + " is not yet wholly recorded: "
                + Problem.of(e).get(0).sentence());
      }
    }
    return notes;
  }

  private <T> T inLane(TableName table, Progress progress, Work<T> work) {
    return parts.lanes.enter(
        table,
        progress,
        lane -> {
          parts.rejects().pay(table, progress);
          try (Scratch.Folder folder = parts.scratch.newFolder()) {
            T result = work.in(lane, folder.path());
            parts.rejects().pay(table, progress);
            return result;
          }
        });
  }
}
