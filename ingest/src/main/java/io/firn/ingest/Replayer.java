package io.firn.ingest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Closer;
import io.firn.core.ExactJson;
import io.firn.core.Json;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.core.settings.Binder;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Debt;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.FolderColumns;
import io.firn.ingest.read.RejectedRows;
import io.firn.ingest.read.SourceFile;
import io.firn.ingest.write.Reading;
import io.firn.ingest.write.Workshop;
import io.firn.ingest.write.Written;
import io.firn.lake.LakeTable;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Loads a table's rejects again. A row that gets in joins its own load, so that undoing or
 * replacing that load takes it out too.
 */
final class Replayer {
  private final Loader.Parts parts;
  private final Lanes.Lane lane;
  private final Path folder;
  private final Progress progress;
  private final List<Problem> problems = new ArrayList<>();

  /** What the ledger has for each load among the rejects. */
  private final Map<Long, Optional<Ledger.Rejecting>> owners = new HashMap<>();

  /** The lines of the rejects that are to be loaded again, by their load. */
  private final Map<Long, List<Long>> lines = new LinkedHashMap<>();

  /** The loads with a reject that has a key by a name that its column has since lost. */
  private final Set<Long> outdated = new HashSet<>();

  private long loaded;
  private long superseded;
  private long rejected;
  private long overwritten;
  private @Nullable Long snapshot;

  Replayer(Loader.Parts parts, Lanes.Lane lane, Path folder, Progress progress) {
    this.parts = parts;
    this.lane = lane;
    this.folder = folder;
    this.progress = progress;
  }

  /** Takes the way from a load, and the options that it had, to the options to use now. */
  Replayed replay(TableName name, BiFunction<Load, LoadOptions, LoadOptions> optionsNow)
      throws IOException {
    if (name.table().endsWith("_rejects") && parts.lake().find(name.rejects()).isEmpty()) {
      throw new FirnException(
          Code.BAD_CALL,
          Place.of(name),
          "this table has no rejects of its own",
          "name the table, and not its rejects");
    }
    if (lane.table().isEmpty() && parts.lake().find(name.rejects()).isPresent()) {
      // A stream has rejected all that came for the table.
      fetch(name.rejects(), null);
      return new Replayed(name, 0, 0, rejected, overwritten, null, List.of(), 0);
    }
    LakeTable table =
        lane.table()
            .orElseThrow(
                () ->
                    new FirnException(
                        Code.NOT_FOUND,
                        Place.of(name),
                        "there is no such table",
                        "check its name in 'firn status'"));
    List<Load> overwrites =
        parts.ledger().loadedInto(table).stream()
            .filter(load -> load.origin().overwrites())
            .toList();
    // A load that an overwrite came after is written alone, to see where its rows fall.
    record Group(LoadOptions options, boolean byKey, @Nullable Load beforeOverwrite) {}
    Map<Group, Map<Long, Reading>> groups = new LinkedHashMap<>();
    if (parts.lake().find(name.rejects()).isPresent()) {
      fetch(name.rejects(), table);
    }
    for (long id : lines.keySet()) {
      Load load = ownerOf(id).load();
      Reading reading = Json.read(requireNonNull(ownerOf(id).reading()), Reading.class);
      groups
          .computeIfAbsent(
              new Group(
                  optionsOf(load, reading, optionsNow),
                  load.origin().byKey(),
                  overwrites.stream().anyMatch(later -> later.overwritesAfter(load)) ? load : null),
              unused -> new LinkedHashMap<>())
          .put(id, reading);
    }
    for (Map.Entry<Group, Map<Long, Reading>> group : groups.entrySet()) {
      List<DataReader> readers = new ArrayList<>();
      for (Map.Entry<Long, Reading> load : group.getValue().entrySet()) {
        long id = load.getKey();
        readers.add(readerOf(ownerOf(id).load(), load.getValue(), group.getKey().options()));
      }
      commit(
          new Workshop(
              parts.workshop(),
              name,
              group.getKey().options(),
              true,
              group.getKey().byKey() ? Workshop.Effect.REPLAYS_BY_KEY : Workshop.Effect.ADDS,
              folder,
              id -> Optional.empty(),
              id -> requireNonNull(group.getValue().get(id)).signs(),
              progress),
          readers,
          group.getKey().beforeOverwrite());
    }
    return new Replayed(
        name,
        loaded - superseded,
        superseded,
        rejected - loaded,
        overwritten,
        snapshot,
        problems,
        0);
  }

  /** A record does what it did when it came, whatever its job's mode is now. */
  private LoadOptions optionsOf(
      Load load, Reading reading, BiFunction<Load, LoadOptions, LoadOptions> optionsNow) {
    LoadOptions then = Binder.defaults(LoadOptions.class).with(reading.options());
    if (reading.custom() == Spelling.Custom.RECORDS && outdated.contains(load.id())) {
      // The stream kept only the keys that were unknown then, so ignoring this one would lose it.
      then = then.with(ExactJson.object().put("new-columns", "fail"));
    }
    return optionsNow
        .apply(load, then)
        .with(
            ExactJson.object()
                .<ObjectNode>set("key", Json.MAPPER.valueToTree(then.key()))
                .put("order-by", then.orderBy())
                .put("mode", then.upserts() ? "upsert" : "append")
                .put("on-bad-row", "reject")
                .putNull("max-bad-rows"));
  }

  private DataReader readerOf(Load load, Reading reading, LoadOptions options) throws IOException {
    Path file = fileOf(load.id());
    DataReader rows =
        RejectedRows.of(
            new SourceFile(load.id(), Place.of(load.source()), file, Files.size(file)),
            reading.csv(),
            reading.custom(),
            options.file(),
            linesOf(load.id()));
    if (reading.custom() == Spelling.Custom.RECORDS) {
      return rows;
    }
    Path source = Path.of(load.source());
    Columns table =
        Columns.of(load.table(), lane.table().orElseThrow().layout().definition(), options);
    return new FolderColumns(List.of(source), table, false, options.file()).addTo(rows, source);
  }

  /** Writes each load's rejected text to a file, and notes its lines. */
  private void fetch(TableName rejects, @Nullable LakeTable table) throws IOException {
    FormerNames former = table == null ? new FormerNames(Set.of()) : FormerNames.of(table);
    try (Closer files = Closer.create()) {
      AtomicReference<Writer> current = new AtomicReference<>(Writer.nullWriter());
      files.register(() -> requireNonNull(current.get()).close());
      parts
          .workshop()
          .queries()
          .run(
              "SELECT _load, line, original, source FROM \"%s\".\"%s\" ORDER BY 1, 2"
                  .formatted(rejects.database(), rejects.table()),
              row -> {
                long load = row.get(0).asLong();
                rejected++;
                Optional<Ledger.Rejecting> owner =
                    owners.computeIfAbsent(
                        load, id -> parts.ledger().rejecting(id, row.get(3).asText(), table));
                if (owner.filter(Ledger.Rejecting::isInTable).isEmpty()) {
                  // What a stream rejects before it reaches a table is a load into the rejects
                  // themselves.
                  overwritten +=
                      owner.filter(other -> !other.load().table().equals(rejects)).isPresent()
                          ? 1
                          : 0;
                  return;
                }
                if (former.areKeysIn(row.get(2).asText())) {
                  outdated.add(load);
                }
                try {
                  if (!lines.containsKey(load)) {
                    requireNonNull(current.getAndSet(Files.newBufferedWriter(fileOf(load))))
                        .close();
                  }
                  lines.computeIfAbsent(load, unused -> new ArrayList<>()).add(row.get(1).asLong());
                  requireNonNull(current.get()).append(row.get(2).asText()).append('\n');
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    }
  }

  private Ledger.Rejecting ownerOf(long id) {
    return requireNonNull(owners.get(id)).orElseThrow();
  }

  private List<Long> linesOf(long id) {
    return requireNonNull(lines.get(id));
  }

  private void commit(Workshop workshop, List<DataReader> readers, @Nullable Load beforeOverwrite)
      throws IOException {
    Workshop.Batch batch = workshop.write(lane.table(), readers);
    Written written = batch.written();
    problems.addAll(written.failures().values());
    if (beforeOverwrite != null
        && new Retirement(workshop.engine(), parts.ledger())
            .meetsLaterOverwrite(lane.table().orElseThrow(), beforeOverwrite, written.files())) {
      overwritten += linesOf(beforeOverwrite.id()).size();
      return;
    }
    lane.reshape(batch.layout(), batch.evolution());
    // All of a load's rejects are written anew, so that those which stay get today's reason.
    Debt rejects =
        parts.rejects().promise(workshop.table(), written.rejects(), written.results().keySet());
    Map<Long, Batch.Replay> replayed = new HashMap<>();
    written
        .results()
        .forEach(
            (id, result) ->
                replayed.put(id, new Batch.Replay(ownerOf(id).load().source(), result.counts())));
    snapshot =
        lane.commit(
                new Batch(List.of(), 0, Map.of(), replayed, Map.of(), rejects), written.changes())
            .orElse(snapshot);
    loaded += written.results().values().stream().mapToLong(Written.Result::rows).sum();
    superseded +=
        replayed.values().stream().mapToLong(replay -> replay.rows().byKey().superseded()).sum();
  }

  private Path fileOf(long load) {
    return folder.resolve(load + ".rejected");
  }
}
