package io.firn.ingest.read;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.firn.core.error.Place;
import io.firn.core.project.FileOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.store.AtOnce;
import io.firn.core.type.Field;
import io.firn.engine.Engine;
import io.firn.engine.RowSource;
import io.firn.ingest.write.Stage;
import io.firn.sql.convert.Spelling;
import io.firn.sql.tree.Expr;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Some files as one list of columns, for a query to read in the files' order. Names keep their
 * spelling. Values come with the spellings by which to convert them.
 */
public final class FileRows {
  /** What becomes of the columns that were not declared. */
  public enum Others {
    REFUSED,
    DROPPED,
    /** Those of CSV are text. Other formats say more of their values. */
    KEPT,
    /** Kept, in the types that a load would give them. */
    TYPED
  }

  /**
   * How to read.
   *
   * @param escape what stands before a quote within a quoted CSV field
   * @param directFromBytes the size from which a text file goes straight to the engine. That knows
   *     no lines, and fails on whatever the file's start did not show.
   * @param mayBeTyped as for {@link Vetting}
   */
  public record Request(
      List<Field> declared,
      Others others,
      FileOptions options,
      char escape,
      long directFromBytes,
      Optional<IntPredicate> mayBeTyped) {}

  /** Files that follow one another and are read alike, with a value for each column. */
  public record Batch(
      RowSource source, boolean isCsv, List<Expr> values, List<Spelling> spellings) {}

  /** What the files of a batch have in common. */
  private record Reading(DataReader.Way way, boolean isCsv, List<Spelling> spellings) {
    Reading(DataReader reader, DataReader.Way way, Vetting vetting) {
      this(way, reader.csvLayout().isPresent(), vetting.spellingsIn(way));
    }
  }

  private final Request request;
  private final Path folder;
  private final List<DataReader> readers = new ArrayList<>();
  private final FileColumns found;

  /**
   * Opens files, which are numbered from 0 as their rows' loads, and finds their columns.
   *
   * @param top the folder below which {@code key=value} folders give columns
   */
  public FileRows(List<Path> files, Path top, Request request, Path folder, Engine engine)
      throws IOException {
    this.request = request;
    this.folder = Files.createDirectories(folder);
    this.found = new FileColumns(request);
    AtOnce.map(
        IntStream.range(0, files.size()).boxed().toList(),
        AtOnce.CALLS,
        i -> {
          Unpacker.place(files.get(i), folder.resolve(i.toString()));
          return i;
        });
    FolderColumns keys =
        new FolderColumns(
            Lists.transform(files, top::relativize),
            found.declared(),
            found.keepsOthers(),
            request.options);
    for (Path file : files) {
      Path below = top.relativize(file);
      Path content = folder.resolve(Integer.toString(readers.size()));
      SourceFile source =
          new SourceFile(readers.size(), Place.of(file), content, Files.size(content));
      FileOptions options = request.options;
      if (request.escape != '"' && !options.unquoted()) {
        source =
            Escapes.doubleQuotes(new TextFile(source, options.encodingOrUtf8()), request.escape);
        options = options.in(TextFile.PLAIN);
      }
      DataReader reader = keys.addTo(source.open(options, keys.expectedIn(below), engine), below);
      found.add(reader, !isLarge(reader));
      readers.add(reader);
    }
  }

  public void requireFitForSpark() throws IOException {
    for (DataReader reader : readers) {
      reader.requireFitForSpark();
    }
  }

  /** The declared columns, and then the others that are kept. */
  public List<Field> columns() {
    return found.fields();
  }

  /** Whether no file has a header or a record. */
  public boolean areBlank() {
    return !found.hasNames;
  }

  /** For each file that has them, the declared columns that it lacks. */
  public Map<Place, List<String>> missing() {
    return found.missing;
  }

  /** What was made of the files that a user might not expect. */
  public List<String> notes() {
    return Stream.concat(
            readers.stream()
                .flatMap(
                    reader ->
                        reader.notes().stream().map(note -> reader.file().place() + ": " + note)),
            found.notes())
        .toList();
  }

  /** Makes the files ready for the engine. */
  public List<Batch> batches() throws IOException {
    Columns columns = found.all();
    List<Batch> batches = new ArrayList<>();
    List<DataReader> waiting = new ArrayList<>();
    Map<DataReader, Path> alike = new LinkedHashMap<>();
    Reading ofAlike = null;
    for (DataReader reader : readers) {
      Signs signs = signs(reader);
      Optional<DataReader.Direct> direct = direct(reader, columns, signs);
      Reading reading =
          direct.map(file -> new Reading(reader, file.way(), vetting(columns, signs))).orElse(null);
      if (ofAlike != null && !ofAlike.equals(reading)) {
        batches.add(direct(ofAlike, alike));
        alike.clear();
      }
      ofAlike = reading;
      if (!waiting.isEmpty()
          && (direct.isPresent() || waiting.get(0).custom() != reader.custom())) {
        batches.add(staged(waiting, columns));
        waiting.clear();
      }
      direct.ifPresentOrElse(file -> alike.put(reader, file.content()), () -> waiting.add(reader));
    }
    if (ofAlike != null) {
      batches.add(direct(ofAlike, alike));
    }
    if (!waiting.isEmpty()) {
      batches.add(staged(waiting, columns));
    }
    return batches;
  }

  private Batch direct(Reading reading, Map<DataReader, Path> contents) {
    List<RowSource.Part> parts = new ArrayList<>();
    contents.forEach(
        (reader, content) -> parts.add(new RowSource.Part(content, reader.file().load())));
    return batch(reading, reading.way.shape().with(parts), List.copyOf(contents.keySet()));
  }

  private Optional<DataReader.Direct> direct(DataReader reader, Columns columns, Signs signs)
      throws IOException {
    if (!(reader instanceof TextReader text)) {
      return reader.direct(columns);
    }
    Optional<DataReader.Direct> direct =
        isLarge(reader) ? reader.direct(columns) : Optional.empty();
    if (direct.isEmpty()) {
      return direct;
    }
    signs.addStartOf(text, columns);
    return vetting(columns, signs).of(direct.get(), false);
  }

  private Vetting vetting(Columns columns, Signs signs) {
    return new Vetting(columns, signs.spellings(found.guessed()), request.mayBeTyped);
  }

  private boolean isLarge(DataReader reader) {
    return reader.file().bytes() >= request.directFromBytes;
  }

  private Batch staged(List<DataReader> files, Columns columns) throws IOException {
    DataReader first = files.get(0);
    Signs signs = signs(first);
    try (Stage stage = new Stage(folder.resolve("staged-" + first.file().load()), columns.size())) {
      for (DataReader reader : files) {
        SourceFile file = reader.file();
        ((TextReader) reader)
            .read(
                columns,
                (line, values, isShort, original) -> {
                  if (Stage.length(values) > Limits.ROW_LENGTH) {
                    throw Limits.rowTooLong(file.place().atLine(line));
                  }
                  stage.add(file.load(), line, null, values);
                  signs.add(values);
                  return true;
                });
      }
      Vetting vetting = vetting(columns, signs);
      DataReader.Way way =
          vetting.of(stage.source(Lists.transform(files, reader -> reader.file().load())));
      return batch(new Reading(first, way, vetting), way.shape(), files);
    }
  }

  private Signs signs(DataReader reader) {
    List<Field> fields = columns();
    // A table's names ignore case, and these need not.
    List<Field> numbered =
        IntStream.range(0, fields.size())
            .mapToObj(i -> new Field("c" + i, fields.get(i).type()))
            .toList();
    return new Signs(
        TableDefinition.untraced().with(numbered),
        reader,
        Lists.transform(fields, Field::name),
        request.options,
        Map.of());
  }

  private Batch batch(Reading reading, RowSource source, List<DataReader> files) {
    List<Expr> values =
        Streams.zip(
                columns().stream(),
                reading.way.mapping().stream(),
                (column, cell) ->
                    cell == Columns.NONE
                        ? FolderColumns.valueOf(column.name(), files)
                        : source.column(cell, column.type()))
            .toList();
    return new Batch(source, reading.isCsv, values, reading.spellings);
  }
}
