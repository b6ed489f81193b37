package io.firn.ingest.write;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.state.Disk;
import io.firn.core.type.Field;
import io.firn.engine.Engine;
import io.firn.engine.EngineException;
import io.firn.engine.RowSource;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.ParquetReader;
import io.firn.ingest.read.SourceFile;
import io.firn.ingest.read.TextReader;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.convert.Conversion;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Writes the rows of many files into one set of data files, leaving out whole each file that has a
 * fault.
 *
 * <p>Large files go straight to the engine, which is quick, but strict and blind to lines. Small
 * files, and large ones that the engine stumbles on, are staged first. Both meet the same
 * conversion.
 */
final class BatchWriter implements AutoCloseable {
  /** After this many wasted passes, files that have not yet shown a fault are staged too. */
  private static final int PATIENCE = 2;

  private final Workshop workshop;
  private final Layout layout;
  private final Columns columns;
  private final Spelling spelling;
  private final Stage stage;

  private final Map<Long, DataReader> readers = new LinkedHashMap<>();
  private final Map<Long, DataReader.Direct> direct = new LinkedHashMap<>();
  private final Map<Long, Long> shortRowsOfStaged = new LinkedHashMap<>();
  private final Map<Long, Problem> failures = new HashMap<>();

  /**
   * If {@code guessed}, the types were inferred from part of the input, and the first bad value
   * ends the write.
   */
  BatchWriter(Workshop workshop, Layout layout, boolean guessed) throws IOException {
    this.workshop = workshop;
    this.layout = layout;
    this.columns = new Columns("the table " + workshop.table(), layout.definition().fields());
    this.spelling = new Spelling(layout.definition().zone(), guessed);
    this.stage = new Stage(workshop.newPath(), columns.size());
  }

  /** Empty if the guessed types do not hold. */
  Optional<Written> write(List<DataReader> files) throws IOException {
    for (DataReader reader : files) {
      readers.put(reader.file().load(), reader);
      add(reader, reader.file().bytes() >= workshop.directFromBytes());
    }
    for (int pass = 0; !(spelling.guessed() && !failures.isEmpty()); pass++) {
      Tally tally =
          new Tally(load -> spelling.guessed() || isDirectText(load), workshop.progress());
      Path folder = workshop.newPath();
      try {
        List<NewFile> written =
            direct.isEmpty() && shortRowsOfStaged.isEmpty()
                ? List.of()
                : workshop.engine().write(layout, inputs(), tally, folder);
        checkState(
            written.stream().mapToLong(file -> file.metrics().recordCount()).sum() == tally.total(),
            "the rows written are not the rows read");
        if (!failFaultyAndUnsteady(tally)) {
          return Optional.of(new Written(written, counts(tally), failures));
        }
      } catch (EngineException e) {
        if (tally.stopped() && spelling.guessed()) {
          break;
        }
        isolate(e, tally, pass >= PATIENCE - 1);
      }
      Disk.deleteTree(folder);
    }
    return Optional.empty();
  }

  private void add(DataReader reader, boolean mayBeDirect) throws IOException {
    long load = reader.file().load();
    try {
      Optional<DataReader.Direct> way =
          mayBeDirect || !(reader instanceof TextReader)
              ? reader.direct(columns)
              : Optional.empty();
      if (way.isPresent()) {
        direct.put(load, way.get());
      } else {
        workshop.progress().report("reading " + reader.file().place());
        shortRowsOfStaged.put(load, stage.add((TextReader) reader, columns));
      }
    } catch (FirnException e) {
      fail(load, e.problem());
    } catch (NoSuchFileException e) {
      fail(load, Problem.of(e).get(0));
    }
  }

  private List<Engine.Input> inputs() throws IOException {
    Map<DataReader.Direct, List<RowSource.Part>> groups = new LinkedHashMap<>();
    direct.forEach(
        (load, way) ->
            groups
                .computeIfAbsent(way, unused -> new ArrayList<>())
                .add(reader(load).file().part()));
    List<Engine.Input> inputs = new ArrayList<>();
    groups.forEach((way, parts) -> inputs.add(input(way.shape().with(parts), way.mapping())));
    if (!shortRowsOfStaged.isEmpty()) {
      inputs.add(
          input(
              stage.source(List.copyOf(shortRowsOfStaged.keySet())),
              IntStream.range(0, columns.size()).boxed().toList()));
    }
    return inputs;
  }

  private Engine.Input input(RowSource source, List<Integer> mapping) {
    List<Field> fields = layout.definition().fields();
    return new Engine.Input(
        source,
        Conversion.of(
            IntStream.range(0, mapping.size())
                .mapToObj(i -> source.column(mapping.get(i), fields.get(i).type()))
                .toList(),
            layout.definition(),
            column -> spelling));
  }

  /** Says whether any load failed, so that the files just written are of no use. */
  private boolean failFaultyAndUnsteady(Tally tally) {
    int before = failures.size();
    BadValues badValues = new BadValues(workshop.engine(), layout.definition());
    tally
        .faults()
        .forEach(
            (load, fault) -> fail(load, badValues.explain(reader(load).file().place(), fault)));
    readers.keySet().stream()
        .filter(load -> !failures.containsKey(load))
        .forEach(load -> workshop.unsteady().apply(load).ifPresent(problem -> fail(load, problem)));
    return failures.size() > before;
  }

  /** Finds the files that made the engine give up, and stages or fails them. */
  private void isolate(EngineException failure, Tally tally, boolean suspectAll)
      throws IOException {
    if (failure.isOutOfResources()) {
      throw failure;
    }
    List<Long> named =
        direct.keySet().stream()
            .filter(
                load ->
                    tally.stopped()
                        ? tally.faults().containsKey(load)
                        : failure.mentions(reader(load).file().content()))
            .toList();
    int before = direct.size();
    for (long load : named.isEmpty() || suspectAll ? List.copyOf(direct.keySet()) : named) {
      if (isDirectText(load)) {
        direct.remove(load);
        add(reader(load), false);
      } else if (!tally.stopped()) {
        probe(load);
      }
    }
    if (direct.size() == before) {
      throw failure;
    }
  }

  private void probe(long load) {
    SourceFile file = reader(load).file();
    try {
      workshop
          .engine()
          .readThrough(requireNonNull(direct.get(load)).shape().with(List.of(file.part())));
    } catch (EngineException e) {
      fail(load, ParquetReader.unreadable(file, e).problem());
    }
  }

  private Map<Long, Written.Counts> counts(Tally tally) {
    return Maps.toMap(
        Sets.difference(readers.keySet(), failures.keySet()),
        load -> new Written.Counts(tally.rows(load), shortRowsOfStaged.getOrDefault(load, 0L)));
  }

  private boolean isDirectText(long load) {
    return direct.containsKey(load) && reader(load) instanceof TextReader;
  }

  private DataReader reader(long load) {
    return requireNonNull(readers.get(load));
  }

  private void fail(long load, Problem problem) {
    direct.remove(load);
    shortRowsOfStaged.remove(load);
    failures.put(load, problem);
  }

  @Override
  public void close() throws IOException {
    stage.close();
  }
}
