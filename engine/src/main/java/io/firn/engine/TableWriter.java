package io.firn.engine;

import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.when;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.firn.core.project.TableDefinition;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.convert.Conversion;
import io.firn.sql.tree.DuckDbPrinter;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Printer;
import io.firn.sql.tree.Query;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * The one way from rows to a table's data files, in whichever instance of DuckDB the rows are.
 *
 * @param ordered whether that instance keeps rows in their order
 */
record TableWriter(DuckDb db, EngineFunctions functions, boolean ordered) {
  /** Converts, checks and writes the rows of all inputs in one pass, into a new folder. */
  List<NewFile> write(Layout layout, List<Engine.Input> inputs, RowObserver observer, Path folder) {
    layout.requireRoomForNewRows();
    UnaryOperator<String> valueOf = name -> valueOf(name, layout, inputs.get(0));
    String columns =
        layout.schema().columns().stream()
            .map(column -> valueOf.apply(column.name()) + " AS " + DuckDbText.name(column.name()))
            .collect(joining(", "));
    return functions.observed(
        observer,
        write ->
            ParquetWriter.writePartitions(
                db,
                layout,
                columns,
                valueOf,
                inputs.stream()
                    .map(input -> admittedRows(input, write))
                    .collect(joining(" UNION ALL ")),
                ordered ? ParquetWriter.Order.KEPT : ParquetWriter.Order.ANY,
                folder));
  }

  /** The column of the checked rows that holds one of the table's. */
  static String valueOf(String column, Layout layout, Engine.Input input) {
    int index =
        List.copyOf(layout.definition().columns().keySet())
            .indexOf(column.toLowerCase(Locale.ROOT));
    return column.equals(TableDefinition.LOAD_COLUMN)
        ? "load"
        : input.conversion().values().get(index).column().name();
  }

  /** Adds the converted values to the SELECT of a source, and each row's first "fault". */
  static String checked(Engine.Input input, Printer printer, String source) {
    List<Expr.When> faults = new ArrayList<>();
    for (int i = 0; i < input.conversion().faults().size(); i++) {
      Conversion.Fault fault = input.conversion().faults().get(i);
      if (fault.isPossible()) {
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
    return printer.extend(
        printer.extend(source, input.conversion().values()),
        List.of(new Query.Output(new Expr.Column("fault", STRING), fault)));
  }

  /** Tells a write's observer of a checked row with a fault. */
  static String refusal(Engine.Input input, long write) {
    return "firn_refuse(%s, coalesce(load, 0), line, fault, %s)"
        .formatted(write, SourceSql.original(input.source()));
  }

  static String admittedRows(Engine.Input input, long write) {
    DuckDbPrinter printer = new DuckDbPrinter();
    String values =
        printer.list(Lists.transform(input.conversion().values(), Query.Output::column));
    String checked = checked(input, printer, SourceSql.of(input.source(), printer));
    String accepted = "firn_accept(%s, coalesce(load, 0)) IS NULL".formatted(write);
    String admitted =
        input.conversion().canFail()
            ? "CASE WHEN fault IS NULL THEN %s ELSE %s END"
                .formatted(accepted, refusal(input, write))
            : accepted;
    return "(SELECT %1$s, load FROM (SELECT %1$s, load, %2$s AS admitted FROM (%3$s)) WHERE admitted)"
        .formatted(values, admitted, checked);
  }
}
