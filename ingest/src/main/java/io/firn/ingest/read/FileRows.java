package io.firn.ingest.read;

import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.nullOf;

import com.google.common.collect.Lists;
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

  private final Request request;
  private final Path folder;
  private final List<DataReader> readers = new ArrayList<>();
  private final FileColumns found;

  /** Opens files, which are numbered from 0 as their rows' loads, and finds their columns. */
  public FileRows(List<Path> files, Request request, Path folder, Engine engine)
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
    for (Path file : files) {
      Path content = folder.resolve(Integer.toString(readers.size()));
      SourceFile source =
          new SourceFile(readers.size(), Place.of(file), content, Files.size(content));
      FileOptions options = request.options;
      if (request.escape != '"' && !options.unquoted()) {
        source =
            Escapes.doubleQuotes(new TextFile(source, options.encodingOrUtf8()), request.escape);
        options = options.in(TextFile.PLAIN);
      }
      DataReader reader = source.open(options, found.declared(), engine);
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
    List<RowSource.Part> alike = new ArrayList<>();
    for (DataReader reader : readers) {
      Signs signs = signs(reader);
      Optional<DataReader.Direct> direct = direct(reader, columns, signs);
      if (!waiting.isEmpty()
          && (direct.isPresent() || waiting.get(0).custom() != reader.custom())) {
        batches.add(staged(waiting, columns));
        waiting.clear();
      }
      if (direct.isEmpty()) {
        waiting.add(reader);
        continue;
      }
      Batch shape = batch(reader, direct.get().way(), vetting(columns, signs));
      if (!batches.isEmpty() && with(batches.get(batches.size() - 1), List.of()).equals(shape)) {
        batches.remove(batches.size() - 1);
      } else {
        alike = new ArrayList<>();
      }
      alike.add(new RowSource.Part(direct.get().content(), reader.file().load()));
      batches.add(with(shape, alike));
    }
    if (!waiting.isEmpty()) {
      batches.add(staged(waiting, columns));
    }
    return batches;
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
      return batch(
          first,
          vetting.of(stage.source(Lists.transform(files, reader -> reader.file().load()))),
          vetting);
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
        TableDefinition.untraced().with(numbered), reader.custom(), request.options, Map.of());
  }

  private Batch batch(DataReader reader, DataReader.Way way, Vetting vetting) {
    RowSource source = way.shape();
    List<Integer> mapping = way.mapping();
    List<Field> fields = columns();
    return new Batch(
        source,
        reader.csvLayout().isPresent(),
        IntStream.range(0, fields.size())
            .mapToObj(
                i ->
                    mapping.get(i) == Columns.NONE
                        ? nullOf(UNKNOWN)
                        : source.column(mapping.get(i), fields.get(i).type()))
            .toList(),
        vetting.spellingsIn(way));
  }

  private static Batch with(Batch batch, List<RowSource.Part> files) {
    return new Batch(batch.source.with(files), batch.isCsv, batch.values, batch.spellings);
  }
}
