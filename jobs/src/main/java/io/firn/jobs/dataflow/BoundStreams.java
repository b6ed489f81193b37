package io.firn.jobs.dataflow;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.array;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.text;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.firn.core.TableName;
import io.firn.core.access.Verb;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.FlowPath;
import io.firn.core.project.SinkBinding;
import io.firn.core.project.SourceBinding;
import io.firn.core.state.Disk;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import io.firn.dataflow.flow.FlowPlan;
import io.firn.dataflow.flow.FlowSource;
import io.firn.dataflow.flow.SourceRows;
import io.firn.dataflow.flow.Surroundings;
import io.firn.dataflow.script.FlowScript;
import io.firn.engine.QueryRun;
import io.firn.ingest.read.FileRows;
import io.firn.jobs.access.Access;
import io.firn.jobs.live.Live;
import io.firn.jobs.query.JobStatement;
import io.firn.lake.LakeTable;
import io.firn.sql.query.Statement;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Query;
import io.firn.sql.tree.Relation;
import io.firn.sql.tree.TableRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Opens a job's sources in one instance of the engine, and notes what it finds. */
final class BoundStreams implements Surroundings {
  final List<String> notes = new ArrayList<>();

  /** The sources that found no file, and may. */
  final Set<String> missing = new HashSet<>();

  /** What each source read, as {@link SourceVersions} keeps it. */
  final Map<String, Map<String, String>> versions = new HashMap<>();

  /** What was read by an earlier go that published something. */
  SourceVersions earlier = SourceVersions.NONE;

  private final FlowSetting setting;
  private final QueryRun run;
  private final Path scratch;
  private final long directFromBytes;
  private final List<SourceFiles> read = new ArrayList<>();
  private int names;

  BoundStreams(FlowSetting setting, QueryRun run, Path scratch, long directFromBytes) {
    this.setting = setting;
    this.run = run;
    this.scratch = scratch;
    this.directFromBytes = directFromBytes;
  }

  @Override
  public Optional<JsonNode> parameter(FlowScript.Parameter parameter) {
    return setting.values().parameter(parameter.name());
  }

  @Override
  public boolean hasData() {
    return missing.isEmpty();
  }

  @Override
  public Optional<SourceRows> table(String sink) {
    return Optional.ofNullable(setting.job().sinks().get(sink))
        .map(SinkBinding::into)
        .map(
            table -> {
              if (run.tables().table(table).isEmpty()) {
                return SourceRows.none(List.of());
              }
              Statement rows = all(table);
              return new SourceRows(
                  rows.result(), List.of(piece(rows, List.copyOf(rows.query().columns()))));
            });
  }

  @Override
  public SourceRows read(FlowSource source) {
    SourceBinding binding = setting.job().sources().get(source.name());
    if (binding == null) {
      throw FlowChecks.unbound("source", source.name(), source.at()).toException();
    }
    FlowChecks.checkQuery(source, binding);
    if (binding.table() != null) {
      return rowsOf(source, table(source.name(), binding.table()), Place.of(binding.table()));
    }
    if (binding.query() != null) {
      return rowsOf(source, queried(source.name(), binding.query()), source.at());
    }
    try {
      return files(source, binding);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void requireUnchanged() {
    read.forEach(SourceFiles::requireUnchanged);
  }

  private Statement table(String source, TableName name) {
    Optional<LakeTable> table = run.tables().table(name);
    if (table.isEmpty()) {
      return queried(source, selectAll(name));
    }
    Optional<String> then = earlier.asItWas(source, name, table.get().version());
    Statement rows =
        then.map(clause -> queried(source, selectAll(name) + clause)).orElseGet(() -> all(name));
    versions.put(
        source,
        then.isPresent() ? earlier.sources().get(source) : SourceVersions.of(rows.query(), run));
    return rows;
  }

  private static String selectAll(TableName table) {
    return "SELECT * FROM "
        + DuckDbText.name(table.database())
        + "."
        + DuckDbText.name(table.table());
  }

  private Statement all(TableName table) {
    // Each analysis names its columns anew, and a plan's must all differ.
    List<Field> fields = Statement.analyze(selectAll(table), run.tables(), run.session()).result();
    return scan(table, fields, Lists.transform(fields, Field::name));
  }

  private Statement queried(String source, String sql) {
    Statement rows = JobStatement.query(sql, setting.values().properties(), run);
    versions.put(source, SourceVersions.of(rows.query(), run));
    Statement stored = rows.storedAs(rows.storableResult(), ZoneOffset.UTC);
    TableName name = newName();
    run.keep(name, stored.query());
    return scan(
        name, stored.result(), Lists.transform(stored.query().columns(), Expr.Column::name));
  }

  private Statement scan(TableName table, List<Field> fields, List<String> stored) {
    Map<Expr.Column, String> columns = new LinkedHashMap<>();
    fields.forEach(
        field ->
            columns.put(new Expr.Column("t" + names++, field.type()), stored.get(columns.size())));
    List<Query.Output> outputs =
        columns.keySet().stream().map(column -> new Query.Output(column, column)).toList();
    if (run.spark() != null) {
      columns.put(new Expr.Column("t" + names++, BIGINT), QueryRun.PLACE.name());
    }
    return new Statement(
        Query.Select.of(outputs, new Relation.Scan(TableRef.of(table), columns)), fields);
  }

  /**
   * Values of the rows of a {@link #scan}, which are in the order of their places if they have any.
   */
  private static SourceRows.Piece piece(Statement rows, List<Expr> values) {
    Relation.Scan scan = (Relation.Scan) requireNonNull(((Query.Select) rows.query()).from());
    return SourceRows.Piece.of(
        scan,
        values,
        List.copyOf(Maps.filterValues(scan.fieldNames(), QueryRun.PLACE.name()::equals).keySet()));
  }

  private SourceRows rowsOf(FlowSource source, Statement rows, Place place) {
    List<Field> others = new ArrayList<>(rows.result());
    Function<Field, Expr> value = field -> rows.query().columns().get(rows.result().indexOf(field));
    List<Field> columns = new ArrayList<>(source.declared());
    List<Expr> values = new ArrayList<>();
    List<String> lacking = new ArrayList<>();
    for (Field declared : source.declared()) {
      Optional<Field> found = new StructType(rows.result()).match(declared.name());
      found.ifPresentOrElse(others::remove, () -> lacking.add(declared.name()));
      values.add(found.map(value).orElse(nullOf(UNKNOWN)));
    }
    noteLacking(source, place, lacking);
    if (source.drifts()) {
      columns.addAll(others);
      others.forEach(field -> values.add(value.apply(field)));
    } else if (source.validates() && !others.isEmpty()) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          place,
          "it has "
              + Words.quoteAll(Lists.transform(others, Field::name))
              + ", which the source "
              + source.name()
              + " does not declare",
          "declare its columns in output(...), or set allowSchemaDrift: true");
    }
    return new SourceRows(columns, List.of(piece(rows, values)));
  }

  private SourceRows files(FlowSource source, SourceBinding binding) throws IOException {
    FlowPath from = requireNonNull(binding.from());
    Path root = setting.roots().apply(from.store());
    SourceFiles found =
        SourceFiles.find(
            setting.parts(),
            root,
            setting.values().pattern(from, binding.file()),
            binding.file() == null ? source.patterns() : List.of(),
            source);
    versions.put(source.name(), SourceVersions.of(found));
    Live live = setting.parts().live().get();
    found
        .stamps()
        .keySet()
        .forEach(real -> Access.requirePlace(setting.rights(), Verb.READ, real, false, live));
    if (found.files().isEmpty()) {
      if (!source.mayBeMissing()) {
        throw new FirnException(
            Code.NOT_FOUND,
            Place.of(found.path()),
            "the source " + source.name() + " found no file",
            "put one there and retry the run, or set ignoreNoFilesFound: true");
      }
      missing.add(source.name());
      notes.add(source.name() + " found no file at " + found.path() + " (ignoreNoFilesFound)");
      return SourceRows.none(source.declared());
    }
    read.add(found);
    FileRows rows =
        new FileRows(
            found.files(),
            Disk.real(root),
            SourceFiles.request(source, binding, directFromBytes, run.spark() != null),
            scratch.resolve("source" + read.size()),
            setting.engine());
    if (run.spark() != null) {
      rows.requireFitForSpark();
    }
    rows.missing().forEach((file, lacking) -> noteLacking(source, file, lacking));
    rows.notes().forEach(note -> notes.add(source.name() + ": " + note));
    if (rows.areBlank()) {
      // Records that are broken give no names either, and reading them says how.
      List<FileRows.Batch> unused = rows.batches();
      if (source.validates()) {
        noteLacking(
            source,
            Place.of(found.files().get(0)),
            Lists.transform(source.declared(), Field::name));
      }
      missing.add(source.name());
      notes.add(source.name() + " found only empty files at " + found.path());
      return SourceRows.none(source.declared());
    }
    Expr files = array(STRING, found.files().stream().map(file -> text(file.toString())).toList());
    String nullValue = SourceFiles.nullValue(source, binding);
    return new SourceRows(
        rows.columns(),
        rows.batches().stream().map(batch -> piece(batch, files, nullValue)).toList());
  }

  private SourceRows.Piece piece(FileRows.Batch batch, Expr files, String nullValue) {
    TableName name = newName();
    run.provide(name, batch.source());
    Map<Expr, Expr.Column> renamed = new LinkedHashMap<>();
    UnaryOperator<Expr> rename =
        value ->
            value.replace(
                part ->
                    part instanceof Expr.Column
                        ? Optional.of(
                            renamed.computeIfAbsent(
                                part, unused -> new Expr.Column("t" + names++, part.type())))
                        : Optional.empty());
    Expr load = rename.apply(new Expr.Column("load", BIGINT));
    Expr line = rename.apply(new Expr.Column("line", BIGINT));
    List<Expr> order =
        run.spark() == null
            ? List.of()
            : List.of(load, rename.apply(new Expr.Column(QueryRun.PLACE.name(), BIGINT)));
    // To Data Factory an empty field is null, even in quotes.
    List<Expr> values =
        batch.values().stream()
            .map(rename)
            .map(
                value ->
                    batch.isCsv() && value.type() == STRING
                        ? unless(unless(value, ""), nullValue)
                        : value)
            .toList();
    Map<Expr.Column, String> columns = new LinkedHashMap<>();
    renamed.forEach((inner, outer) -> columns.put(outer, ((Expr.Column) inner).name()));
    // The checks of a file that is read directly ride on its load, so that must be used.
    Relation rows =
        new Relation.Filtered(new Relation.Scan(TableRef.of(name), columns), not(isNull(load)));
    return new SourceRows.Piece(
        rows,
        values,
        batch.spellings(),
        call(Op.ELEMENT, STRING, files, call(Op.ADD, BIGINT, load, number(1))),
        line,
        order);
  }

  private static Expr unless(Expr value, String absent) {
    boolean isDone = absent.isEmpty() && value instanceof Expr.Call call && call.op() == Op.NULL_IF;
    return isDone ? value : call(Op.NULL_IF, STRING, value, text(absent));
  }

  /** A file that has none of the columns is the wrong file, or is being misread. */
  private void noteLacking(FlowSource source, Place place, List<String> lacking) {
    if (lacking.isEmpty()) {
      return;
    }
    String cause =
        "it lacks " + Words.quoteAll(lacking) + ", which the source " + source.name() + " declares";
    if (source.validates() || lacking.size() == source.declared().size()) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          place,
          cause,
          "give it those columns, or change the source's output(...)");
    }
    notes.add(place + ": " + cause + "; read as null");
  }

  private TableName newName() {
    return new TableName(FlowPlan.DATABASE, "source" + names++);
  }
}
