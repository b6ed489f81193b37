package io.firn.sql.convert;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.and;
import static io.firn.sql.tree.Exprs.anyDigits;
import static io.firn.sql.tree.Exprs.atMost;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.firstOf;
import static io.firn.sql.tree.Exprs.group;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.less;
import static io.firn.sql.tree.Exprs.let;
import static io.firn.sql.tree.Exprs.matches;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.or;
import static io.firn.sql.tree.Exprs.replaceAll;
import static io.firn.sql.tree.Exprs.test;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.truth;
import static io.firn.sql.tree.Exprs.tryCast;
import static io.firn.sql.tree.Exprs.when;

import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import java.util.ArrayList;
import java.util.List;

/**
 * Text to numbers. The engine's cast rounds and reads hexadecimal, so its result counts only if it
 * prints back as the same text, or if the text has a form that the cast is known to keep.
 */
final class NumberRules {
  private static final String EXPONENT = "[eE][+-]?[0-9]{1,3}";

  private NumberRules() {}

  static Expr convert(Expr text, DataType to, Spelling spelling) {
    return let(
        tryCast(text, to),
        value -> {
          List<Expr.When> rules = new ArrayList<>();
          if (to == DOUBLE && !spelling.guessed()) {
            rules.add(when(isShortFraction(text, value), value));
          }
          Expr printsBack = equal(anyDigits(value), text);
          rules.add(
              when(
                  to.isFloating() && spelling.guessed()
                      ? and(printsBack, test(Op.IS_FINITE, value))
                      : printsBack,
                  value));
          rules.add(when(isNull(value), value));
          rules.add(when(isKept(text, value, spelling), value));
          return new Expr.Case(rules, nullOf(to));
        });
  }

  /** Spares most doubles the cost of being printed. */
  private static Expr isShortFraction(Expr text, Expr value) {
    Expr size = call(Op.ABS, DOUBLE, value);
    return and(
        atMost(call(Op.BYTE_LENGTH, BIGINT, text), number(18)),
        less(new Expr.Literal("1e-300", DOUBLE), size),
        less(size, new Expr.Literal("1e15", DOUBLE)),
        not(test(Op.CONTAINS, text, text("_"))));
  }

  private static Expr isKept(Expr text, Expr value, Spelling spelling) {
    String whole = spelling.guessed() ? " *-?(?:0|[1-9][0-9]*)" : " *[+-]?(?:[0-9]+|\\B)";
    if (value.type() instanceof DecimalType decimal) {
      Expr plain =
          matches(
              text,
              whole
                  + "(?:\\.[0-9]{0,"
                  + decimal.scale()
                  + "}"
                  + (spelling.guessed() ? "" : "0*")
                  + ")? *");
      return spelling.guessed()
          ? plain
          : ifElse(plain, truth(true), fitsScale(text, whole, decimal));
    }
    if (value.type().isWhole()) {
      // No exponent: 1.23457E+11 is what a spreadsheet leaves of a longer number.
      return matches(text, whole + (spelling.guessed() ? " *" : "(?:\\.0*)? *"));
    }
    return ifElse(
        test(Op.IS_FINITE, value),
        ifElse(
            matches(text, whole + "(?:\\.[0-9]*)?(?:" + EXPONENT + ")? *"),
            keepsDigits(text, value, spelling),
            truth(false)),
        spelling.guessed() ? truth(false) : matches(text, "(?i) *[+-]?(?:nan|inf|infinity) *"));
  }

  private static Expr fitsScale(Expr text, String whole, DecimalType decimal) {
    Expr places = call(Op.LENGTH, BIGINT, group(text, "\\.([0-9]*[1-9])", 1));
    Expr exponent = tryCast(group(text, "[eE]([+-]?[0-9]+)", 1), INT);
    return and(
        matches(text, whole + "(?:\\.[0-9]*)?" + EXPONENT + " *"),
        atMost(call(Op.SUBTRACT, BIGINT, places, exponent), number(decimal.scale())));
  }

  /**
   * A fraction with no more digits than the type has is stored as the nearest value, which is what
   * the type means. Any other number must print back with every digit that it was given.
   */
  private static Expr keepsDigits(Expr text, Expr value, Spelling spelling) {
    Expr size = call(Op.ABS, DOUBLE, cast(value, DOUBLE));
    boolean single = value.type() == FLOAT;
    Expr normal = less(new Expr.Literal(single ? "1e-37" : "1e-307", DOUBLE), size);
    Expr hasFraction =
        or(
            less(size, new Expr.Literal(single ? "16777216" : "9007199254740992", DOUBLE)),
            matches(text, ".*[eE].*"));
    return let(
        significantDigits(text),
        digits -> {
          Expr count = call(Op.LENGTH, BIGINT, digits);
          Expr printed =
              call(Op.SCIENTIFIC, STRING, size, call(Op.SUBTRACT, BIGINT, count, number(1)));
          return firstOf(
              when(equal(count, number(0)), truth(true)),
              when(
                  and(atMost(count, number(digitsOf(value.type(), spelling))), normal, hasFraction),
                  truth(true)),
              when(atMost(count, number(100)), equal(significantDigits(printed), digits)));
        });
  }

  /** How many digits a fraction may have, and still be taken as the nearest value of its type. */
  static int digitsOf(DataType floating, Spelling spelling) {
    return floating == FLOAT ? 6 : spelling.guessed() ? 15 : 17;
  }

  private static Expr significantDigits(Expr number) {
    return replaceAll(replaceAll(number, "[eE].*|[^0-9]", ""), "^0+|0+$", "");
  }
}
