package io.firn.engine;

import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.truth;
import static io.firn.sql.tree.Exprs.when;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.firn.core.project.Partitioning;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Scratch;
import io.firn.core.type.Field;
import io.firn.lake.IcebergTypes;
import io.firn.lake.LakeTable;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.convert.Conversion;
import io.firn.sql.convert.Spelling;
import io.firn.sql.tree.DuckDbPrinter;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Query;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;

/** The one way from rows to data files. It has an instance of DuckDB to itself. */
public final class Engine implements AutoCloseable {
  /** A source, and how its rows become the table's. */
  public record Input(RowSource source, Conversion conversion) {
    /** Rows that Firn wrote itself, with the table's columns in its order. */
    public static Input plain(RowSource source, TableDefinition table) {
      List<Field> fields = table.fields();
      List<Expr> values =
          IntStream.range(0, fields.size())
              .mapToObj(i -> source.column(i, fields.get(i).type()))
              .toList();
      return new Input(
          source,
          Conversion.of(
              values,
              table,
              Collections.nCopies(values.size(), Spelling.plain(table.zone())),
              List.of()));
    }
  }

  private final Scratch.Folder spill;
  private final DuckDb db;
  private final EngineFunctions functions;

  public Engine(Scratch scratch) {
    this.spill = scratch.newFolder();
    this.db = DuckDb.forIngestion(spill.path());
    this.functions = new EngineFunctions(db);
  }

  /**
   * Converts, checks and writes the rows of all inputs in one pass, into a new folder. Rows that
   * fail a check are left out.
   */
  public List<NewFile> write(Layout layout, List<Input> inputs, RowObserver observer, Path folder) {
    return functions.observed(
        observer,
        write -> {
          List<String> names = List.copyOf(layout.definition().columns().keySet());
          List<Query.Output> values = inputs.get(0).conversion.values();
          UnaryOperator<String> valueOf =
              name ->
                  name.equals(TableDefinition.LOAD_COLUMN)
                      ? "load"
                      : values.get(names.indexOf(name.toLowerCase(Locale.ROOT))).column().name();
          List<String> columns = new ArrayList<>();
          layout
              .schema()
              .columns()
              .forEach(
                  column ->
                      columns.add(
                          valueOf.apply(column.name()) + " AS " + DuckDbText.name(column.name())));
          List<String> keys = new ArrayList<>();
          for (Partitioning field : layout.definition().partitionBy()) {
            String key = PartitionKeys.name(keys.size());
            keys.add(key);
            columns.add(
                PartitionKeys.sql(
                        field,
                        IcebergTypes.toAthena(layout.schema().findType(field.column())),
                        valueOf.apply(field.column()))
                    + " AS "
                    + DuckDbText.name(key));
          }
          String rows =
              inputs.stream()
                  .map(input -> admittedRows(input, write))
                  .collect(joining(" UNION ALL "));
          return ParquetWriter.write(
                  db,
                  "SELECT " + String.join(", ", columns) + " FROM (" + rows + ")",
                  layout.schema(),
                  keys,
                  null,
                  folder)
              .stream()
              .map(
                  file ->
                      new NewFile(
                          file.path(),
                          file.bytes(),
                          PartitionKeys.parse(layout.spec(), file.keys()),
                          file.metrics(),
                          null))
              .toList();
        });
  }

  private static String admittedRows(Input input, long write) {
    DuckDbPrinter printer = new DuckDbPrinter();
    List<Expr.When> faults = new ArrayList<>();
    for (int i = 0; i < input.conversion.faults().size(); i++) {
      Conversion.Fault fault = input.conversion.faults().get(i);
      if (!fault.failed().equals(truth(false))) {
        faults.add(
            when(
                fault.failed(),
                call(
                    Op.COALESCE,
                    STRING,
                    concat(text(i + ":"), fault.shown()),
                    text(Integer.toString(i)))));
      }
    }
    Expr fault = faults.isEmpty() ? nullOf(STRING) : new Expr.Case(faults, nullOf(STRING));
    String values =
        input.conversion.values().stream()
            .map(value -> value.column().name())
            .collect(joining(", "));
    String checked =
        printer.extend(
            printer.extend(SourceSql.of(input.source, printer), input.conversion.values()),
            List.of(new Query.Output(new Expr.Column("fault", STRING), fault)));
    String admitted =
        "CASE WHEN fault IS NULL THEN firn_accept(%1$s, load) IS NULL ELSE firn_refuse(%1$s, load, line, fault, %2$s) END"
            .formatted(write, SourceSql.original(input.source));
    return "(SELECT %1$s, load FROM (SELECT %1$s, load, %2$s AS admitted FROM (%3$s)) WHERE admitted)"
        .formatted(values, admitted, checked);
  }

  /** The changes that take all rows of some loads out of a table. */
  public RowRemoval removeLoads(LakeTable table, Set<Long> loads, Path folder) {
    return RowRemoval.ofLoads(db, table, loads, folder);
  }

  /** How many live rows each load has in some of a table's files. */
  public Map<Long, Long> rowsByLoad(LakeTable table, List<FileScanTask> files) {
    String counts =
        "SELECT _load, count(*) FROM ("
            + ScanSql.rows(table.layout().schema(), files)
            + ") WHERE _load IS NOT NULL GROUP BY 1";
    return ImmutableMap.copyOf(
        db.<List<Map.Entry<Long, Long>>>call(
            sql -> sql.list(counts, row -> Map.entry(row.getLong(1), row.getLong(2)))));
  }

  /** A Parquet file's columns. Throws {@link BadText} if its values cannot be read exactly. */
  public List<ParquetColumn> describeParquet(Path file) {
    return new ParquetFiles(db).describe(file);
  }

  /** Reads a source to its end, to learn whether it can be read. */
  public void readThrough(RowSource source) {
    db.call(
        sql ->
            sql.list(
                "SELECT max(hash(COLUMNS(*))) FROM ("
                    + SourceSql.of(source, new DuckDbPrinter())
                    + ")",
                row -> row.getString(1)));
  }

  /** Whether a condition on constants holds. */
  public boolean holds(Expr condition) {
    return db.call(
            sql ->
                sql.first(
                    "SELECT " + new DuckDbPrinter().print(condition), row -> row.getBoolean(1)))
        .orElseThrow();
  }

  @Override
  public void close() {
    try (spill) {
      db.close();
    }
  }
}
