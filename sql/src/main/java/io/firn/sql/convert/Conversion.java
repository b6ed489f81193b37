package io.firn.sql.convert;

import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.isNull;

import io.firn.core.project.ColumnDefinition;
import io.firn.core.project.TableDefinition;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * How a source's rows become a table's.
 *
 * @param values one for each of the table's columns, in its order
 * @param checks what makes a row bad; they may use the columns of {@code values}
 */
public record Conversion(List<Query.Output> values, List<Check> checks) {
  /**
   * One way for a row to be bad.
   *
   * @param column the index of the table's column that it is about
   * @param shown the source's value, as text
   */
  public record Check(int column, Expr failed, Expr shown) {}

  /** Converts one source expression for each of a table's columns. */
  public static Conversion of(
      List<Expr> sources, TableDefinition table, IntFunction<Spelling> spellings) {
    List<Query.Output> values = new ArrayList<>();
    List<Check> checks = new ArrayList<>();
    for (ColumnDefinition column : table.columns().values()) {
      int index = values.size();
      Expr source = sources.get(index);
      Expr.Column value = new Expr.Column("v" + index, column.dataType());
      Expr converted = ValueRules.convert(source, column.dataType(), spellings.apply(index));
      values.add(new Query.Output(value, converted));
      if (column.required() || !converted.equals(source)) {
        Expr shown =
            source.type().isNested() ? call(Op.TO_JSON, STRING, source) : cast(source, STRING);
        checks.add(
            new Check(
                index,
                column.required() ? isNull(value) : ValueRules.isLost(source, value),
                shown));
      }
    }
    return new Conversion(values, checks);
  }
}
