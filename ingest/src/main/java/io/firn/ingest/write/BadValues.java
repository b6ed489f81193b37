package io.firn.ingest.write;

import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.sql.tree.Exprs.text;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import io.firn.engine.Engine;
import io.firn.ingest.read.JsonReader;
import io.firn.sql.convert.Spelling;
import io.firn.sql.convert.ValueRules;
import io.firn.sql.tree.Expr;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts into words why a value was refused. The rules themselves decide that it was. */
record BadValues(Engine engine, TableDefinition table) {
  Problem explain(Place file, Tally.Fault fault) {
    Field column = table.fields().get(fault.column());
    Place place = file.atLine(fault.line()).inColumn(column.name());
    Problem problem =
        fault.value() == null
                || (fault.value().isBlank()
                    && requireNonNull(table.columns().get(column.name())).required())
            ? new Problem(
                Code.BAD_VALUE,
                place,
                "there is no value, and the column is 'not null'",
                "fill it in, or let the column hold nulls")
            : explain(place, column.type(), fault.value());
    return fault.count() == 1
        ? problem
        : new Problem(
            problem.code(),
            problem.place(),
            problem.cause() + " (" + Words.count(fault.count(), "bad row") + " in all)",
            problem.fix());
  }

  private Problem explain(Place place, DataType type, String value) {
    if (type.isNested()) {
      return explainNested(place, type, value);
    }
    if (type.isNumber() && !isLost(value, type)) {
      return new Problem(
          Code.BAD_VALUE,
          place,
          Words.quote(value) + " has no partition, as truncating takes it below the type " + type,
          "give the column a wider type");
    }
    return reason(type, value.strip()).at(Code.BAD_VALUE, place);
  }

  private BadText reason(DataType type, String value) {
    String subject = Words.quote(value);
    if (type.isNumber()
        && value.matches("[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?")) {
      int places = new BigDecimal(value).stripTrailingZeros().scale();
      if (type.isWhole() && value.matches(".*[eE].*")) {
        return new BadText(
            subject + " has an exponent, so digits may have been cut off",
            "write the number in full; in a spreadsheet, format the column as text");
      }
      if (!type.isFloating()
          && places > (type instanceof DecimalType decimal ? decimal.scale() : 0)) {
        return new BadText(
            subject + " would be rounded in a column of type " + type,
            "round it yourself, or use a decimal with " + Words.count(places, "place"));
      }
      return new BadText(
          subject + " does not fit the type " + type,
          "correct it, or give the column a wider type");
    }
    if (type.isTime() && value.matches(".*:[0-9]{2}\\.[0-9]{6}0*[1-9].*")) {
      return new BadText(
          subject + " is finer than the microseconds that a timestamp holds",
          "round it yourself, or keep the column as a string");
    }
    if (type == DATE && value.matches(".*[0-9]:[0-9].*")) {
      return new BadText(
          subject + " has a time of day, which a date would drop",
          "remove the time, or make the column a timestamp");
    }
    if (type == TIMESTAMPTZ && !isLost(value, TIMESTAMP)) {
      return new BadText(
          subject + " is skipped or repeated by a change of clocks in " + table.zone(),
          "write it with its offset");
    }
    return new BadText(
        subject + " is not a value of type " + type,
        "write it like " + example(type) + ", or leave it empty for null");
  }

  private static String example(DataType type) {
    if (type.isTime()) {
      return type == DATE ? "2024-01-31" : "2024-01-31 10:30:00 or 2024-01-31T10:30:00+09:00";
    }
    if (type.isNumber()) {
      return type.isWhole() ? "1234" : "1234.5";
    }
    return type == BOOLEAN ? "true or false" : type == BINARY ? "aGVsbG8= (base64)" : "UTF-8 text";
  }

  /** Follows a nested value down to the first part that is refused. */
  private Problem explainNested(Place place, DataType type, String json) {
    try (JsonParser parser = JsonReader.JSON.createParser(json)) {
      if (parser.nextToken()
          == (type instanceof ArrayType ? JsonToken.START_ARRAY : JsonToken.START_OBJECT)) {
        Set<String> keys = new HashSet<>();
        for (int index = 1; !parser.nextToken().isStructEnd(); index++) {
          String key = type instanceof ArrayType ? null : parser.currentName();
          Place inner =
              place.inColumn(place.column() + (key == null ? "[" + index + "]" : "." + key));
          DataType partType = partType(type, key);
          if (partType == null || (key != null && !keys.add(key))) {
            return new Problem(
                Code.BAD_VALUE,
                inner,
                partType == null
                    ? "the type " + type + " has no such field"
                    : "the key is given twice",
                "remove or rename the key");
          }
          if (key != null && type instanceof MapType map && isLost(key, map.key())) {
            return explain(inner, map.key(), key);
          }
          String part = textOfNext(parser, json, key != null);
          if (part != null && isLost(part, partType)) {
            return explain(inner, partType, part);
          }
        }
      }
    } catch (IOException notJson) {
      // The general message below says all that there is to say.
    }
    return new Problem(
        Code.BAD_VALUE,
        place,
        Words.quote(json) + " is not a value of type " + type,
        "write it as a JSON " + (type instanceof ArrayType ? "array" : "object"));
  }

  private static @Nullable DataType partType(DataType type, @Nullable String key) {
    if (type instanceof StructType struct) {
      return struct.fields().stream()
          .filter(field -> field.name().equals(key))
          .map(Field::type)
          .findFirst()
          .orElse(null);
    }
    return type instanceof ArrayType array ? array.element() : ((MapType) type).value();
  }

  private static @Nullable String textOfNext(JsonParser parser, String json, boolean afterKey)
      throws IOException {
    JsonToken token = afterKey ? parser.nextToken() : parser.currentToken();
    if (!token.isStructStart()) {
      return token == JsonToken.VALUE_NULL ? null : parser.getText();
    }
    int start = (int) parser.currentTokenLocation().getCharOffset();
    return json.substring(start, (int) parser.skipChildren().currentLocation().getCharOffset());
  }

  private boolean isLost(String value, DataType type) {
    Expr source = text(value);
    return engine.holds(
        ValueRules.isLost(
            source, ValueRules.convert(source, type, new Spelling(table.zone(), false))));
  }
}
