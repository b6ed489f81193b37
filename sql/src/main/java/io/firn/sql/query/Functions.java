package io.firn.sql.query;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.sql.tree.Exprs.and;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.keysOf;
import static io.firn.sql.tree.Exprs.less;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.or;
import static io.firn.sql.tree.Exprs.replaceAll;
import static io.firn.sql.tree.Exprs.test;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.valuesOf;
import static java.util.Objects.requireNonNull;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.core.type.MapType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The scalar functions that queries may call. Any other is refused by name. */
final class Functions {
  private record Signature(int fewest, int most, Function<List<Expr>, Expr> build) {}

  private static final String SPACE =
      "[\\t-\\r"
          + "\\x1c-\\x20\\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{2028}\\x{2029}\\x{205f}\\x{3000}]+";
  private static final Map<String, Signature> ALL = new TreeMap<>();

  static {
    unary("abs", value -> call(Op.ABS, Operators.numeric(value).type(), value));
    unary("floor", value -> toWhole(Op.FLOOR, value));
    unary("ceil", value -> toWhole(Op.CEILING, value));
    unary("ceiling", value -> toWhole(Op.CEILING, value));
    unary("is_nan", value -> test(Op.IS_NAN, Coercion.to(DOUBLE, value)));
    ALL.put("round", new Signature(1, 2, Functions::round));

    unary(
        "length",
        value ->
            value.type() == BINARY
                ? call(Op.BINARY_LENGTH, BIGINT, value)
                : call(Op.LENGTH, BIGINT, Coercion.to(STRING, value)));
    plain("ln", Op.LOGARITHM, DOUBLE, DOUBLE);
    plain("sqrt", Op.SQUARE_ROOT, DOUBLE, DOUBLE);
    ALL.put(
        "regexp_like",
        new Signature(
            2,
            2,
            arguments ->
                test(Op.FINDS, Coercion.to(STRING, arguments.get(0)), regex(arguments.get(1)))));
    plain("lower", Op.LOWER, STRING, STRING);
    plain("upper", Op.UPPER, STRING, STRING);
    plain("strpos", Op.POSITION, BIGINT, STRING, STRING);
    plain("starts_with", Op.STARTS_WITH, BOOLEAN, STRING, STRING);
    plain("to_hex", Op.TO_HEX, STRING, BINARY);
    plain("to_utf8", Op.TO_UTF8, BINARY, STRING);
    unary("trim", value -> trim(value, true, true));
    unary("ltrim", value -> trim(value, true, false));
    unary("rtrim", value -> trim(value, false, true));
    ALL.put("substr", new Signature(2, 3, Functions::substring));
    ALL.put("substring", new Signature(2, 3, Functions::substring));
    ALL.put(
        "concat",
        new Signature(
            2,
            254,
            parts ->
                concat(
                    parts.stream().map(part -> Coercion.to(STRING, part)).toArray(Expr[]::new))));

    for (Op part : List.of(Op.YEAR, Op.MONTH, Op.DAY, Op.HOUR, Op.MINUTE, Op.SECOND)) {
      unary(part.name().toLowerCase(Locale.ROOT), value -> call(part, BIGINT, time(value)));
    }
    unary("date", value -> Casts.convert(value, DATE, false));
    ALL.put(
        "date_trunc",
        new Signature(2, 2, arguments -> truncate(arguments.get(0), time(arguments.get(1)))));

    unary(
        "cardinality",
        value ->
            call(Op.SIZE, BIGINT, value.type() instanceof MapType ? keysOf(value) : array(value)));
    unary("map_keys", value -> keysOf(map(value)));
    unary("map_values", value -> valuesOf(map(value)));
    ALL.put(
        "element_at",
        new Signature(2, 2, arguments -> element(arguments.get(0), arguments.get(1), false)));
  }

  private Functions() {}

  static Set<String> names() {
    return ALL.keySet();
  }

  static Expr apply(String name, List<Expr> arguments) {
    Signature signature = requireNonNull(ALL.get(name));
    if (arguments.size() < signature.fewest || arguments.size() > signature.most) {
      throw new BadText(
          name + " cannot take " + Words.count(arguments.size(), "argument"),
          "give it "
              + signature.fewest
              + (signature.most > signature.fewest ? " to " + signature.most : ""));
    }
    return signature.build.apply(arguments);
  }

  static Expr trim(Expr value, boolean start, boolean end) {
    return replaceAll(
        Coercion.to(STRING, value),
        (start ? "^" + SPACE : "") + (start && end ? "|" : "") + (end ? SPACE + "$" : ""),
        "");
  }

  /**
   * An array's element or a map's value. A subscript must exist, where {@code element_at} gives
   * null.
   */
  static Expr element(Expr container, Expr index, boolean mustExist) {
    if (container.type() instanceof MapType map) {
      Expr key = Coercion.to(map.key(), index);
      Expr value = call(Op.MAP_VALUE, map.value(), container, key);
      return mustExist
          ? ifElse(
              not(test(Op.MAP_HAS_KEY, container, key)),
              Operators.fail(map.value(), text("the key is not in the map")),
              value)
          : value;
    }
    DataType type = ((ArrayType) array(container).type()).element();
    Expr position = Coercion.to(BIGINT, index);
    Expr invalid =
        mustExist
            ? or(less(position, number(1)), less(call(Op.SIZE, BIGINT, container), position))
            : equal(position, number(0));
    return ifElse(
        and(not(isNull(container)), invalid),
        Operators.fail(type, text("the array's subscript is out of bounds")),
        call(Op.ELEMENT, type, container, position));
  }

  static Expr time(Expr value) {
    if (value
        .walk()
        .anyMatch(
            part ->
                part instanceof Expr.Literal literal
                    && literal.type() == TIMESTAMPTZ
                    && literal.text() != null
                    && !literal.text().endsWith("Z"))) {
      throw new BadText(
          "calendar fields of a timestamp in a zone other than UTC are not supported",
          "write the constant in UTC, or only compare with it");
    }
    return value.type().isTime() ? value : Coercion.to(TIMESTAMP, value);
  }

  private static void unary(String name, UnaryOperator<Expr> build) {
    ALL.put(name, new Signature(1, 1, arguments -> build.apply(arguments.get(0))));
  }

  /** A function that means the same in both dialects. */
  private static void plain(String name, Op op, DataType result, DataType... parameters) {
    ALL.put(
        name,
        new Signature(
            parameters.length,
            parameters.length,
            arguments ->
                new Expr.Call(
                    op,
                    IntStream.range(0, parameters.length)
                        .mapToObj(i -> Coercion.to(parameters[i], arguments.get(i)))
                        .toList(),
                    result)));
  }

  private static Expr toWhole(Op op, Expr value) {
    if (value.type() instanceof DecimalType decimal) {
      return Operators.typed(
          op, Coercion.decimal(decimal.wholeDigits() + Math.min(1, decimal.scale()), 0), value);
    }
    return Operators.numeric(value).type().isWhole() ? value : call(op, value.type(), value);
  }

  private static Expr round(List<Expr> arguments) {
    Expr value = Operators.numeric(arguments.get(0));
    if (arguments.size() == 1) {
      return toWhole(Op.ROUND, value);
    }
    DataType type =
        value.type() instanceof DecimalType decimal
            ? Coercion.decimal(decimal.wholeDigits() + 1, decimal.scale())
            : value.type();
    return Operators.typed(Op.ROUND, type, cast(value, type), Coercion.to(INT, arguments.get(1)));
  }

  private static Expr substring(List<Expr> arguments) {
    Expr whole = Coercion.to(STRING, arguments.get(0));
    Expr start = Coercion.to(BIGINT, arguments.get(1));
    if (arguments.stream()
        .skip(1)
        .allMatch(
            position ->
                position instanceof Expr.Literal literal
                    && String.valueOf(literal.text()).matches("[1-9][0-9]*"))) {
      return new Expr.Call(
          Op.SUBSTRING,
          Stream.concat(
                  Stream.of(whole),
                  arguments.stream().skip(1).map(position -> Coercion.to(BIGINT, position)))
              .toList(),
          STRING);
    }
    Expr size = call(Op.LENGTH, BIGINT, whole);
    Expr length = arguments.size() > 2 ? Coercion.to(BIGINT, arguments.get(2)) : size;
    Expr outside =
        or(
            equal(start, number(0)),
            less(size, call(Op.ABS, BIGINT, start)),
            less(length, number(0)));
    return ifElse(
        and(outside, not(or(isNull(whole), isNull(start), isNull(length)))),
        text(""),
        call(Op.SUBSTRING, STRING, whole, start, length));
  }

  private static Expr truncate(Expr unit, Expr time) {
    String units =
        "day|week|month|quarter|year" + (time.type() == DATE ? "" : "|hour|minute|second");
    if (!(unit instanceof Expr.Literal literal
        && literal.text() != null
        && literal.text().matches("(?i)" + units))) {
      throw new BadText(
          "date_trunc cannot use this unit on a " + time.type(),
          "write one of '" + units.replace("|", "', '") + "'");
    }
    return Operators.typed(Op.TRUNCATE_TIME, time.type(), unit, time);
  }

  /** Athena's patterns are Java's and the engine's are RE2's, so only what they share is taken. */
  private static Expr regex(Expr pattern) {
    String text =
        pattern instanceof Expr.Literal literal && literal.type() == STRING ? literal.text() : null;
    try {
      if (text == null
          || Pattern.compile(text)
              .pattern()
              .replace("\\\\", "")
              .matches("(?s).*(\\(\\?(<?[=!]|>)|\\\\[1-9kGZRhHuXe]|(?<!\\\\)[*+?]\\+|&&).*")) {
        throw new BadText(
            "a pattern that is not a constant, or that looks around or back, is not supported",
            "write a plain regular expression in quotes");
      }
      return pattern;
    } catch (PatternSyntaxException e) {
      throw new BadText(
          Words.quote(e.getPattern()) + " is not a regular expression: " + e.getDescription(),
          "correct it");
    }
  }

  private static Expr array(Expr value) {
    if (!(value.type() instanceof ArrayType)) {
      throw new BadText(
          "an array or a map is expected here, not " + value.type(),
          "name a column of such a type");
    }
    return value;
  }

  private static Expr map(Expr value) {
    if (!(value.type() instanceof MapType)) {
      throw new BadText(
          "a map is expected here, not " + value.type(), "name a column of that type");
    }
    return value;
  }
}
