package io.firn.ingest.write;

import static java.util.Objects.requireNonNull;

import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.project.TableDefinition;
import io.firn.engine.Engine;
import io.firn.engine.RowSource;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.FolderColumns;
import io.firn.ingest.read.Limits;
import io.firn.ingest.read.Signs;
import io.firn.ingest.read.TextReader;
import io.firn.ingest.read.Vetting;
import io.firn.sql.convert.Conversion;
import io.firn.sql.convert.Spelling;
import io.firn.sql.tree.Expr;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of a batch that have not failed, each on its way to the engine.
 *
 * <p>Large files go straight there, which is quick, but strict and blind to lines. Small files, and
 * large ones that the engine stumbles on, are staged first. Both meet the same conversion.
 */
final class Sources implements AutoCloseable {
  private final Workshop workshop;
  private final TableDefinition table;
  private final Columns columns;
  private final Set<String> guessed;
  private final Stage stage;

  final Optional<ByKey> byKey;
  final Map<Long, Part> parts = new LinkedHashMap<>();
  final Map<Long, Problem> failures = new HashMap<>();

  /** Rows that did not even fit the columns. */
  final Rejects misfits;

  Sources(
      Workshop workshop,
      TableDefinition table,
      Set<String> extras,
      Set<String> guessed,
      Optional<ByKey> byKey)
      throws IOException {
    this.guessed = guessed;
    this.byKey = byKey;
    this.workshop = workshop;
    this.table = table;
    this.columns = Columns.of(workshop.table(), table, workshop.options()).excusing(extras);
    this.stage =
        new Stage(
            workshop.newPath(), columns.size() + (byKey.isPresent() ? ByKey.STAGED_COLUMNS : 0));
    this.misfits = new Rejects(workshop.newPath());
  }

  void add(DataReader reader) throws IOException {
    Part part =
        new Part(
            reader,
            new Signs(
                table,
                reader,
                table.columns().keySet(),
                workshop.options().file(),
                workshop.knownSigns().apply(reader.file().load())));
    parts.put(part.load(), part);
    if (workshop.parts().spark() != null) {
      try {
        reader.requireFitForSpark();
      } catch (FirnException e) {
        fail(part, e.problem());
        return;
      }
    }
    try {
      // Records that change rows by key come in an order, and with operations, that only staging
      // sees.
      boolean needsStaging = byKey.isPresent() && reader.custom() == Spelling.Custom.RECORDS;
      if ((reader.file().bytes() >= workshop.parts().directFromBytes() && !needsStaging)
          || !(reader instanceof TextReader)) {
        part.direct = reader.direct(columns).orElse(null);
      }
      if (part.isDirectText()) {
        part.signs.addStartOf((TextReader) reader, columns);
        part.direct =
            vetting(part.signs.spellings(guessed))
                .of(requireNonNull(part.direct), workshop.options().rejects())
                .orElse(null);
      }
    } catch (FirnException | NoSuchFileException e) {
      // Staging says better what is wrong with a text file.
      part.direct = null;
      if (!(reader instanceof TextReader)) {
        fail(part, Problem.of(e).get(0));
        return;
      }
    }
    if (part.direct == null) {
      stage(part);
    }
  }

  private Vetting vetting(List<Spelling> spellings) {
    return new Vetting(
        columns,
        spellings,
        workshop.parts().spark() == null ? Optional.of(any -> true) : Optional.empty());
  }

  /** Takes a text file off the direct way. */
  void stage(Part part) throws IOException {
    part.direct = null;
    workshop.progress().report("reading " + part.place());
    boolean rejects = workshop.options().rejects();
    try {
      ((TextReader) part.reader)
          .read(
              columns,
              new TextReader.Rows() {
                private long number;

                @Override
                public boolean add(
                    long line,
                    @Nullable String[] values,
                    boolean isShort,
                    Supplier<String> original) {
                  if (Stage.length(values) > Limits.ROW_LENGTH) {
                    throw Limits.rowTooLong(part.place().atLine(line));
                  }
                  stage.add(
                      part.load(),
                      line,
                      rejects ? original.get() : null,
                      byKey.isPresent()
                          ? byKey.get().staged(values, ++number, part.reader, original)
                          : values);
                  part.signs.add(values);
                  part.shortRows += isShort ? 1 : 0;
                  return true;
                }

                @Override
                public void refuse(Problem problem, String original) {
                  if (!rejects) {
                    throw problem.toException();
                  }
                  misfits.add(part.load(), problem, original);
                }

                @Override
                public boolean wantsOriginals() {
                  return rejects;
                }
              });
    } catch (FirnException | NoSuchFileException e) {
      fail(part, Problem.of(e).get(0));
    }
  }

  void fail(Part part, Problem problem) {
    parts.remove(part.load());
    failures.put(part.load(), problem);
  }

  /** One input for each set of files that are read and spelt alike. */
  List<Engine.Input> inputs(List<Conversion.Fault> rules) throws IOException {
    record Alike(DataReader.@Nullable Way direct, List<Spelling> spellings) {}
    Map<Alike, List<RowSource.Part>> groups = new LinkedHashMap<>();
    for (Part part : parts.values()) {
      DataReader.Direct direct = part.direct;
      groups
          .computeIfAbsent(
              new Alike(direct == null ? null : direct.way(), part.signs.spellings(guessed)),
              unused -> new ArrayList<>())
          .add(
              new RowSource.Part(
                  direct == null ? part.reader.file().content() : direct.content(), part.load()));
    }
    List<Engine.Input> inputs = new ArrayList<>();
    for (Map.Entry<Alike, List<RowSource.Part>> group : groups.entrySet()) {
      List<RowSource.Part> files = group.getValue();
      Vetting vetting = vetting(group.getKey().spellings);
      DataReader.Way direct = group.getKey().direct;
      DataReader.Way way = direct == null ? vetting.of(stage.source(List.of())) : direct;
      RowSource source = way.shape().with(files);
      List<Integer> mapping = way.mapping();
      List<DataReader> readers =
          files.stream().map(file -> requireNonNull(parts.get(file.load())).reader).toList();
      List<Expr> values =
          IntStream.range(0, mapping.size())
              .mapToObj(
                  i ->
                      mapping.get(i) == Columns.NONE
                          ? FolderColumns.valueOf(columns.fields().get(i).name(), readers)
                          : source.column(mapping.get(i), columns.fields().get(i).type()))
              .toList();
      Conversion conversion = Conversion.of(values, table, vetting.spellingsIn(way), rules);
      boolean mayReject =
          workshop.options().rejects() && (conversion.canFail() || byKey.isPresent());
      inputs.add(new Engine.Input(mayReject ? source.withOriginals() : source, conversion));
    }
    return byKey.map(keyed -> inputs.stream().map(keyed::drafting).toList()).orElse(inputs);
  }

  @Override
  public void close() throws IOException {
    try (stage) {
      misfits.close();
    }
  }
}
