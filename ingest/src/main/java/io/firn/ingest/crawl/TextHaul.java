package io.firn.ingest.crawl;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.firn.core.Json;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.Partitioning;
import io.firn.core.project.TableDefinition;
import io.firn.core.settings.Binder;
import io.firn.core.state.Scratch;
import io.firn.core.type.DataType;
import io.firn.engine.RowRemoval;
import io.firn.ingest.Arrival;
import io.firn.ingest.Candidate;
import io.firn.ingest.Loader;
import io.firn.ingest.Retirement;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.CrawledText;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.FolderValue;
import io.firn.ingest.read.SourceFile;
import io.firn.ingest.read.TextReader;
import io.firn.ingest.write.Workshop;
import io.firn.ingest.write.Written;
import io.firn.lake.Blank;
import io.firn.lake.Changes;
import io.firn.lake.Crawled;
import io.firn.lake.Evolution;
import io.firn.lake.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Takes a table's CSV and JSON files through the write path, each as a load. */
final class TextHaul {
  private final Loader.Parts parts;
  private final Gleaning gleaning;
  private final Path scratch;
  private final FolderKeys keys;
  private final LoadOptions options;
  private final Columns columns;
  private final Map<String, Load> earlier = new HashMap<>();
  private final Map<Long, FoundFile> found = new TreeMap<>();
  private final Map<Long, Candidate> candidates = new HashMap<>();
  private final List<FoundFile> untouched = new ArrayList<>();

  TextHaul(Loader.Parts parts, Gleaning gleaning, Path scratch) {
    this.parts = parts;
    this.gleaning = gleaning;
    this.scratch = scratch;
    this.keys = gleaning.keys(gleaning.fresh());
    ObjectNode given = Json.MAPPER.valueToTree(gleaning.order().job().file());
    this.options =
        Binder.defaults(LoadOptions.class)
            .with(
                given
                    .put("new-columns", "add")
                    .put("missing-columns", "null")
                    .put("on-rename", "load"));
    this.columns = Columns.of(gleaning.name(), definition(), options);
    gleaning
        .table()
        .ifPresent(
            table ->
                parts.ledger().loadedInto(table).forEach(load -> earlier.put(load.source(), load)));
  }

  Haul gather() throws IOException {
    keys.names()
        .forEach(
            key ->
                keys.settle(key, gleaning.typeOf(key), false, () -> gleaning.witness(any -> true)));
    number();
    Workshop workshop =
        new Workshop(
            parts.workshop(),
            gleaning.name(),
            options,
            false,
            Workshop.Effect.ADDS,
            scratch,
            load -> requireNonNull(candidates.get(load)).unsteady(),
            load -> Map.of(),
            unused -> gleaning.order().cancellation().throwIfCancelled());
    List<CrawledText> readers = new ArrayList<>();
    for (long load : found.keySet()) {
      try {
        FoundFile file = requireNonNull(found.get(load));
        readers.add(open(file.path(), requireNonNull(candidates.get(load)), load, keys.of(file)));
      } catch (FirnException | IOException e) {
        leave(load, Problem.of(e).get(0));
      }
    }
    Workshop.Batch batch = workshop.write(gleaning.table(), definition(), List.copyOf(readers));
    gleaning.order().cancellation().throwIfCancelled();
    new TextClashes(gleaning, keys.names(), this::typesIn).refuse(readers, batch.written());
    batch.written().failures().forEach(this::leave);
    batch.notes(gleaning.name(), List.copyOf(readers)).stream()
        .filter(note -> !note.startsWith(gleaning.name() + ": "))
        .forEach(gleaning.order().log());
    return haul(batch, workshop);
  }

  /** Gives a load to each file whose content the table does not have. */
  private void number() {
    Crawler.Order order = gleaning.order();
    List<FoundFile> fresh = gleaning.fresh();
    List<Candidate> hashed =
        Candidate.of(
            Lists.transform(
                fresh,
                file ->
                    new Arrival(
                        file.content(), false, order.run(), order.cancellation()::isCancelled)),
            scratch);
    long next = fresh.isEmpty() ? 0 : parts.ledger().reserve(fresh.size());
    for (int i = 0; i < fresh.size(); i++) {
      Candidate file = hashed.get(i);
      Load before = earlier.get(fresh.get(i).path().toString());
      if (before != null && before.content().equals(file.content())) {
        untouched.add(fresh.get(i));
      } else {
        found.put(next, fresh.get(i));
        candidates.put(next++, file);
      }
    }
  }

  private CrawledText open(Path path, Candidate file, long load, List<FolderValue> values)
      throws IOException {
    if (file.unreadable() != null) {
      throw file.unreadable().toException();
    }
    DataReader reader =
        new SourceFile(load, Place.of(path), file.unpacked(), file.content().bytes())
            .open(options.file(), columns.without(keys.names()), parts.workshop().engine().get());
    if (!(reader instanceof TextReader text)) {
      throw new FirnException(
          Code.BAD_FILE, Place.of(path), "it is compressed Parquet", "unpack it");
    }
    return new CrawledText(text, values, gleaning.order().job()::typeOf);
  }

  private TableDefinition definition() {
    return gleaning
        .table()
        .map(table -> table.layout().definition())
        .orElseGet(
            () ->
                TableDefinition.empty()
                    .partitionedBy(
                        keys.names().stream()
                            .map(key -> new Partitioning(Partitioning.Transform.IDENTITY, key, 0))
                            .toList()));
  }

  /** What a file that is in the table shows of its columns. */
  private Map<String, DataType> typesIn(FoundFile kept) {
    try (Scratch.Folder folder = parts.scratch().newFolder()) {
      CrawledText reader =
          open(
              kept.path(),
              Candidate.of(Arrival.of(kept.content()), folder.path().resolve("source")),
              0,
              List.of());
      reader.sample(columns, false);
      return reader.types();
    } catch (FirnException | IOException e) {
      return Map.of();
    }
  }

  /** Whatever seemed wrong with a file that was being written says nothing of the finished one. */
  private void leave(long load, Problem problem) {
    if (requireNonNull(candidates.get(load)).unsteady().isPresent()) {
      gleaning.findings().await(requireNonNull(found.get(load)));
    } else {
      gleaning.findings().refuse(problem);
    }
  }

  private Haul haul(Workshop.Batch batch, Workshop workshop) {
    Written written = batch.written();
    Retirement retirement = new Retirement(workshop.engine(), parts.ledger());
    gleaning.gone().stream()
        .map(earlier::get)
        .filter(Objects::nonNull)
        .forEach(load -> retirement.remove(load, Outcome.REMOVED));
    List<Load> loads = new ArrayList<>();
    List<FoundFile> taken = new ArrayList<>(untouched);
    new TreeMap<>(written.results())
        .forEach(
            (id, result) -> {
              Candidate file = requireNonNull(candidates.get(id));
              String source = requireNonNull(found.get(id)).path().toString();
              Optional<Load> replaced = Optional.ofNullable(earlier.get(source));
              replaced.ifPresent(load -> retirement.remove(load, Outcome.REPLACED));
              taken.add(requireNonNull(found.get(id)));
              loads.add(
                  new Load(
                      id,
                      gleaning.name(),
                      source,
                      file.content(),
                      new Load.Origin(
                          parts.workshop().clock().millis(),
                          null,
                          gleaning.order().name(),
                          gleaning.order().run(),
                          false,
                          false,
                          false,
                          file.inode()),
                      Outcome.LOADED,
                      result.counts(),
                      0,
                      replaced.map(Load::id).orElse(null),
                      null,
                      null));
            });
    RowRemoval removal =
        gleaning
            .table()
            .map(table -> retirement.changes(table, workshop::newPath))
            .orElse(new RowRemoval(Changes.NONE, 0));
    Optional<Evolution> evolution = batch.evolution().filter(unused -> !loads.isEmpty());
    return new Haul(
        batch
            .layout()
            // Headers alone would make every column a string.
            .filter(unused -> gleaning.table().isEmpty() && !written.files().isEmpty())
            .map(layout -> new Blank(layout, null, Crawled.properties(gleaning.folder(), false))),
        lane -> evolution.ifPresent(lane::evolve),
        evolution.stream()
            .flatMap(change -> change.details().stream())
            .map(
                detail ->
                    detail.action().sign()
                        + " "
                        + detail.text().replaceFirst("^column (\\S+):", "$1"))
            .toList(),
        new Batch(
            loads,
            batch.layout().map(Layout::traceField).orElse(0),
            retirement.outcomes(),
            Map.of(),
            Map.of(),
            null),
        removal.changes().plus(written.files()),
        taken,
        untouched.size(),
        loads.stream().mapToLong(load -> load.rows().loaded()).sum(),
        removal.rows());
  }
}
