package io.firn.ingest.read;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.core.type.Scalar.UNKNOWN;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import io.firn.core.Names;
import io.firn.core.error.Place;
import io.firn.core.project.FileOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import io.firn.sql.convert.Rewrite;
import io.firn.sql.convert.Sign;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
    MAP,
    DECLARED
  }

  /** How the cells of a CSV file may be written. */
  record Context(FileOptions options, boolean mayHaveDecimalCommas) {}

  private static final Pattern TIME =
      Pattern.compile(
          "([0-9]{4})([-/])([0-9]{1,2})\\2([0-9]{1,2})([T"
              + " ](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]{1,6}0*)?)?("
              + " ?(?:Z|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?))?)?");
  private static final CharMatcher SPACE = CharMatcher.is(' ');

  /** An object with more has data for keys, and each would add milliseconds to every load. */
  private static final int MOST_LEAVES = 1_000;

  private final Set<Sort> sorts = EnumSet.noneOf(Sort.class);
  private final Set<Sign> timeSigns = EnumSet.noneOf(Sign.class);
  private final NumberGuess numbers = new NumberGuess();

  /** By key in lower case, with its first spelling. */
  private final Map<String, Map.Entry<String, Guess>> fields = new LinkedHashMap<>();

  private @Nullable Guess element;

  /** A leaf's type as a file states it, or a map's key. */
  private @Nullable DataType declared;

  /** The type that a file states. */
  static Guess declared(DataType type) {
    Guess guess = new Guess();
    if (type instanceof StructType struct) {
      guess.sorts.add(Sort.OBJECT);
      struct
          .fields()
          .forEach(
              field ->
                  guess.fields.put(field.name(), Map.entry(field.name(), declared(field.type()))));
    } else if (type instanceof ArrayType array) {
      guess.sorts.add(Sort.LIST);
      guess.element = declared(array.element());
    } else if (type != UNKNOWN) {
      guess.sorts.add(type instanceof MapType ? Sort.MAP : Sort.DECLARED);
      guess.declared = type instanceof MapType map ? map.key() : type;
      guess.element = type instanceof MapType map ? declared(map.value()) : null;
    }
    return guess;
  }

  /** Text that is known to be of a type. Unlike a stated type, this gives way to other values. */
  static Guess ofText(DataType type, @Nullable String text) {
    Guess guess = new Guess();
    if (text != null && type != UNKNOWN) {
      boolean isNumber = type == BIGINT && guess.numbers.addJson(text);
      guess.sorts.add(
          isNumber
              ? Sort.NUMBER
              : type == DATE ? Sort.DAY : type == BOOLEAN ? Sort.TRUTH : Sort.TEXT);
    }
    return guess;
  }

  List<String> keys() {
    return fields.values().stream().map(Map.Entry::getKey).toList();
  }

  List<Guess> parts() {
    return fields.values().stream().map(Map.Entry::getValue).toList();
  }

  boolean isEmpty() {
    return sorts.isEmpty();
  }

  /** Whether the values are all objects with no keys. */
  boolean isBareObject() {
    return sorts.equals(EnumSet.of(Sort.OBJECT)) && fields.isEmpty();
  }

  /** Whether the values so far are no ground for a guess. */
  boolean needsMore(Spelling.Custom custom, FileOptions options) {
    return isEmpty() || numbers.isInDoubt(custom, options);
  }

  boolean hasEmptyPart() {
    return isEmpty()
        || (element != null && element.hasEmptyPart())
        || parts().stream().anyMatch(Guess::hasEmptyPart);
  }

  /** Adds a cell of a CSV file. */
  void addText(String cell, Context context) {
    if (sorts.contains(Sort.TEXT) || SPACE.matchesAllOf(cell)) {
      return;
    }
    String text = SPACE.trimFrom(cell);
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      sorts.add(Sort.TRUTH);
      return;
    }
    // A date is slow to fail as a number.
    boolean isLikelyTime =
        context.options.dateFormat() != null || (text.length() >= 8 && text.charAt(4) == '-');
    Sort time = isLikelyTime ? spelledTime(text, context) : Sort.TEXT;
    sorts.add(
        time != Sort.TEXT
            ? time
            : numbers.addText(text, context) ? Sort.NUMBER : spelledTime(text, context));
  }

  private Sort spelledTime(String text, Context context) {
    Set<Sign> signs = EnumSet.noneOf(Sign.class);
    Sign.ofTime(text, signs);
    if (context.options.dateFormat() == null) {
      timeSigns.addAll(signs);
    }
    // Either order gives a date. If nothing settles which, the load asks.
    if (signs.contains(Sign.DOUBTFUL_ORDER)) {
      signs.add(Sign.DAY_FIRST);
    }
    // Eight digits are a number, unless a format says otherwise.
    boolean isDigits = CharMatcher.inRange('0', '9').matchesAllOf(text);
    return timeOrText(
        Rewrite.apply(Spelling.forTimes(isDigits ? Set.of() : signs, context.options), text));
  }

  /** Adds the keys of the JSON record that the parser is at. */
  void addJson(JsonParser parser, Place place, Columns table) throws IOException {
    addKeys(
        parser,
        place,
        key ->
            table.indexOf(key) == Columns.NONE
                ? UNKNOWN
                : table.fields().get(table.indexOf(key)).type(),
        0,
        0);
  }

  private void addKeys(
      JsonParser parser, Place place, Function<String, DataType> known, int depth, int lists)
      throws IOException {
    sorts.add(Sort.OBJECT);
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      parser.nextToken();
      fieldOf(key).addValue(parser, place, known.apply(key), depth + 1, lists);
      if (fields.size() > TableDefinition.MAX_COLUMNS) {
        throw Limits.tooManyColumns(place);
      }
    }
  }

  /**
   * A JSON string is never taken for a number. What nests too deeply for a type stays JSON text.
   */
  private void addValue(JsonParser parser, Place place, DataType known, int depth, int lists)
      throws IOException {
    JsonToken token = parser.currentToken();
    boolean isList =
        token == JsonToken.START_ARRAY
            || (token == JsonToken.START_OBJECT && known instanceof MapType);
    if (token.isStructStart()
        && (depth > DataType.MAX_DEPTH
            || (isList && lists == DataType.MAX_LIST_DEPTH)
            || sorts.contains(Sort.TEXT)
            || known == STRING)) {
      sorts.add(Sort.TEXT);
      parser.skipChildren();
    } else if (isList) {
      sorts.add(Sort.LIST);
      Guess elements = element();
      while (!parser.nextToken().isStructEnd()) {
        if (parser.currentToken() != JsonToken.FIELD_NAME) {
          elements.addValue(
              parser,
              place,
              known instanceof MapType map
                  ? map.value()
                  : known instanceof ArrayType array ? array.element() : UNKNOWN,
              depth + 1,
              lists + 1);
        }
      }
    } else if (token == JsonToken.START_OBJECT) {
      addKeys(
          parser,
          place,
          key ->
              known instanceof StructType struct
                  ? struct.match(key).map(Field::type).orElse(UNKNOWN)
                  : UNKNOWN,
          depth,
          lists);
    } else if (token.isNumeric()) {
      sorts.add(numbers.addJson(parser.getText()) ? Sort.NUMBER : Sort.TEXT);
    } else if (token != JsonToken.VALUE_NULL && !sorts.contains(Sort.TEXT)) {
      sorts.add(token.isBoolean() ? Sort.TRUTH : timeOrText(parser.getText()));
    }
  }

  DataType type() {
    if (sorts.equals(EnumSet.of(Sort.DAY, Sort.LOCAL_TIME)) && !hasBothOrders()) {
      return TIMESTAMP;
    }
    if (sorts.size() != 1 || hasBothOrders()) {
      return sorts.contains(Sort.DECLARED) ? requireNonNull(declared) : STRING;
    }
    return switch (sorts.iterator().next()) {
      case TRUTH -> BOOLEAN;
      case NUMBER -> numbers.type();
      case DAY -> DATE;
      case LOCAL_TIME -> TIMESTAMP;
      case INSTANT -> TIMESTAMPTZ;
      case LIST -> new ArrayType(element().type());
      case MAP -> new MapType(requireNonNull(declared), element().type());
      case OBJECT -> withNewFields(new StructType(List.of()));
      case DECLARED -> requireNonNull(declared);
      case TEXT -> STRING;
    };
  }

  /** A string, unless a file states a nested type, which has no text. */
  DataType asText() {
    return type().isNested() && statesType() ? type() : STRING;
  }

  /** A type with the fields that it lacks, and with the safe widenings that these values need. */
  DataType widen(DataType type) {
    if (type instanceof StructType struct) {
      return withNewFields(struct);
    }
    if (type instanceof ArrayType array) {
      return new ArrayType(element().widen(array.element()));
    }
    if (type instanceof MapType map) {
      return new MapType(map.key(), element().widen(map.value()));
    }
    return declared == null ? numbers.widen(type) : StatedTypes.wider(type, declared);
  }

  void merge(Guess other) {
    sorts.addAll(other.sorts);
    timeSigns.retainAll(
        other.hasBothOrders() || hasBothOrders() ? EnumSet.allOf(Sign.class) : Set.of());
    timeSigns.addAll(other.hasBothOrders() ? other.timeSigns : Set.of());
    numbers.merge(other.numbers);
    // Another file may spell a key otherwise.
    Map<String, String> onlyHere = new HashMap<>();
    Set<String> theirs =
        other.keys().stream().map(key -> key.toLowerCase(Locale.ROOT)).collect(toSet());
    Sets.difference(fields.keySet(), theirs).forEach(key -> onlyHere.put(Names.essence(key), key));
    for (Map.Entry<String, Guess> field : other.fields.values()) {
      String key = field.getKey();
      String known =
          fields.containsKey(key.toLowerCase(Locale.ROOT))
              ? null
              : onlyHere.remove(Names.essence(key));
      fieldOf(known == null ? key : known).merge(field.getValue());
    }
    if (other.element != null) {
      element().merge(other.element);
    }
    declared =
        declared == null || other.declared == null
            ? (declared == null ? other.declared : declared)
            : StatedTypes.common(declared, other.declared);
  }

  private boolean hasBothOrders() {
    return timeSigns.contains(Sign.DAY_FIRST) && timeSigns.contains(Sign.MONTH_FIRST);
  }

  boolean statesType() {
    return declared != null
        || (element != null && element.statesType())
        || parts().stream().anyMatch(Guess::statesType);
  }

  /** Keys that no name could tell apart stay JSON text, and so do too many. */
  private DataType withNewFields(StructType struct) {
    Map<String, DataType> types = new LinkedHashMap<>();
    struct.fields().forEach(field -> types.put(field.name(), field.type()));
    Set<String> essences = new HashSet<>();
    for (Map.Entry<String, Guess> field : fields.values()) {
      Optional<Field> known = struct.match(field.getKey());
      if (known.isEmpty()
          && (Names.essence(field.getKey()).isEmpty()
              || !essences.add(Names.essence(field.getKey())))) {
        return struct.fields().isEmpty() ? STRING : struct;
      }
      types.put(
          known.map(Field::name).orElseGet(() -> Names.tidy(field.getKey())),
          known.map(old -> field.getValue().widen(old.type())).orElseGet(field.getValue()::type));
    }
    StructType grown =
        new StructType(
            types.entrySet().stream()
                .map(field -> new Field(field.getKey(), field.getValue()))
                .toList());
    boolean isTooWide =
        struct.fields().isEmpty() && grown.leaves().count() > MOST_LEAVES && !statesType();
    return types.isEmpty() || isTooWide ? STRING : grown;
  }

  private Guess fieldOf(String key) {
    return fields
        .computeIfAbsent(key.toLowerCase(Locale.ROOT), unused -> Map.entry(key, new Guess()))
        .getValue();
  }

  Guess element() {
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
