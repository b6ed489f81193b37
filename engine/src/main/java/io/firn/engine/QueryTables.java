package io.firn.engine;

import static io.firn.core.type.Scalar.BIGINT;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.firn.core.TableName;
import io.firn.core.access.Grant;
import io.firn.core.access.Rights;
import io.firn.core.access.Verb;
import io.firn.core.error.BadText;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.Field;
import io.firn.lake.Lake;
import io.firn.lake.LakeTable;
import io.firn.lake.LocalCopies;
import io.firn.lake.NewFile;
import io.firn.lake.PlannedFile;
import io.firn.lake.TableVersion;
import io.firn.lake.Views;
import io.firn.sql.quality.Quality;
import io.firn.sql.query.Pushdown;
import io.firn.sql.query.Session;
import io.firn.sql.query.Tables;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.TableRef;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.view.View;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one statement, each as it was when first named, and the files that it must read.
 */
public final class QueryTables implements Tables {
  /** Rows that are in no table of the lake. */
  private record Provided(List<Field> columns, String sql) {}

  private final Lake lake;
  private final Map<TableName, SystemTable> systemTables;
  private final Queries.@Nullable Draft draft;
  private final Map<String, Supplier<FileTable>> files;
  private final Rights rights;
  private final Supplier<DuckDb> db;
  private final LocalCopies local;
  private final Map<TableName, Optional<LakeTable>> tables = new HashMap<>();
  private final Map<TableName, Map<String, FileScanTask>> planned = new HashMap<>();
  private final Set<String> allowed = new HashSet<>();
  private final Map<TableRef, TableVersion> versions = new HashMap<>();
  private final ScanTally tally = new ScanTally();
  private final Map<TableName, Provided> provided = new HashMap<>();
  private final @Nullable SparkScans spark;
  private int copies;

  QueryTables(
      Lake lake,
      Map<TableName, SystemTable> systemTables,
      Queries.@Nullable Draft draft,
      SqlRequest request,
      Supplier<DuckDb> db,
      LocalCopies local) {
    this.local = local;
    this.files = request.files();
    this.rights = request.rights();
    this.lake = lake;
    this.systemTables = systemTables;
    this.draft = draft;
    this.db = db;
    this.spark = request.spark() == null ? null : new SparkScans(request.spark(), db);
  }

  @Override
  public boolean areOnSpark() {
    return spark != null;
  }

  @Override
  public Optional<Found> find(TableRef ref) {
    TableName name = ref.name();
    if (provided.containsKey(name)) {
      return Optional.of(new Stored(provided.get(name).columns, List.of()));
    }
    // A view's own tables come this way too.
    boolean isGiven = name.database().equals(Session.FILES) && ref.equals(TableRef.of(name));
    if (!isGiven && !(systemTables.containsKey(name) && systemTables.get(name).isCatalog())) {
      rights.require(Grant.of(Verb.READ, name));
    }
    if (!ref.equals(TableRef.of(name)) && table(name).isEmpty()) {
      if (find(TableRef.of(name)).isPresent()) {
        throw new BadText(
            name + " is not an Iceberg table, so it has no versions and no metadata tables",
            "read it by its name alone");
      }
      return Optional.empty();
    }
    if (name.database().equals(Session.FILES)) {
      return Optional.ofNullable(files.get(name.table()))
          .map(table -> new Stored(table.get().columns(), List.of()));
    }
    if (draft != null && ref.equals(TableRef.of(draft.name()))) {
      return Optional.of(
          new Stored(
              Stream.concat(
                      draft.layout().definition().fields().stream(),
                      Stream.of(new Field(TableDefinition.LOAD_COLUMN, BIGINT))
                          .filter(unused -> name.equals(Quality.PRIMARY)))
                  .toList(),
              List.of()));
    }
    return systemTable(ref)
        .<Found>map(table -> new Stored(table.columns(), List.of()))
        .or(
            () ->
                table(name)
                    .map(unused -> new Stored(version(ref).columns(), List.of(PATH, POSITION))))
        .or(
            () ->
                new Views(lake)
                    .find(name)
                    .map(view -> new View(view.query(), view.database(), view.columns())));
  }

  @Override
  public List<TableName> names() {
    return Streams.concat(
            lake.names().stream(), new Views(lake).names().stream(), systemTables.keySet().stream())
        .filter(rights::sees)
        .toList();
  }

  void provide(TableName name, List<Field> columns, String sql) {
    provided.put(name, new Provided(columns, sql));
  }

  /** A table as this statement sees it. */
  public Optional<LakeTable> table(TableName name) {
    return tables.computeIfAbsent(name, lake::find);
  }

  /** The data files of a table that the statement reads, by the value of {@link Tables#PATH}. */
  public Map<String, FileScanTask> planned(TableName name) {
    return planned.getOrDefault(name, Map.of());
  }

  /** The SELECT that reads one mention of a table, under its own column names. */
  String scan(Pushdown.Filter filter) {
    TableRef ref = filter.scan().table();
    if (provided.containsKey(ref.name())) {
      return provided.get(ref.name()).sql;
    }
    if (ref.name().database().equals(Session.FILES)) {
      FileTable table = requireNonNull(files.get(ref.name().table())).get();
      List<FileTable.File> chosen = table.matching(filter, db);
      table.paths(chosen).forEach(this::allow);
      tally.add(table, chosen);
      return spark == null ? table.rows(chosen) : spark.files(table, chosen);
    }
    Optional<SystemTable> system = systemTable(ref);
    if (system.isPresent()) {
      String rows = copy(system.get(), rights, "copy" + copies++, db.get());
      return spark == null ? rows : spark.sent(rows, system.get().columns());
    }
    if (draft != null && ref.equals(TableRef.of(draft.name()))) {
      if (spark != null) {
        return spark.draft(draft);
      }
      List<Path> written = local.of(Lists.transform(draft.files(), NewFile::path), lake.storage());
      written.forEach(this::allow);
      return draft.sql(written);
    }
    TableVersion table = version(ref);
    List<FileScanTask> found = table.planQuery(Pruning.of(filter, this::evaluate));
    List<FileScanTask> tasks = spark == null ? local.of(found) : found;
    tally.add(table, tasks);
    if (ref.asOf() == null) {
      Map<String, FileScanTask> files =
          planned.computeIfAbsent(ref.name(), unused -> new HashMap<>());
      tasks.forEach(task -> files.put(task.file().location(), task));
    }
    if (spark != null) {
      return spark.table(table.schema(), tasks);
    }
    // This refuses any file that lies where no table's may.
    String rows = ScanSql.rows(table.schema(), tasks, filter.scan().fieldNames().values());
    ScanSql.files(tasks).forEach(file -> allow(((PlannedFile) tasks.get(0)).pathOf(file)));
    return rows;
  }

  private Optional<SystemTable> systemTable(TableRef ref) {
    return ref.part() == null
        ? Optional.ofNullable(systemTables.get(ref.name()))
        : Optional.of(MetadataTables.of(version(ref), ref.part()));
  }

  private TableVersion version(TableRef ref) {
    TableVersion now = table(ref.name()).orElseThrow().version();
    Expr asOf = ref.asOf();
    return asOf == null
        ? now
        : versions.computeIfAbsent(
            ref, unused -> TimeTravel.find(now, asOf, db.get(), tally::note));
  }

  /** Every path that the scans so far open. */
  Set<String> allowed() {
    return allowed;
  }

  QueryStats stats(long rows, boolean changesRows, long millis) {
    return tally.stats(rows, changesRows, millis);
  }

  private void allow(Path file) {
    Collections.addAll(allowed, file.toString(), DuckDb.pattern(file));
  }

  List<Optional<String>> evaluate(List<Expr> constants) {
    try {
      return db.get().textsOf(constants);
    } catch (EngineException e) {
      // The query itself reports this, if a row ever gets there. The others still choose files.
      return constants.size() == 1
          ? List.of(Optional.empty())
          : constants.stream().map(constant -> evaluate(List.of(constant)).get(0)).toList();
    }
  }

  private static String copy(SystemTable table, Rights rights, String name, DuckDb db) {
    DuckDb.statements(db.root())
        .run(
            table.columns().stream()
                .map(column -> DuckDbText.name(column.name()) + " VARCHAR")
                .collect(joining(", ", "CREATE OR REPLACE TABLE " + name + " (", ")")));
    try (DuckDBAppender appender = db.root().createAppender(name)) {
      table.read(
          rights,
          row -> {
            try {
              appender.beginRow();
              for (String value : row) {
                appender.append(value);
              }
              appender.endRow();
            } catch (SQLException e) {
              throw new EngineException(e);
            }
          });
    } catch (SQLException e) {
      throw new EngineException(e);
    }
    return table.columns().stream()
        .map(
            column ->
                "CAST(%1$s AS %2$s) AS %1$s"
                    .formatted(DuckDbText.name(column.name()), DuckDbText.type(column.type())))
        .collect(joining(", ", "SELECT ", " FROM " + name));
  }
}
