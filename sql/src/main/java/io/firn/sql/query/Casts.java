package io.firn.sql.query;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.matches;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.replaceAll;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.tryCast;

import io.firn.core.error.BadText;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.trino.sql.tree.DateTimeDataType;
import io.trino.sql.tree.GenericDataType;
import io.trino.sql.tree.NumericParameter;
import java.util.List;
import java.util.Locale;

/** CAST and TRY_CAST as Athena has them. */
final class Casts {
  private static final String DAY = "[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}";
  private static final String TIME =
      "(?: (?:[01]?[0-9]|2[0-3]):[0-9]{1,2}(?::[0-9]{1,2}(?:\\.[0-9]+)?)?)?";

  private Casts() {}

  static Expr convert(Expr value, io.trino.sql.tree.DataType target, boolean orNull) {
    if (target instanceof DateTimeDataType time
        && time.getType() == DateTimeDataType.Type.TIMESTAMP
        && !time.isWithTimeZone()) {
      int digits = time.getPrecision().map(Casts::parameter).orElse(3);
      if (digits != 3 && digits != 6) {
        throw Refusals.unsupported(target, "a timestamp of a precision other than 3 or 6");
      }
      return digits == 6
          ? convert(value, TIMESTAMP, orNull)
          : roundedToMillis(convert(value, TIMESTAMP, orNull));
    }
    if (target instanceof GenericDataType generic) {
      String name = generic.getName().getValue().toLowerCase(Locale.ROOT);
      List<Integer> sizes = generic.getArguments().stream().map(Casts::parameter).toList();
      if (name.equals("decimal")) {
        return convert(
            value,
            new DecimalType(
                sizes.isEmpty() ? DecimalType.MAX_PRECISION : sizes.get(0),
                sizes.size() > 1 ? sizes.get(1) : 0),
            orNull);
      }
      if (name.equals("varchar") && sizes.size() == 1 && value.type() == STRING) {
        return call(Op.SUBSTRING, STRING, value, number(1), number(sizes.get(0)));
      }
      if (sizes.isEmpty()
          && name.matches("boolean|int|integer|bigint|real|double|date|varchar|varbinary")) {
        return convert(value, DataType.parse(name), orNull);
      }
    }
    throw Refusals.unsupported(target, "a cast to " + target);
  }

  static Expr convert(Expr value, DataType to, boolean orNull) {
    DataType from = value.type();
    if (from == TIMESTAMPTZ && to != from) {
      Functions.time(value);
    }
    if (from.equals(to) || from == UNKNOWN || (from.isTime() && to.isTime())) {
      return cast(value, to);
    }
    if (from == STRING) {
      return to == BINARY ? call(Op.TO_UTF8, BINARY, value) : parse(value, to, orNull);
    }
    if (to == STRING && !from.isNested() && !from.isFloating() && from != BINARY) {
      return Rendering.asText(value);
    }
    if ((from.isNumber() || from == BOOLEAN) && (to.isNumber() || to == BOOLEAN)) {
      // DuckDB's cast takes a half to the even side; its round() agrees with Athena.
      Expr exact = from.isFloating() && to.isWhole() ? call(Op.ROUND, from, value) : value;
      // Athena rounds the digits that a double prints as, not its binary value.
      return new Expr.Cast(
          from.isFloating() && to instanceof DecimalType ? cast(value, STRING) : exact, to, orNull);
    }
    throw new BadText(
        "a cast from " + from + " to " + to + " is not supported",
        "go through a type that docs/sql.md lists");
  }

  private static Expr parse(Expr text, DataType to, boolean orNull) {
    String form;
    if (to.isNumber()) {
      String fraction = "[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]+)?";
      form =
          to.isWhole()
              ? "[+-]?[0-9]+"
              : " *(?:" + fraction + (to.isFloating() ? "|[+-]?(?:NaN|Infinity)" : "") + ") *";
    } else {
      form =
          to == BOOLEAN ? "(?i)true|false|t|f|1|0" : " *" + DAY + (to == DATE ? "" : TIME) + " *";
    }
    // Athena reads a zone after a timestamp, and drops it.
    Expr bare =
        to == TIMESTAMP
            ? replaceAll(
                text, "(:[0-9.]+) ?(?:Z|[+-][0-9]{2}:[0-9]{2}|UTC|[A-Za-z]+/[A-Za-z_/]+)$", "\\1")
            : text;
    Expr value = onlyIf(matches(bare, form), tryCast(bare, to));
    Expr failure = Operators.fail(to, concat(text("cannot cast '"), text, text("' to " + to)));
    return orNull ? value : onlyIf(not(isNull(text)), call(Op.COALESCE, to, value, failure));
  }

  private static Expr roundedToMillis(Expr time) {
    Expr micros = call(Op.ADD, BIGINT, call(Op.EPOCH_MICROS, BIGINT, time), number(500));
    Expr rest =
        call(
            Op.REMAINDER,
            BIGINT,
            call(Op.ADD, BIGINT, call(Op.REMAINDER, BIGINT, micros, number(1000)), number(1000)),
            number(1000));
    return call(Op.FROM_EPOCH_MICROS, TIMESTAMP, call(Op.SUBTRACT, BIGINT, micros, rest));
  }

  private static int parameter(io.trino.sql.tree.DataTypeParameter parameter) {
    if (parameter instanceof NumericParameter number && number.getValue().matches("[0-9]{1,9}")) {
      return Integer.parseInt(number.getValue());
    }
    throw Refusals.unsupported(parameter, "a cast to a nested type");
  }
}
