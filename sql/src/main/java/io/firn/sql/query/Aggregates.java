package io.firn.sql.query;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.test;
import static io.firn.sql.tree.Exprs.truth;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The aggregate functions that queries may call, with Athena's result types. */
record Aggregates(boolean distinct, @Nullable Expr filter) {
  static final Set<String> NAMES =
      Set.of(
          "count",
          "count_if",
          "sum",
          "avg",
          "stddev_pop",
          "var_pop",
          "min",
          "max",
          "bool_and",
          "bool_or",
          "arbitrary",
          "any_value");

  Expr apply(String name, List<Expr> arguments) {
    if (name.equals("count") && arguments.isEmpty()) {
      return over(Op.COUNT, null, BIGINT);
    }
    if (arguments.size() != 1) {
      throw new BadText(
          name + " cannot take " + Words.count(arguments.size(), "argument"), "give it 1");
    }
    Expr value = arguments.get(0);
    return switch (name) {
      case "count" -> over(Op.COUNT, value, BIGINT);
      case "count_if" -> over(Op.COUNT, onlyIf(Coercion.to(BOOLEAN, value), truth(true)), BIGINT);
      case "sum" -> sum(Operators.numeric(value));
      case "avg" -> average(Operators.numeric(value));
      case "stddev_pop" -> over(Op.DEVIATION, Coercion.to(DOUBLE, value), DOUBLE);
      case "var_pop" -> over(Op.VARIANCE, Coercion.to(DOUBLE, value), DOUBLE);
      case "min" -> over(Op.MIN, Operators.comparable(value), value.type());
      case "max" -> max(Operators.comparable(value));
      case "bool_and" -> over(Op.ALL_TRUE, Coercion.to(BOOLEAN, value), BOOLEAN);
      case "bool_or" -> over(Op.ANY_TRUE, Coercion.to(BOOLEAN, value), BOOLEAN);
      default -> over(Op.ANY_VALUE, value, value.type());
    };
  }

  private Expr sum(Expr value) {
    DataType type = value.type().isWhole() ? BIGINT : value.type();
    if (type instanceof DecimalType decimal) {
      type = new DecimalType(DecimalType.MAX_PRECISION, decimal.scale());
    }
    return new Expr.Cast(over(Op.SUM, value, type), type, false);
  }

  private Expr average(Expr value) {
    if (value.type() instanceof DecimalType decimal) {
      return Operators.divide(
          sum(value), call(Op.NULL_IF, BIGINT, over(Op.COUNT, value, BIGINT), number(0)), decimal);
    }
    return cast(over(Op.AVERAGE, value, DOUBLE), value.type() == FLOAT ? FLOAT : DOUBLE);
  }

  /** NaN is the largest value in DuckDB; Athena gives it only if there is no other. */
  private Expr max(Expr value) {
    Expr largest = over(Op.MAX, value, value.type());
    return value.type().isFloating()
        ? call(
            Op.COALESCE,
            value.type(),
            over(Op.MAX, onlyIf(not(test(Op.IS_NAN, value)), value), value.type()),
            largest)
        : largest;
  }

  private Expr over(Op op, @Nullable Expr value, DataType type) {
    return new Expr.Aggregate(op, value, distinct, filter, type);
  }
}
