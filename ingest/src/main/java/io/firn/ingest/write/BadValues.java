package io.firn.ingest.write;

import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.sql.tree.Exprs.text;
import static java.util.Objects.requireNonNullElse;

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
import io.firn.engine.RowObserver;
import io.firn.ingest.read.JsonReader;
import io.firn.ingest.read.Signs;
import io.firn.sql.convert.Conversion;
import io.firn.sql.convert.Sign;
import io.firn.sql.convert.Spelling;
import io.firn.sql.convert.ValueRules;
import io.firn.sql.tree.Expr;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts into words why a value was refused. The rules themselves decide that it was. */
final class BadValues {
  /** Following a nested value down takes a query for each part, so only the first few get that. */
  private static final int NESTED_EXPLAINED = 20;

  private final Engine engine;
  private final TableDefinition table;
  private final List<Field> fields;
  private final List<Conversion.Fault> faults;
  private int nestedExplained;

  BadValues(Engine engine, TableDefinition table, List<Conversion.Fault> faults) {
    this.engine = engine;
    this.table = table;
    this.fields = table.fields();
    this.faults = faults;
  }

  /**
   * Whether a row may have been refused only because its file's start did not show how it is
   * written.
   */
  boolean mayBeSpelling(RowObserver.Refused row, Signs signs) {
    Conversion.Fault fault = faults.get(row.fault());
    // A nested key may need the table's spelling, and to explain a nested value takes the engine,
    // which is busy.
    return fault.cause() == Conversion.Cause.NOT_CONVERTIBLE
        && (fields.get(fault.column()).type().isNested()
            || signs.isNews(fault.column(), row.value()));
  }

  Problem explain(Place line, RowObserver.Refused row) {
    Conversion.Fault fault = faults.get(row.fault());
    Field column = fields.get(fault.column());
    Place place = line.inColumn(column.name());
    String value = requireNonNullElse(row.value(), "");
    return switch (fault.cause() == Conversion.Cause.NO_VALUE && table.key().contains(column.name())
        ? Conversion.Cause.NO_KEY
        : fault.cause()) {
      case NO_VALUE ->
          new Problem(
              Code.BAD_VALUE,
              place,
              "there is no value, and the column is 'not null'",
              "fill it in, or let the column hold nulls");
      case NO_KEY ->
          new Problem(
              Code.BAD_VALUE,
              place,
              "there is no value, and the column is in the key",
              "fill it in");
      case NO_ORDER ->
          new Problem(
              Code.BAD_VALUE,
              place,
              "there is no value, and 'order-by' needs one to tell the newest record",
              "fill it in");
      case NO_PARTITION ->
          new Problem(
              Code.BAD_VALUE,
              place,
              Words.quote(value)
                  + " has no partition, as truncating takes it below the type "
                  + column.type(),
              "give the column a wider type");
      case BREAKS_RULE ->
          new Problem(
              Code.CHECK_FAILED,
              place,
              (row.value() == null ? "null" : Words.quote(value))
                  + " breaks the rule "
                  + fault.rule(),
              "correct the value, or change the rule");
      case NOT_CONVERTIBLE ->
          column.type().isNested() && nestedExplained++ >= NESTED_EXPLAINED
              ? notNested(place, column.type(), value)
              : explain(place, column.type(), value);
    };
  }

  private Problem explain(Place place, DataType type, String value) {
    return type.isNested()
        ? explainNested(place, type, value)
        : doubt(type, value.strip())
            .orElseGet(() -> reason(type, value.strip()))
            .at(Code.BAD_VALUE, place);
  }

  /** The question to ask of a value that has more than one meaning. */
  private static Optional<BadText> doubt(DataType type, String value) {
    Set<Sign> signs = EnumSet.noneOf(Sign.class);
    if (type.isNumber()) {
      Sign.ofNumber(value, signs);
    } else if (type.isTime()) {
      Sign.ofTime(value, signs);
    }
    String subject = Words.quote(value);
    if (signs.contains(Sign.DOUBTFUL_COMMA)
        || signs.contains(Sign.DECIMAL_COMMA)
        || signs.contains(Sign.GROUPING_POINTS)
        || (signs.contains(Sign.DOUBTFUL_POINT)
            && !isRounded(type, value.replaceAll("[^0-9.]", "")))) {
      return Optional.of(
          new BadText(
              subject
                  + " is unclear as a value of type "
                  + type
                  + ": its column does not settle what commas and points mean",
              "set 'decimal-mark' (--decimal-mark) to point or comma, or write the whole column one"
                  + " way"));
    }
    if (type.isTime()
        && value.matches("[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}( .*)?")
        && !(type == DATE && value.contains(":"))) {
      return Optional.of(
          new BadText(
              subject
                  + " is unclear as a value of type "
                  + type
                  + ": its column does not settle the order of day, month and year",
              "set 'date-format', such as --date-format %s or --date-format %s"
                  .formatted(formatOf(value, "dd", "MM"), formatOf(value, "MM", "dd"))));
    }
    return type.isTime()
            && value.matches("-?[0-9]{5,}(\\.[0-9]+)?")
            && !signs.contains(Sign.YEAR_FIRST)
        ? Optional.of(
            new BadText(
                subject + " is a number, and as a " + type + " it needs the right unit",
                "set 'epoch-unit' to s, ms, us or ns; in a spreadsheet, format the column as"
                    + " dates"))
        : Optional.empty();
  }

  private BadText reason(DataType type, String value) {
    String subject = Words.quote(value);
    if (type.isNumber()
        && value.matches("[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?")) {

      if (type.isWhole() && value.matches(".*[eE].*")) {
        return new BadText(
            subject + " has an exponent, so digits may have been cut off",
            "write the number in full; in a spreadsheet, format the column as text");
      }
      if (isRounded(type, value)) {
        return new BadText(
            subject + " would be rounded in a column of type " + type,
            "round it yourself, or use a decimal with "
                + Words.count(places(value), "place")
                + (value.matches(".*\\.[0-9]{3}")
                    ? "; if the point groups thousands, set 'decimal-mark' to comma"
                    : ""));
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
    if (type == TIMESTAMPTZ
        && value.matches("[-/0-9]{8,10}[T ]0?[0-3]:[0-5][0-9][:.0-9]*")
        && !table.zone().getRules().isFixedOffset()) {
      return new BadText(
          subject + " is skipped or repeated by a change of clocks in " + table.zone(),
          "write it with its offset");
    }
    return new BadText(
        subject + " is not a value of type " + type,
        "write it like " + example(type) + ", or leave it empty for null");
  }

  private static boolean isRounded(DataType type, String number) {
    return !type.isFloating()
        && places(number) > (type instanceof DecimalType decimal ? decimal.scale() : 0);
  }

  private static int places(String number) {
    return new BigDecimal(number).stripTrailingZeros().scale();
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
    return notNested(place, type, json);
  }

  private static Problem notNested(Place place, DataType type, String json) {
    return new Problem(
        Code.BAD_VALUE,
        place,
        Words.quote(json) + " is not a value of type " + type,
        "write it as a JSON "
            + (type instanceof ArrayType ? "array" : "object")
            + " of that shape");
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
        ValueRules.isLost(source, ValueRules.convert(source, type, Spelling.plain(table.zone()))));
  }

  /** A format with the marks and the length of year that a date has. */
  private static String formatOf(String date, String first, String second) {
    return date.replaceFirst("[0-9]+(.)[0-9]+(.)([0-9]+).*", first + "$1" + second + "$2$3")
        .replaceAll("[0-9]", "y");
  }
}
