package io.firn.ingest.write;

import com.google.common.collect.Sets;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.settings.Binder;
import io.firn.engine.Engine;
import io.firn.engine.KeyCounts;
import io.firn.engine.Queries;
import io.firn.engine.RowObserver;
import io.firn.engine.SparkWork;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.Sample;
import io.firn.ingest.read.Shaper;
import io.firn.ingest.read.TextReader;
import io.firn.lake.Changes;
import io.firn.lake.Evolution;
import io.firn.lake.LakeTable;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.convert.Sign;
import io.firn.sql.quality.Quality;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one batch of files for a table, giving the table the columns that they need where the
 * options allow.
 *
 * @param checksRowsOnly whether the rows are rejects, to which the rules about a whole file do not
 *     apply
 * @param unsteady the problem of a load whose file has changed since it was hashed
 * @param knownSigns what an earlier reading of a load's file showed
 */
public record Workshop(
    Parts parts,
    TableName table,
    LoadOptions options,
    boolean checksRowsOnly,
    Effect effect,
    Path folder,
    LongFunction<Optional<Problem>> unsteady,
    LongFunction<Map<String, Set<Sign>>> knownSigns,
    Progress progress) {

  /** What a batch does to the rows that are in the table. */
  public enum Effect {
    ADDS,
    CHANGES_BY_KEY,
    /** As that, by records that are only as new as their loads. */
    REPLAYS_BY_KEY;

    public static Effect of(boolean byKey) {
      return byKey ? CHANGES_BY_KEY : ADDS;
    }
  }

  /**
   * What every batch works with. The engine is started only when there are rows to move.
   *
   * @param directFromBytes the size from which a text file goes straight to the engine
   * @param spark the session that moves the rows, unless DuckDB does
   */
  public record Parts(
      Supplier<Engine> engine,
      Queries queries,
      InstantSource clock,
      long directFromBytes,
      @Nullable SparkWork spark) {
    /** Spark reads even small files for itself, as there may be many. */
    public Parts on(@Nullable SparkWork session) {
      return session == null ? this : new Parts(engine, queries, clock, 0, session);
    }
  }

  /**
   * Rows, and the table that they were written for.
   *
   * @param layout empty if there is no table, and nothing to make one from
   * @param evolution what must be committed first, if the table exists and has to change
   * @param notes by load
   */
  public record Batch(
      Optional<Layout> layout,
      Optional<Evolution> evolution,
      Written written,
      Map<Long, List<String>> notes) {
    /** What was made of the table and of the files that loaded, which a user might not expect. */
    public List<String> notes(TableName table, List<DataReader> readers) {
      List<String> all = new ArrayList<>();
      evolution.stream()
          .flatMap(change -> change.details().stream())
          .forEach(detail -> all.add(table + ": " + detail.action().sign() + " " + detail.text()));
      for (DataReader reader : readers) {
        Written.Result result = written.results().get(reader.file().load());
        if (result != null) {
          Stream.concat(
                  reader.notes().stream(),
                  notes.getOrDefault(reader.file().load(), List.of()).stream())
              .forEach(note -> all.add(reader.file().place() + ": " + note));
          result
              .firstReject()
              .ifPresent(
                  first -> all.add("first reject at " + first.place() + ": " + first.cause()));
        }
      }
      return all;
    }
  }

  /** For the records of a stream, whose batches are no unit that a rule could be about. */
  public static Workshop ofRecords(
      Parts parts, TableName table, LoadOptions options, Effect effect, Path folder) {
    return withoutFiles(parts, table, options, true, effect, folder);
  }

  public static Workshop ofStatement(Parts parts, TableName table, Path folder) {
    return withoutFiles(
        parts, table, Binder.defaults(LoadOptions.class), false, Effect.ADDS, folder);
  }

  private static Workshop withoutFiles(
      Parts parts,
      TableName table,
      LoadOptions options,
      boolean checksRowsOnly,
      Effect effect,
      Path folder) {
    return new Workshop(
        parts,
        table,
        options,
        checksRowsOnly,
        effect,
        folder,
        load -> Optional.empty(),
        load -> Map.of(),
        Progress.NONE);
  }

  /** Writes rows that are for no table. */
  public Written write(Layout layout, DataReader file) throws IOException {
    return write(Optional.empty(), layout, List.of(file), Set.of(), Optional.empty()).orElseThrow();
  }

  List<NewFile> write(Layout layout, List<Engine.Input> inputs, RowObserver observer, Path output) {
    return parts.spark == null
        ? engine().write(layout, inputs, observer, output)
        : engine().write(layout, inputs, observer, parts.spark);
  }

  public Engine engine() {
    return parts.engine.get();
  }

  /** Types come from the first rows. Only if a later one does not fit is everything read twice. */
  public Batch write(Optional<LakeTable> existing, List<DataReader> files) throws IOException {
    if (existing.isPresent() && options.newColumns() == LoadOptions.NewColumns.FAIL) {
      Layout layout = existing.get().layout();
      return new Batch(
          Optional.of(layout),
          Optional.empty(),
          write(existing, layout, files, Set.of(), Optional.empty()).orElseThrow(),
          Map.of());
    }
    return write(
        existing,
        existing
            .map(found -> found.layout().definition())
            .orElseGet(() -> TableDefinition.empty().keyedAs(options)),
        files);
  }

  /** Writes rows that are for no table, in some columns and those that the files bring. */
  public Batch writeFor(TableDefinition declared, List<DataReader> files) throws IOException {
    return write(Optional.empty(), declared, files);
  }

  /** Takes the table as it is, or what a new one starts from. */
  public Batch write(Optional<LakeTable> existing, TableDefinition current, List<DataReader> files)
      throws IOException {
    Map<Long, Problem> failures = new HashMap<>();
    Optional<Batch> batch = Optional.empty();
    for (boolean whole = false; batch.isEmpty(); whole = true) {
      batch =
          shapeAndWrite(
              existing,
              current,
              files.stream().filter(file -> !failures.containsKey(file.file().load())).toList(),
              whole,
              failures);
    }
    return batch.get();
  }

  /**
   * Empty if it must be done again: on all rows, or without files that failed and should have no
   * say in the columns.
   */
  private Optional<Batch> shapeAndWrite(
      Optional<LakeTable> existing,
      TableDefinition current,
      List<DataReader> files,
      boolean whole,
      Map<Long, Problem> failures)
      throws IOException {
    Shaper shaper = new Shaper(table, current, options);
    Map<DataReader, Sample> samples = sample(files, shaper, whole, failures);
    boolean ignores = existing.isPresent() && options.newColumns() == LoadOptions.NewColumns.IGNORE;
    TableDefinition wanted = ignores ? current : shaper.shape(samples.values());
    if (wanted.columns().isEmpty()) {
      return Optional.of(
          new Batch(
              Optional.empty(),
              Optional.empty(),
              ofNoColumns(samples.keySet(), failures),
              Map.of()));
    }
    Optional<Evolution> evolution =
        existing
            .filter(unused -> !wanted.equals(current))
            .map(found -> new Evolution(found, wanted));
    evolution
        .map(Evolution::problems)
        .filter(problems -> !problems.isEmpty())
        .ifPresent(
            problems -> {
              throw new FirnException(problems);
            });
    Layout layout =
        evolution
            .map(Evolution::layout)
            .or(() -> existing.map(LakeTable::layout))
            .orElseGet(() -> layoutOfNew(wanted));
    boolean isGuess = !ignores && !samples.values().stream().allMatch(Sample::whole);
    Optional<Written> written =
        write(
            existing,
            layout,
            List.copyOf(samples.keySet()),
            shaper.extras(wanted, samples.values()),
            Optional.of(
                    Sets.difference(wanted.columns().keySet(), current.columns().keySet())
                        .immutableCopy())
                .filter(unused -> isGuess)
                .map(Set::copyOf));
    written.ifPresent(rows -> failures.putAll(rows.failures()));
    if (written.isEmpty()
        || (!wanted.equals(current)
            && !written.get().failures().isEmpty()
            && (existing.isPresent()
                || written.get().results().isEmpty()
                || options.newColumns() == LoadOptions.NewColumns.ADD))) {
      return Optional.empty();
    }
    Map<Long, List<String>> notes = new HashMap<>();
    samples.forEach(
        (file, sample) ->
            notes.put(
                file.file().load(),
                !ignores || shaper.unknownIn(sample).isEmpty()
                    ? List.of()
                    : List.of("ignored " + Words.quoteAll(shaper.unknownIn(sample)))));
    return Optional.of(
        new Batch(Optional.of(layout), evolution, written.get().besides(failures), notes));
  }

  private Layout layoutOfNew(TableDefinition wanted) {
    try {
      wanted.checkKey();
      wanted.checkOrder();
      return Layout.of(wanted);
    } catch (BadText e) {
      throw e.at(Code.COLUMNS_DIFFER, Place.of(table)).toException();
    }
  }

  private Map<DataReader, Sample> sample(
      List<DataReader> files, Shaper shaper, boolean whole, Map<Long, Problem> failures)
      throws IOException {
    Columns known = Columns.of(table, shaper.table(), options);
    Map<DataReader, Sample> samples = new LinkedHashMap<>();
    for (DataReader file : files) {
      progress.report("finding types in " + file.file().place());
      try {
        Sample sample = file.sample(known, whole);
        shaper.refuseRenames(sample, file.file().place());
        samples.put(file, sample);
      } catch (FirnException | NoSuchFileException e) {
        failures.put(file.file().load(), Problem.of(e).get(0));
      }
    }
    return samples;
  }

  /**
   * An empty file loads no rows, and makes no table. Reading one that is not empty says why it gave
   * no columns.
   */
  private Written ofNoColumns(Set<DataReader> files, Map<Long, Problem> failures)
      throws IOException {
    Map<Long, Written.Result> results = new HashMap<>();
    for (DataReader file : files) {
      try {
        ((TextReader) file)
            .read(
                Columns.of(table, TableDefinition.empty(), options),
                (line, values, isShort, original) -> {
                  throw new FirnException(
                      Code.BAD_FILE,
                      file.file().place().atLine(line),
                      "the records have no keys to make " + table + " from",
                      "load a file with data first, or declare the table");
                });
        results.put(
            file.file().load(),
            new Written.Result(0, 0, 0, KeyCounts.NONE, Optional.empty(), Optional.empty()));
      } catch (FirnException e) {
        failures.put(file.file().load(), e.problem());
      }
    }
    return new Written(List.of(), Changes.NONE, results, failures, List.of());
  }

  private Optional<Written> write(
      Optional<LakeTable> existing,
      Layout layout,
      List<DataReader> files,
      Set<String> extras,
      Optional<Set<String>> guessed)
      throws IOException {
    try (Sources sources =
        new Sources(
            this,
            layout.definition(),
            extras,
            guessed.orElse(Set.of()),
            ByKey.of(this, layout, existing))) {
      BatchWriter writer = new BatchWriter(this, layout, sources, guessed);
      for (DataReader file : files) {
        sources.add(file);
      }
      return writer.write();
    }
  }

  Quality quality(TableDefinition definition) {
    try {
      Quality all =
          Quality.of(
              Stream.concat(definition.checks().stream(), options.checks().stream()).toList(),
              definition,
              parts.clock.instant());
      return checksRowsOnly ? new Quality(all.rowFaults(), List.of(), Map.of()) : all;
    } catch (BadText e) {
      throw e.at(Code.BAD_DEFINITION, Place.of("the checks of " + table)).toException();
    }
  }

  /** An unused name in the temporary folder. */
  public Path newPath() {
    return folder.resolve(UUID.randomUUID().toString());
  }
}
