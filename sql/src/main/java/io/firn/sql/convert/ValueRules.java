package io.firn.sql.convert;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.and;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.firstOf;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.let;
import static io.firn.sql.tree.Exprs.matches;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.truth;
import static io.firn.sql.tree.Exprs.tryCast;
import static io.firn.sql.tree.Exprs.when;

import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;

/**
 * The one set of rules from a source's values to a column's type. Each rule gives the value that
 * the writer meant, or null where it cannot be stored as written; {@link #isLost} tells that from
 * an absent value.
 */
public final class ValueRules {
  private ValueRules() {}

  /**
   * Whether values of one type can be offered to another at all. The fields that only one of two
   * structs has are for the caller to judge.
   */
  public static boolean canConvert(DataType from, DataType to) {
    if (from instanceof ArrayType source && to instanceof ArrayType target) {
      return canConvert(source.element(), target.element());
    }
    if (from instanceof MapType source && to instanceof MapType target) {
      return canConvert(source.key(), target.key()) && canConvert(source.value(), target.value());
    }
    if (from instanceof StructType source && to instanceof StructType target) {
      return target.fields().stream()
          .allMatch(
              field ->
                  source
                      .match(field.name())
                      .map(found -> canConvert(found.type(), field.type()))
                      .orElse(true));
    }
    return from == STRING
        || from == UNKNOWN
        || (!from.isNested() && !to.isNested() && (to != BINARY || from == BINARY));
  }

  public static Expr convert(Expr source, DataType to, Spelling spelling) {
    DataType from = source.type();
    if (from == UNKNOWN) {
      return nullOf(to);
    }
    if (from == STRING) {
      return fromText(source, to, spelling);
    }
    if (from.equals(to) && (spelling.isVetted() || (!to.isTime() && !to.isNested()))) {
      return source;
    }
    if (from.isNested()) {
      return NestedRules.convert(source, to, spelling);
    }
    if (from.equals(to)) {
      return onlyIf(TimeRules.isInRange(source), source);
    }
    if ((from == INT && to == BIGINT) || (from == FLOAT && to == DOUBLE)) {
      return cast(source, to);
    }
    if (from.isFloating() && to.isWhole()) {
      return let(
          tryCast(source, to),
          whole -> onlyIf(equal(cast(whole, DOUBLE), cast(source, DOUBLE)), whole));
    }
    // Every other pair meets in text, so that it needs no rules of its own.
    return let(
        from == BINARY ? call(Op.FROM_UTF8, STRING, source) : cast(source, STRING),
        text -> fromText(text, to, spelling));
  }

  /** Whether a source held a value and its conversion gave none. */
  public static Expr isLost(Expr source, Expr converted) {
    return and(isNull(converted), isPresent(source, converted.type()));
  }

  /** Blank text is no number, date or the like, so for those it is an absent value. */
  static Expr isPresent(Expr source, DataType to) {
    return source.type() == STRING && to != STRING
        ? and(
            not(isNull(source)),
            not(equal(call(Op.REPLACE, STRING, source, text(" "), text("")), text(""))))
        : not(isNull(source));
  }

  private static Expr fromText(Expr text, DataType to, Spelling spelling) {
    if (to.isNested()) {
      return NestedRules.fromJsonText(text, to, spelling);
    }
    if (to.isNumber()) {
      return Rewrite.apply(
          spelling.rewrites(), text, plain -> NumberRules.convert(plain, to, spelling));
    }
    if (to.isTime()) {
      return Rewrite.apply(
          spelling.rewrites(), text, plain -> TimeRules.convert(plain, to, spelling));
    }
    if (to == BOOLEAN) {
      return firstOf(
          when(equal(text, text("true")), truth(true)),
          when(equal(text, text("false")), truth(false)),
          when(
              matches(text, spelling.guessed() ? "(?i) *true *" : "(?i) *(true|t|yes|y|on|1) *"),
              truth(true)),
          when(
              matches(text, spelling.guessed() ? "(?i) *false *" : "(?i) *(false|f|no|n|off|0) *"),
              truth(false)));
    }
    return to == BINARY ? call(Op.FROM_BASE64, BINARY, text) : text;
  }
}
