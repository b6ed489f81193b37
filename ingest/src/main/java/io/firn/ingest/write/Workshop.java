package io.firn.ingest.write;

import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.Field;
import io.firn.engine.Engine;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.Sample;
import io.firn.lake.Layout;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongFunction;

/**
 * What writing one batch needs.
 *
 * @param directFromBytes the size from which a text file goes straight to the engine
 * @param unsteady the problem of a load whose file has changed since it was hashed
 */
public record Workshop(
    Engine engine,
    TableName table,
    Path folder,
    long directFromBytes,
    LongFunction<Optional<Problem>> unsteady,
    Progress progress) {
  /**
   * The columns of a new table, and the rows written for it. Without columns there is no table to
   * make.
   */
  public record Inferred(Optional<Layout> layout, Written written) {}

  /** Writes files' rows for a table that exists. */
  public Written write(Layout layout, List<DataReader> files) throws IOException {
    return write(layout, files, false).orElseThrow();
  }

  /**
   * Infers a table and writes its rows. The types come from the first rows; only if a later one
   * does not fit is everything read twice.
   */
  public Inferred inferAndWrite(List<DataReader> files, LoadOptions options) throws IOException {
    Optional<Inferred> quick = inferAndWrite(files, options, false);
    return quick.isPresent() ? quick.get() : inferAndWrite(files, options, true).orElseThrow();
  }

  private Optional<Inferred> inferAndWrite(
      List<DataReader> files, LoadOptions options, boolean whole) throws IOException {
    Map<Long, Problem> failures = new HashMap<>();
    Map<DataReader, Sample> samples = new LinkedHashMap<>();
    for (DataReader file : files) {
      progress.report("finding types in " + file.file().place());
      try {
        samples.put(file, file.sample(whole));
      } catch (FirnException | NoSuchFileException e) {
        failures.put(file.file().load(), Problem.of(e).get(0));
      }
    }
    List<Field> columns = Sample.columnsOf(List.copyOf(samples.values()), options.allText());
    if (columns.isEmpty()) {
      samples
          .keySet()
          .forEach(
              file ->
                  failures.put(
                      file.file().load(),
                      new Problem(
                          Code.BAD_FILE,
                          file.file().place(),
                          "the file is empty, so it gives no columns to make " + table + " from",
                          "load a file with data first, or declare the table in a project")));
      return Optional.of(
          new Inferred(Optional.empty(), new Written(List.of(), Map.of(), failures)));
    }
    Layout layout = Layout.of(TableDefinition.of(columns));
    return write(
            layout,
            List.copyOf(samples.keySet()),
            !samples.values().stream().allMatch(Sample::whole))
        .map(
            written -> {
              failures.putAll(written.failures());
              return new Inferred(
                  Optional.of(layout).filter(unused -> !written.counts().isEmpty()),
                  new Written(written.files(), written.counts(), failures));
            });
  }

  private Optional<Written> write(Layout layout, List<DataReader> files, boolean guessed)
      throws IOException {
    try (BatchWriter writer = new BatchWriter(this, layout, guessed)) {
      return writer.write(files);
    }
  }

  /** An unused name in the temporary folder. */
  public Path newPath() {
    return folder.resolve(UUID.randomUUID().toString());
  }
}
