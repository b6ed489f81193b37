package io.firn.sql.tree;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Short ways to build expressions. */
public final class Exprs {
  /** The words by which a template can make something of a null. */
  private static final Pattern SEES_NULLS = Pattern.compile("CASE|coalesce|greatest|list_reduce");

  private Exprs() {}

  public static Expr text(String value) {
    return new Expr.Literal(value, STRING);
  }

  public static Expr number(long value) {
    return new Expr.Literal(Long.toString(value), (int) value == value ? INT : BIGINT);
  }

  public static Expr truth(boolean value) {
    return new Expr.Literal(Boolean.toString(value), BOOLEAN);
  }

  public static Expr nullOf(DataType type) {
    return new Expr.Literal(null, type);
  }

  public static Expr call(Op op, DataType type, Expr... arguments) {
    return new Expr.Call(op, List.of(arguments), type);
  }

  public static Expr test(Op op, Expr... arguments) {
    return call(op, BOOLEAN, arguments);
  }

  public static Expr and(Expr... conditions) {
    return fold(Op.AND, List.of(conditions), true);
  }

  public static Expr or(Expr... conditions) {
    return fold(Op.OR, List.of(conditions), false);
  }

  public static Expr allOf(List<Expr> conditions) {
    return fold(Op.AND, conditions, true);
  }

  public static Expr anyOf(List<Expr> conditions) {
    return fold(Op.OR, conditions, false);
  }

  // Balanced, so that thousands of terms do not nest thousands deep.
  private static Expr fold(Op op, List<Expr> terms, boolean ofNone) {
    int size = terms.size();
    if (size <= 1) {
      return size == 0 ? truth(ofNone) : terms.get(0);
    }
    return test(
        op,
        fold(op, terms.subList(0, size / 2), ofNone),
        fold(op, terms.subList(size / 2, size), ofNone));
  }

  public static Expr not(Expr condition) {
    return test(Op.NOT, condition);
  }

  public static Expr isNull(Expr value) {
    return test(Op.IS_NULL, value);
  }

  public static Expr equal(Expr left, Expr right) {
    return test(Op.EQUAL, left, right);
  }

  public static Expr less(Expr left, Expr right) {
    return test(Op.LESS, left, right);
  }

  public static Expr atMost(Expr left, Expr right) {
    return test(Op.AT_MOST, left, right);
  }

  public static Expr matches(Expr value, String regex) {
    return test(Op.MATCHES, value, text(regex));
  }

  public static Expr replaceAll(Expr value, String regex, String replacement) {
    return call(Op.REPLACE_MATCHES, STRING, value, text(regex), text(replacement));
  }

  public static Expr group(Expr value, String regex, int index) {
    return call(Op.EXTRACT, STRING, value, text(regex), number(index));
  }

  public static Expr concat(Expr... parts) {
    return Arrays.stream(parts)
        .reduce((left, right) -> call(Op.CONCAT, STRING, left, right))
        .orElseThrow();
  }

  public static Expr cast(Expr value, DataType type) {
    return value.type().equals(type) ? value : new Expr.Cast(value, type, false);
  }

  public static Expr tryCast(Expr value, DataType type) {
    return new Expr.Cast(value, type, true);
  }

  /**
   * A value as text to compare or to show. For a few floating numbers, engines choose other digits,
   * which read back as the same number.
   */
  public static Expr anyDigits(Expr value) {
    return value.type().isFloating() ? tryCast(value, STRING) : cast(value, STRING);
  }

  public static Expr.When when(Expr condition, Expr result) {
    return new Expr.When(condition, result);
  }

  /** The result of the first true condition, or else null. */
  public static Expr firstOf(Expr.When... branches) {
    return new Expr.Case(List.of(branches), nullOf(branches[0].result().type()));
  }

  public static Expr onlyIf(Expr condition, Expr result) {
    return firstOf(when(condition, result));
  }

  public static Expr ifElse(Expr condition, Expr result, Expr otherwise) {
    return new Expr.Case(List.of(when(condition, result)), otherwise);
  }

  public static Expr let(Expr value, UnaryOperator<Expr> body) {
    Expr.Variable name = new Expr.Variable(value.type());
    return new Expr.Let(name, value, body.apply(name));
  }

  /** Uses a value more than once: in place if it is cheap, which keeps it visible to pruning. */
  public static Expr once(Expr value, UnaryOperator<Expr> body) {
    return isCheap(value) ? body.apply(value) : bind(value, body);
  }

  /** Evaluates a value first. Unlike a {@link Expr.Let}, this never becomes a column of its own. */
  public static Expr bind(Expr value, UnaryOperator<Expr> body) {
    Expr.Variable name = new Expr.Variable(value.type());
    return invoke(List.of(name), List.of(value), body.apply(name));
  }

  public static Expr invoke(List<Expr.Variable> names, List<Expr> values, Expr body) {
    return new Expr.Call(
        Op.INVOKE,
        Stream.concat(Stream.of(new Expr.Lambda(names, body)), values.stream()).toList(),
        body.type());
  }

  public static Expr once(Expr first, Expr second, BinaryOperator<Expr> body) {
    if (isCheap(first) || isCheap(second)) {
      return once(first, a -> once(second, b -> body.apply(a, b)));
    }
    List<Expr.Variable> names =
        List.of(new Expr.Variable(first.type()), new Expr.Variable(second.type()));
    return invoke(names, List.of(first, second), body.apply(names.get(0), names.get(1)));
  }

  private static boolean isCheap(Expr value) {
    if (value instanceof Expr.Cast || (value instanceof Expr.Call call && call.op() == Op.FIELD)) {
      return isCheap(value.children().get(0));
    }
    return value instanceof Expr.Column
        || value instanceof Expr.Literal
        || value instanceof Expr.Variable;
  }

  public static Expr template(DataType type, String duckDb, Expr... arguments) {
    return new Expr.Template(
        duckDb, List.of(arguments), SEES_NULLS.matcher(duckDb).find() ? 0 : arguments.length, type);
  }

  /** A template that is null if an argument is. */
  public static Expr strict(DataType type, String duckDb, Expr... arguments) {
    return strict(type, duckDb, arguments.length, arguments);
  }

  /** A template that is null if one of its first arguments is. */
  public static Expr strict(DataType type, String duckDb, int first, Expr... arguments) {
    String nulls =
        IntStream.range(0, first)
            .filter(i -> !(arguments[i] instanceof Expr.Literal literal && literal.text() != null))
            .mapToObj(i -> "$" + i + " IS NULL")
            .collect(joining(" OR "));
    return new Expr.Template(
        nulls.isEmpty() ? duckDb : "CASE WHEN " + nulls + " THEN NULL ELSE " + duckDb + " END",
        List.of(arguments),
        first,
        type);
  }

  public static Expr fail(DataType type, Expr message) {
    return portable(template(type, DuckDbText.failureWith("$0"), message));
  }

  /** Gives a template its text for Spark. */
  public static Expr onSpark(@Nullable String spark, Expr template) {
    Expr.Template given = (Expr.Template) template;
    return new Expr.Template(
        given.duckDb(), spark, given.children(), given.nullFor(), given.type());
  }

  /** Says that a template means the same to Spark, but for the spelling of a few words. */
  public static Expr portable(Expr template) {
    return onSpark(
        ((Expr.Template) template)
            .duckDb()
            .replace("//", "div")
            .replace("strlen(", "octet_length(")
            .replace("strpos(", "instr(")
            .replace("suffix(", "endswith(")
            .replace("unicode(", "ascii(")
            .replace("regexp_matches(", "rlike("),
        template);
  }

  /** The first value, and only if that is null, the second. */
  public static Expr either(Expr value, Expr otherwise) {
    return call(Op.COALESCE, value.type(), value, otherwise);
  }

  public static Expr array(DataType element, List<Expr> elements) {
    return new Expr.Cast(
        new Expr.Call(Op.ARRAY, elements, new ArrayType(element)), new ArrayType(element), false);
  }

  /** An element counted from 1, or null. */
  public static Expr element(Expr array, long position) {
    return call(Op.ELEMENT, ((ArrayType) array.type()).element(), array, number(position));
  }

  /** The numbers from 1 to an array's size. */
  public static Expr positions(Expr array) {
    return template(new ArrayType(BIGINT), "range(1, len($0) + 1)", array);
  }

  public static Expr field(Expr struct, Field field) {
    return call(Op.FIELD, field.type(), struct, text(field.name()));
  }

  public static Expr transform(Expr array, UnaryOperator<Expr> body) {
    Expr function = lambda(array, body);
    return call(Op.TRANSFORM, new ArrayType(function.type()), array, function);
  }

  public static Expr filter(Expr array, UnaryOperator<Expr> condition) {
    return call(Op.FILTER, array.type(), array, lambda(array, condition));
  }

  private static Expr lambda(Expr array, UnaryOperator<Expr> body) {
    Expr.Variable element = new Expr.Variable(((ArrayType) array.type()).element());
    return new Expr.Lambda(List.of(element), body.apply(element));
  }

  public static Expr keysOf(Expr map) {
    return call(Op.MAP_KEYS, new ArrayType(((MapType) map.type()).key()), map);
  }

  public static Expr valuesOf(Expr map) {
    return call(Op.MAP_VALUES, new ArrayType(((MapType) map.type()).value()), map);
  }

  public static Expr mapOf(Expr keys, Expr values) {
    return call(
        Op.MAP,
        new MapType(((ArrayType) keys.type()).element(), ((ArrayType) values.type()).element()),
        keys,
        values);
  }

  /**
   * Reads a JSON object's values as they are written. One that does not cast to its field is null.
   */
  public static Expr fromJson(Expr object, StructType shape) {
    ObjectNode structure = JsonNodeFactory.instance.objectNode();
    shape.fields().forEach(field -> structure.put(field.name(), DuckDbText.type(field.type())));
    // DuckDB passes JSON numbers through a double, unless the shape has a decimal somewhere.
    structure.put("\u0001", "DECIMAL(4,0)");
    return call(Op.FROM_JSON, shape, object, text(structure.toString()));
  }

  /** Whether a JSON object has no key twice, and none but these. */
  public static Expr hasOnlyKeys(Expr object, List<String> known) {
    return let(call(Op.JSON_KEYS, new ArrayType(STRING), object), keys -> areAmong(keys, known));
  }

  /** Whether an array has no text twice, and none but these. */
  public static Expr areAmong(Expr array, List<String> known) {
    // Most records have all their keys in order, which is far quicker to see.
    return ifElse(
        equal(array, texts(known)),
        truth(true),
        and(test(Op.HAS_ALL, texts(known), array), areDistinct(array)));
  }

  public static Expr areDistinct(Expr array) {
    return equal(call(Op.COUNT_DISTINCT, BIGINT, array), call(Op.SIZE, BIGINT, array));
  }

  private static Expr texts(List<String> values) {
    return new Expr.Call(
        Op.ARRAY, values.stream().map(Exprs::text).toList(), new ArrayType(STRING));
  }
}
