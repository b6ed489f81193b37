package io.firn.ingest.read;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.CharMatcher;
import io.firn.core.error.Place;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a column's values are like, to propose the narrowest type that alters none of them.
 */
public final class Guess {
  /** The kinds of value. */
  private enum Sort {
    TRUTH,
    NUMBER,
    DAY,
    LOCAL_TIME,
    INSTANT,
    TEXT,
    OBJECT,
    LIST,
    DECLARED
  }

  private static final Pattern TIME =
      Pattern.compile(
          "([0-9]{4})([-/])([0-9]{1,2})\\2([0-9]{1,2})([T"
              + " ](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]{1,6}0*)?)?("
              + " ?(?:Z|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?))?)?");

  private final Set<Sort> sorts = EnumSet.noneOf(Sort.class);
  private final NumberGuess numbers = new NumberGuess();
  private final Map<String, Guess> fields = new LinkedHashMap<>();
  private final Map<String, Guess> fieldsByKey = new HashMap<>();
  private @Nullable Guess element;
  private @Nullable DataType declared;

  /** The type that a file states. */
  static Guess declared(DataType type) {
    Guess guess = new Guess();
    guess.sorts.add(Sort.DECLARED);
    guess.declared = type;
    return guess;
  }

  DataType declaredOr(DataType otherwise) {
    return requireNonNullElse(declared, otherwise);
  }

  Map<String, Guess> fields() {
    return fields;
  }

  boolean isEmpty() {
    return sorts.isEmpty();
  }

  boolean hasEmptyPart() {
    return isEmpty()
        || (element != null && element.hasEmptyPart())
        || fields.values().stream().anyMatch(Guess::hasEmptyPart);
  }

  /** Adds a cell of a CSV file. */
  void addText(String cell) {
    if (!sorts.contains(Sort.TEXT)) {
      String text = CharMatcher.is(' ').trimFrom(cell);
      if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
        sorts.add(Sort.TRUTH);
      } else if (!text.isEmpty()) {
        sorts.add(numbers.add(text) ? Sort.NUMBER : timeOrText(text));
      }
    }
  }

  /** Adds the JSON value that the parser is at. A string is never taken for a number. */
  void addJson(JsonParser parser, Place place, int depth) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart() && (depth > DataType.MAX_DEPTH || sorts.contains(Sort.TEXT))) {
      sorts.add(Sort.TEXT);
      parser.skipChildren();
    } else if (token == JsonToken.START_OBJECT) {
      sorts.add(Sort.OBJECT);
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        parser.nextToken();
        fieldOf(key).addJson(parser, place, depth + 1);
        if (fields.size() > TableDefinition.MAX_COLUMNS) {
          throw Limits.tooManyColumns(place);
        }
      }
    } else if (token == JsonToken.START_ARRAY) {
      sorts.add(Sort.LIST);
      Guess elements = element();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.addJson(parser, place, depth + 1);
      }
    } else if (token.isNumeric()) {
      sorts.add(numbers.addJson(parser.getText()) ? Sort.NUMBER : Sort.TEXT);
    } else if (token != JsonToken.VALUE_NULL && !sorts.contains(Sort.TEXT)) {
      sorts.add(token.isBoolean() ? Sort.TRUTH : timeOrText(parser.getText()));
    }
  }

  void mergeFields(Map<String, Guess> others) {
    others.forEach((name, other) -> fieldOf(name).merge(other));
  }

  DataType type() {
    if (sorts.equals(EnumSet.of(Sort.DAY, Sort.LOCAL_TIME))) {
      return TIMESTAMP;
    }
    if (declared != null || sorts.size() != 1) {
      return declaredOr(STRING);
    }
    return switch (sorts.iterator().next()) {
      case TRUTH -> BOOLEAN;
      case NUMBER -> numbers.type();
      case DAY -> DATE;
      case LOCAL_TIME -> TIMESTAMP;
      case INSTANT -> TIMESTAMPTZ;
      case LIST -> new ArrayType(element().type());
      case OBJECT ->
          fields.isEmpty() || fields.containsKey("")
              ? STRING
              : new StructType(
                  fields.entrySet().stream()
                      .map(field -> new Field(field.getKey(), field.getValue().type()))
                      .toList());
      case TEXT, DECLARED -> STRING;
    };
  }

  private void merge(Guess other) {
    sorts.addAll(other.sorts);
    numbers.merge(other.numbers);
    mergeFields(other.fields);
    if (other.element != null) {
      element().merge(other.element);
    }
    boolean widens =
        (declared == INT && other.declared == BIGINT)
            || (declared == FLOAT && other.declared == DOUBLE);
    if (declared == null || widens) {
      declared = other.declared;
    }
  }

  /** Keys that differ only in case or punctuation are one field, named as it was first seen. */
  private Guess fieldOf(String key) {
    Guess field = fieldsByKey.get(key);
    if (field == null) {
      String name = Names.tidy(key);
      field = fields.computeIfAbsent(name, unused -> new Guess());
      fieldsByKey.put(key, field);
    }
    return field;
  }

  private Guess element() {
    if (element == null) {
      element = new Guess();
    }
    return element;
  }

  private static Sort timeOrText(String text) {
    Matcher parts = TIME.matcher(text);
    try {
      if (!parts.matches()
          || LocalDate.of(
                      Integer.parseInt(parts.group(1)),
                      Integer.parseInt(parts.group(3)),
                      Integer.parseInt(parts.group(4)))
                  .getYear()
              == 0) {
        return Sort.TEXT;
      }
    } catch (DateTimeException noSuchDay) {
      return Sort.TEXT;
    }
    if (parts.group(5) == null) {
      return Sort.DAY;
    }
    return parts.group(6) == null ? Sort.LOCAL_TIME : Sort.INSTANT;
  }
}
