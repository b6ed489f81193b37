package io.firn.sql.convert;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.allOf;
import static io.firn.sql.tree.Exprs.anyOf;
import static io.firn.sql.tree.Exprs.areAmong;
import static io.firn.sql.tree.Exprs.areDistinct;
import static io.firn.sql.tree.Exprs.atMost;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.field;
import static io.firn.sql.tree.Exprs.filter;
import static io.firn.sql.tree.Exprs.fromJson;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.keysOf;
import static io.firn.sql.tree.Exprs.let;
import static io.firn.sql.tree.Exprs.mapOf;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.or;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.transform;
import static io.firn.sql.tree.Exprs.valuesOf;

import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Converts arrays, maps and structs part by part. If any part is lost, the whole gives null.
 *
 * <p>DuckDB's time to bind doubles with each lambda inside another, so only an array or a map may
 * enclose its parts in one.
 */
final class NestedRules {
  private NestedRules() {}

  /** Checks the JSON's shape path by path, and then reads it whole, with text for its leaves. */
  static Expr fromJsonText(Expr json, DataType to, Spelling spelling) {
    Expr document = concat(text("{\"v\":["), json, text("]}"));
    List<Expr> checks = new ArrayList<>();
    addShapeChecks(document, "$.v[*]", to, checks);
    DataType ofTexts = to.withLeaves(leaf -> STRING);
    Field values = new Field("v", new ArrayType(ofTexts));
    Expr parsed =
        call(
            Op.ELEMENT,
            ofTexts,
            field(fromJson(document, new StructType(List.of(values))), values),
            number(1));
    return let(
        onlyIf(not(isNull(call(Op.JSON_KIND, STRING, json))), onlyIf(allOf(checks), parsed)),
        parts -> convert(parts, to, spelling));
  }

  private static void addShapeChecks(Expr document, String path, DataType type, List<Expr> checks) {
    if (!type.isNested()) {
      return;
    }
    ArrayType texts = new ArrayType(STRING);
    Expr wanted = text(type instanceof ArrayType ? "ARRAY" : "OBJECT");
    checks.add(
        all(
            call(Op.JSON_KINDS_AT, texts, document, text(path)),
            kind -> or(equal(kind, wanted), equal(kind, text("NULL")))));
    if (type instanceof ArrayType array) {
      addShapeChecks(document, path + "[*]", array.element(), checks);
      return;
    }
    checks.add(
        all(
            call(Op.JSON_KEYS_AT, new ArrayType(texts), document, text(path)),
            keys ->
                type instanceof StructType struct
                    ? areAmong(keys, struct.names())
                    : areDistinct(keys)));
    if (type instanceof StructType struct) {
      struct
          .fields()
          .forEach(
              field ->
                  addShapeChecks(
                      document,
                      path + ".\"" + field.name().replaceAll("[\"\\\\]", "\\\\$0") + "\"",
                      field.type(),
                      checks));
    } else {
      addShapeChecks(document, path + ".*", ((MapType) type).value(), checks);
    }
  }

  private static Expr all(Expr array, UnaryOperator<Expr> condition) {
    return equal(
        call(Op.SIZE, BIGINT, filter(array, each -> not(condition.apply(each)))), number(0));
  }

  static Expr convert(Expr source, DataType to, Spelling spelling) {
    if (to instanceof ArrayType array) {
      return elements(source, array.element(), spelling);
    }
    if (to instanceof MapType map) {
      return mapOf(
          elements(keysOf(source), map.key(), spelling),
          elements(valuesOf(source), map.value(), spelling));
    }
    StructType struct = (StructType) to;
    Function<Field, Expr> part =
        wanted ->
            ((StructType) source.type())
                .match(wanted.name())
                .map(found -> field(source, found))
                .orElse(nullOf(UNKNOWN));
    Expr row =
        new Expr.Row(
            struct,
            struct.fields().stream()
                .map(
                    field ->
                        ValueRules.convert(
                            part.apply(field), field.type(), spelling.ofPart(field.type())))
                .toList());
    return let(
        row,
        converted -> {
          Expr anyLost =
              anyOf(
                  struct.fields().stream()
                      .map(field -> ValueRules.isLost(part.apply(field), field(converted, field)))
                      .toList());
          return ifElse(or(isNull(source), anyLost), nullOf(struct), converted);
        });
  }

  private static Expr elements(Expr array, DataType to, Spelling spelling) {
    return let(
        transform(array, element -> ValueRules.convert(element, to, spelling.ofPart(to))),
        converted ->
            onlyIf(
                atMost(
                    call(
                        Op.SIZE,
                        BIGINT,
                        filter(array, element -> ValueRules.isPresent(element, to))),
                    call(Op.COUNT_NOT_NULL, BIGINT, converted)),
                converted));
  }
}
