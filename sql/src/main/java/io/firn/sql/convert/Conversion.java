package io.firn.sql.convert;

import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.less;

import io.firn.core.project.ColumnDefinition;
import io.firn.core.project.Partitioning;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Query;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
    for (Partitioning field : table.partitionBy()) {
      int index = List.copyOf(table.columns().keySet()).indexOf(field.column());
      Expr value = values.get(index).column();
      lowestWithPartition(field, value.type())
          .ifPresent(
              lowest -> checks.add(new Check(index, less(value, lowest), cast(value, STRING))));
    }
    return new Conversion(values, checks);
  }

  /** Truncating rounds down, which takes the very lowest numbers of a type out of it. */
  private static Optional<Expr> lowestWithPartition(Partitioning field, DataType type) {
    if (field.transform() != Partitioning.Transform.TRUNCATE || !type.isNumber()) {
      return Optional.empty();
    }
    BigInteger lowest =
        type instanceof DecimalType decimal
            ? BigInteger.ONE.subtract(BigInteger.TEN.pow(decimal.precision()))
            : BigInteger.valueOf(type == INT ? Integer.MIN_VALUE : Long.MIN_VALUE);
    BigDecimal allowed =
        new BigDecimal(
            lowest.subtract(lowest.remainder(BigInteger.valueOf(field.size()))),
            type instanceof DecimalType decimal ? decimal.scale() : 0);
    return Optional.of(new Expr.Literal(allowed.toPlainString(), type));
  }
}
