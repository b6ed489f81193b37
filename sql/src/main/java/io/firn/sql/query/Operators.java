package io.firn.sql.query;

import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.and;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.test;

import io.firn.core.error.BadText;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.ComparisonExpression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/** Arithmetic and comparisons with Athena's result types and failures. */
final class Operators {
  private static final DecimalType WHOLE = new DecimalType(DecimalType.MAX_PRECISION, 0);

  private Operators() {}

  static Expr fail(DataType type, Expr message) {
    return cast(call(Op.FAIL, UNKNOWN, message), type);
  }

  static Expr compare(ComparisonExpression.Operator operator, Expr first, Expr second) {
    List<Expr> both = Coercion.unify(List.of(first, second));
    Expr left = comparable(both.get(0));
    Expr right = both.get(1);
    boolean floating = left.type().isFloating();
    return switch (operator) {
      case EQUAL -> test(floating ? Op.FLOAT_EQUAL : Op.EQUAL, left, right);
      case NOT_EQUAL -> not(compare(ComparisonExpression.Operator.EQUAL, left, right));
      case LESS_THAN -> test(floating ? Op.FLOAT_LESS : Op.LESS, left, right);
      case LESS_THAN_OR_EQUAL -> test(floating ? Op.FLOAT_AT_MOST : Op.AT_MOST, left, right);
      case GREATER_THAN, GREATER_THAN_OR_EQUAL -> compare(operator.flip(), right, left);
      case IS_DISTINCT_FROM -> test(Op.DISTINCT, left, right);
    };
  }

  static Expr equals(Expr left, Expr right) {
    return compare(ComparisonExpression.Operator.EQUAL, left, right);
  }

  /** Makes the result of IN false for NaN, which equals nothing. */
  static Expr withoutNan(Expr membership, Expr value) {
    return value.type().isFloating() ? and(membership, not(test(Op.IS_NAN, value))) : membership;
  }

  /** DuckDB and Athena treat the nulls within nested values differently. */
  static Expr comparable(Expr value) {
    if (value.type().isNested()) {
      throw new BadText(
          "comparing values of type " + value.type() + " is not supported",
          "compare their elements or fields");
    }
    return value;
  }

  static Expr numeric(Expr value) {
    if (!value.type().isNumber() && value.type() != UNKNOWN) {
      throw new BadText("a number is expected here, not " + value.type(), "CAST it to a number");
    }
    return value.type() == UNKNOWN ? cast(value, INT) : value;
  }

  static Expr arithmetic(ArithmeticBinaryExpression.Operator operator, Expr first, Expr second) {
    DataType type = Coercion.common(numeric(first).type(), numeric(second).type());
    if (type instanceof DecimalType common) {
      return decimalArithmetic(operator, first, second, common);
    }
    Expr left = cast(first, type);
    Expr right = cast(second, type);
    return switch (operator) {
      case ADD -> call(Op.ADD, type, left, right);
      case SUBTRACT -> call(Op.SUBTRACT, type, left, right);
      case MULTIPLY -> call(Op.MULTIPLY, type, left, right);
      case DIVIDE -> call(type.isWhole() ? Op.QUOTIENT : Op.DIVIDE, type, left, right);
      case MODULUS -> call(Op.REMAINDER, type, left, right);
    };
  }

  private static Expr decimalArithmetic(
      ArithmeticBinaryExpression.Operator operator, Expr left, Expr right, DecimalType common) {
    DecimalType a = Coercion.asDecimal(left.type());
    DecimalType b = Coercion.asDecimal(right.type());
    DecimalType sum = Coercion.decimal(common.wholeDigits() + 1, common.scale());
    return switch (operator) {
      case ADD -> typed(Op.ADD, sum, cast(left, sum), cast(right, sum));
      case SUBTRACT -> typed(Op.SUBTRACT, sum, cast(left, sum), cast(right, sum));
      case MULTIPLY -> {
        DecimalType product =
            Coercion.decimal(a.wholeDigits() + b.wholeDigits(), a.scale() + b.scale());
        yield typed(
            Op.MULTIPLY,
            product,
            cast(left, new DecimalType(product.precision(), a.scale())),
            cast(right, b));
      }
      case DIVIDE ->
          divide(left, right, Coercion.decimal(a.wholeDigits() + b.scale(), common.scale()));
      case MODULUS ->
          typed(
              Op.REMAINDER,
              Coercion.decimal(Math.min(a.wholeDigits(), b.wholeDigits()), common.scale()),
              cast(left, common),
              cast(right, common));
    };
  }

  /** Divides exactly, where DuckDB would go through a double. */
  static Expr divide(Expr dividend, Expr divisor, DecimalType result) {
    int divisorScale = Coercion.asDecimal(divisor.type()).scale();
    Expr quotient =
        call(
            Op.ROUNDED_QUOTIENT,
            WHOLE,
            shifted(dividend, result.scale() + divisorScale),
            shifted(divisor, divisorScale));
    Expr unit =
        new Expr.Literal(
            BigDecimal.ONE.movePointLeft(result.scale()).toPlainString(),
            Coercion.decimal(1, result.scale()));
    return typed(Op.MULTIPLY, result, quotient, unit);
  }

  private static Expr shifted(Expr value, int places) {
    DecimalType wide =
        new DecimalType(DecimalType.MAX_PRECISION, Coercion.asDecimal(value.type()).scale());
    return typed(
        Op.MULTIPLY,
        WHOLE,
        cast(value, wide),
        new Expr.Literal(BigInteger.TEN.pow(places).toString(), WHOLE));
  }

  /** A call whose result DuckDB types otherwise than Athena. */
  static Expr typed(Op op, DataType type, Expr... arguments) {
    return new Expr.Cast(call(op, type, arguments), type, false);
  }
}
