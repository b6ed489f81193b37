package io.firn.engine;

import static com.google.common.base.Preconditions.checkState;
import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.cast;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Scratch;
import io.firn.core.state.Statements;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import io.firn.lake.IcebergTypes;
import io.firn.lake.Lake;
import io.firn.lake.LakeTable;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.quality.Quality;
import io.firn.sql.query.Pushdown;
import io.firn.sql.query.Rendering;
import io.firn.sql.query.Statement;
import io.firn.sql.query.Tables;
import io.firn.sql.tree.DuckDbPrinter;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Relation;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SnapshotSummary;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' queries, each in an instance of DuckDB that can open only the files planned for it.
 */
public final class Queries {
  private final Lake lake;
  private final Map<TableName, SystemTable> systemTables;
  private final Scratch scratch;
  private final InstantSource clock;
  private final Semaphore slots = new Semaphore(DuckDb.QUERY_SLOTS, true);

  public Queries(Lake lake, List<SystemTable> systemTables, Scratch scratch, InstantSource clock) {
    this.lake = lake;
    this.systemTables = Maps.uniqueIndex(systemTables, SystemTable::name);
    this.scratch = scratch;
    this.clock = clock;
  }

  /**
   * Rows that are written and not yet committed, under a name that a query can use.
   *
   * @param onlyLoad the one load to show
   * @param asOneLoad whether to show every row with the load 0
   */
  public record Draft(
      TableName name,
      Layout layout,
      List<NewFile> files,
      @Nullable Long onlyLoad,
      boolean asOneLoad) {
    private String sql() {
      String rows = ScanSql.rows(layout, files);
      if (asOneLoad) {
        return "SELECT * REPLACE (CAST(0 AS BIGINT) AS _load) FROM (" + rows + ")";
      }
      return onlyLoad == null ? rows : "FROM (" + rows + ") WHERE _load = " + onlyLoad;
    }
  }

  public QueryStats run(String sql, QuerySink sink) {
    return run(sql, null, sink);
  }

  /** Runs a query whose result is small. */
  public List<List<JsonNode>> rows(String sql, @Nullable Draft draft) {
    List<List<JsonNode>> rows = new ArrayList<>();
    run(sql, draft, rows::add);
    return rows;
  }

  public QueryStats run(String sql, @Nullable Draft draft, QuerySink sink) {
    Run run = new Run(draft);
    Statement statement = Statement.analyze(sql, run, run.started);
    slots.acquireUninterruptibly();
    try (Scratch.Folder spill = scratch.newFolder();
        DuckDb db = DuckDb.forQuery(spill.path())) {
      return run.execute(statement, db, sink);
    } catch (EngineException e) {
      throw e.at(
              Place.of("sql"),
              Code.QUERY_FAILED,
              "change the query so that this cannot happen; CASE, NULLIF and TRY_CAST can guard a"
                  + " value")
          .toException()
          .because(e);
    } finally {
      slots.release();
    }
  }

  /** One query, which sees each table at one moment. */
  private final class Run implements Tables {
    private final Instant started = clock.instant();
    private final Map<TableName, Optional<LakeTable>> tables = new HashMap<>();
    private final Set<String> allowed = new HashSet<>();
    private long rows;
    private long filesScanned;
    private long filesSkipped;
    private long bytesScanned;
    private final @Nullable Draft draft;

    Run(@Nullable Draft draft) {
      this.draft = draft;
    }

    @Override
    public Optional<List<Field>> columns(TableName name) {
      if (draft != null && name.equals(draft.name)) {
        return Optional.of(
            Stream.concat(
                    draft.layout.definition().fields().stream(),
                    Stream.of(new Field(TableDefinition.LOAD_COLUMN, BIGINT))
                        .filter(unused -> name.equals(Quality.PRIMARY)))
                .toList());
      }
      return Optional.ofNullable(systemTables.get(name))
          .map(SystemTable::columns)
          .or(
              () ->
                  table(name)
                      .map(
                          table ->
                              ((StructType)
                                      IcebergTypes.toAthena(table.layout().schema().asStruct()))
                                  .fields()));
    }

    @Override
    public List<TableName> names() {
      return Stream.concat(lake.names().stream(), systemTables.keySet().stream()).toList();
    }

    private Optional<LakeTable> table(TableName name) {
      return tables.computeIfAbsent(name, lake::find);
    }

    QueryStats execute(Statement statement, DuckDb db, QuerySink sink) {
      Map<Relation.Scan, String> scans = new HashMap<>();
      for (Pushdown.Filter filter : Pushdown.of(statement.query())) {
        SystemTable system = systemTables.get(filter.scan().table());
        scans.computeIfAbsent(
            filter.scan(), unused -> system == null ? plan(filter, db) : copy(system, db));
      }
      db.confineTo(allowed);
      DuckDbPrinter printer = new DuckDbPrinter(scan -> requireNonNull(scans.get(scan)));
      Statements sql = DuckDb.statements(db.root());
      // The driver loses the error of a streamed query. A table can spill, so memory still stays
      // flat.
      sql.run(
          statement.query().columns().stream()
              .map(column -> printer.print(Rendering.render(column)) + " AS text_" + column.name())
              .collect(
                  joining(
                      ", ",
                      "CREATE TABLE result AS SELECT ",
                      " FROM (" + printer.print(statement.query()) + ")")));
      sink.columns(statement.result());
      sql.forEach(
          "FROM result",
          row -> values(row, statement.result()),
          values -> {
            rows++;
            sink.row(values);
          });
      checkState(
          rows == sql.first("SELECT count(*) FROM result", row -> row.getLong(1)).orElseThrow(),
          "the result was cut short");
      return new QueryStats(
          rows,
          filesScanned,
          filesSkipped,
          bytesScanned,
          Duration.between(started, clock.instant()).toMillis());
    }

    private void allow(Path file) {
      Collections.addAll(allowed, file.toString(), DuckDb.pattern(file));
    }

    private String plan(Pushdown.Filter filter, DuckDb db) {
      if (draft != null && filter.scan().table().equals(draft.name)) {
        draft.files.forEach(file -> allow(file.path()));
        return draft.sql();
      }
      LakeTable table = table(filter.scan().table()).orElseThrow();
      List<FileScanTask> tasks = table.plan(Pruning.of(filter, constant -> evaluate(constant, db)));
      long total =
          table
              .snapshot()
              .map(snapshot -> snapshot.summary().get(SnapshotSummary.TOTAL_DATA_FILES_PROP))
              .map(Long::valueOf)
              .orElse((long) tasks.size());
      filesScanned += tasks.size();
      filesSkipped += total - tasks.size();
      bytesScanned += tasks.stream().mapToLong(FileScanTask::length).sum();
      ScanSql.files(tasks).forEach(this::allow);
      return ScanSql.rows(table.layout().schema(), tasks);
    }
  }

  private static List<JsonNode> values(ResultSet row, List<Field> columns) throws SQLException {
    List<JsonNode> values = new ArrayList<>(columns.size());
    for (Field column : columns) {
      values.add(ResultValues.parse(row.getString(values.size() + 1), column.type()));
    }
    return values;
  }

  private static Optional<String> evaluate(Expr constant, DuckDb db) {
    try {
      return DuckDb.statements(db.root())
          .list(
              "SELECT " + new DuckDbPrinter().print(cast(constant, STRING)),
              row -> Optional.ofNullable(row.getString(1)))
          .get(0);
    } catch (EngineException e) {
      // The query itself reports this, if a row ever gets there.
      return Optional.empty();
    }
  }

  private static String copy(SystemTable table, DuckDb db) {
    String name = table.name().table();
    DuckDb.statements(db.root())
        .run(
            table.columns().stream()
                .map(column -> DuckDbText.name(column.name()) + " VARCHAR")
                .collect(joining(", ", "CREATE OR REPLACE TABLE " + name + " (", ")")));
    try (DuckDBAppender appender = db.root().createAppender(name)) {
      table.read(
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
