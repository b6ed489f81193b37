package io.firn.sql.query;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.cast;

import io.firn.core.error.BadText;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.sql.tree.Expr;
import java.util.List;
import java.util.Optional;

/** Athena's implicit conversions. It never turns text into a number or a date by itself. */
final class Coercion {
  private Coercion() {}

  /** The values, all in the narrowest type that holds each. */
  static List<Expr> unify(List<Expr> values) {
    DataType common = values.stream().map(Expr::type).reduce(UNKNOWN, Coercion::common);
    return values.stream().map(value -> cast(value, common)).toList();
  }

  static Expr to(DataType type, Expr value) {
    if (!widest(type, value.type()).equals(Optional.of(type))) {
      throw new BadText(
          "a value of type " + type + " is expected here, not " + value.type(),
          "compare it with something, or CAST it");
    }
    return cast(value, type);
  }

  static DataType common(DataType a, DataType b) {
    return widest(a, b)
        .orElseThrow(
            () ->
                new BadText(
                    "the types " + a + " and " + b + " do not go together",
                    a.isTime() || b.isTime()
                        ? "write a constant as DATE '2024-01-31' or TIMESTAMP '2024-01-31 10:00:00'"
                        : "CAST one of them"));
  }

  static DecimalType asDecimal(DataType type) {
    return type instanceof DecimalType decimal
        ? decimal
        : new DecimalType(type == BIGINT ? 19 : 10, 0);
  }

  static DecimalType decimal(int wholeDigits, int scale) {
    return new DecimalType(
        Math.min(DecimalType.MAX_PRECISION, Math.max(1, wholeDigits + scale)), scale);
  }

  private static Optional<DataType> widest(DataType a, DataType b) {
    if (a.equals(b) || a == UNKNOWN || b == UNKNOWN) {
      return Optional.of(a == UNKNOWN ? b : a);
    }
    if (a.isTime() && b.isTime()) {
      return Optional.of(a == TIMESTAMPTZ || b == TIMESTAMPTZ ? TIMESTAMPTZ : TIMESTAMP);
    }
    if (!a.isNumber() || !b.isNumber()) {
      return Optional.empty();
    }
    if (a.isFloating() || b.isFloating()) {
      return Optional.of(a == DOUBLE || b == DOUBLE ? DOUBLE : FLOAT);
    }
    if (a.isWhole() && b.isWhole()) {
      return Optional.of(BIGINT);
    }
    DecimalType x = asDecimal(a);
    DecimalType y = asDecimal(b);
    return Optional.of(
        decimal(Math.max(x.wholeDigits(), y.wholeDigits()), Math.max(x.scale(), y.scale())));
  }
}
