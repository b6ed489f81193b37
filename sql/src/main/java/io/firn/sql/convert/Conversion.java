package io.firn.sql.convert;

import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.anyDigits;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.less;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.truth;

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

/**
 * How a source's rows become a table's.
 *
 * @param values one for each of the table's columns, in its order
 * @param faults what makes a row bad; they may use the columns of {@code values}
 */
public record Conversion(List<Query.Output> values, List<Fault> faults) {
  /** The ways for a row to be bad. */
  public enum Cause {
    NOT_CONVERTIBLE,
    NO_VALUE,
    NO_KEY,
    NO_ORDER,
    NO_PARTITION,
    BREAKS_RULE
  }

  /**
   * One way for a row to be bad.
   *
   * @param column the index of the table's column that it is about
   * @param rule the text of the quality rule, if it is one
   * @param shown the value, as text
   */
  public record Fault(Cause cause, int column, String rule, Expr failed, Expr shown) {
    public boolean isPossible() {
      return !failed.equals(truth(false));
    }
  }

  /** Whether any row could be bad. */
  public boolean canFail() {
    return faults.stream().anyMatch(Fault::isPossible);
  }

  /** The column that holds a converted value. */
  public static Expr.Column value(int index, DataType type) {
    return new Expr.Column("v" + index, type);
  }

  /**
   * Converts one source expression for each of a table's columns. Whatever the source, a table's
   * faults have the same order.
   *
   * @param rules the faults of the table's quality rules
   */
  public static Conversion of(
      List<Expr> sources, TableDefinition table, List<Spelling> spellings, List<Fault> rules) {
    List<Query.Output> values = new ArrayList<>();
    List<Fault> faults = new ArrayList<>();
    for (ColumnDefinition column : table.columns().values()) {
      int index = values.size();
      Expr source = sources.get(index);
      Expr.Column value = value(index, column.dataType());
      Expr converted = ValueRules.convert(source, column.dataType(), spellings.get(index));
      values.add(new Query.Output(value, converted));
      faults.add(
          new Fault(
              Cause.NOT_CONVERTIBLE,
              index,
              "",
              converted.equals(source) ? truth(false) : ValueRules.isLost(source, value),
              shown(source)));
      if (column.required()) {
        faults.add(new Fault(Cause.NO_VALUE, index, "", isNull(value), nullOf(STRING)));
      }
    }
    for (Partitioning field : table.partitionBy()) {
      int index = List.copyOf(table.columns().keySet()).indexOf(field.column());
      if (index < 0) {
        // A nested field, which the writer refuses.
        continue;
      }
      Expr value = values.get(index).column();
      lowestWithPartition(field, value.type())
          .ifPresent(
              lowest ->
                  faults.add(
                      new Fault(Cause.NO_PARTITION, index, "", less(value, lowest), shown(value))));
    }
    faults.addAll(rules);
    return new Conversion(values, faults);
  }

  /** A value as text for a message. */
  public static Expr shown(Expr value) {
    return value.type().isNested() ? call(Op.TO_JSON, STRING, value) : anyDigits(value);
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
