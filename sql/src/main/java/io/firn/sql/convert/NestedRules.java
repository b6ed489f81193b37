package io.firn.sql.convert;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.anyOf;
import static io.firn.sql.tree.Exprs.atMost;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.field;
import static io.firn.sql.tree.Exprs.filter;
import static io.firn.sql.tree.Exprs.fromJson;
import static io.firn.sql.tree.Exprs.hasOnlyKeys;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.keysOf;
import static io.firn.sql.tree.Exprs.let;
import static io.firn.sql.tree.Exprs.mapOf;
import static io.firn.sql.tree.Exprs.not;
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
import java.util.List;
import java.util.function.Function;

/** Converts arrays, maps and structs part by part. If any part is lost, the whole gives null. */
final class NestedRules {
  private NestedRules() {}

  static Expr fromJsonText(Expr json, DataType to, Spelling spelling) {
    Expr isRightKind =
        equal(call(Op.JSON_KIND, STRING, json), text(to instanceof ArrayType ? "ARRAY" : "OBJECT"));
    if (to instanceof StructType struct) {
      StructType shape =
          new StructType(struct.names().stream().map(name -> new Field(name, STRING)).toList());
      return let(
          onlyIf(isRightKind, onlyIf(hasOnlyKeys(json, struct.names()), fromJson(json, shape))),
          parts -> convert(parts, to, spelling));
    }
    Field wrapped =
        new Field(
            "v", to instanceof ArrayType ? new ArrayType(STRING) : new MapType(STRING, STRING));
    Expr parsed =
        field(
            fromJson(concat(text("{\"v\":"), json, text("}")), new StructType(List.of(wrapped))),
            wrapped);
    if (to instanceof MapType) {
      Expr keys = call(Op.JSON_KEYS, new ArrayType(STRING), json);
      parsed =
          onlyIf(equal(call(Op.COUNT_DISTINCT, BIGINT, keys), call(Op.SIZE, BIGINT, keys)), parsed);
    }
    return let(onlyIf(isRightKind, parsed), parts -> convert(parts, to, spelling));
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
    StructType given = (StructType) source.type();
    Function<Field, Expr> part = field -> field(source, given.find(field.name()).orElseThrow());
    Expr row =
        new Expr.Row(
            struct,
            struct.fields().stream()
                .map(field -> ValueRules.convert(part.apply(field), field.type(), spelling))
                .toList());
    return let(
        row,
        converted -> {
          Expr anyLost =
              anyOf(
                  struct.fields().stream()
                      .map(field -> ValueRules.isLost(part.apply(field), field(converted, field)))
                      .toList());
          return onlyIf(not(or(isNull(source), anyLost)), converted);
        });
  }

  private static Expr elements(Expr array, DataType to, Spelling spelling) {
    return let(
        transform(array, element -> ValueRules.convert(element, to, spelling)),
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
