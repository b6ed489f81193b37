package io.firn.engine;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.core.type.Scalar.UNKNOWN;

import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads DuckDB's names for the types of a Parquet file. */
final class ParquetTypes {
  private static final Pattern TOKEN =
      Pattern.compile("\"(?:[^\"]|\"\")*+\"|'(?:[^']|'')*+'|[\\w$]+|\\S");

  private final Deque<String> tokens = new ArrayDeque<>();
  private final boolean exact;

  private ParquetTypes(String type, boolean exact) {
    TOKEN
        .matcher(type.replace(" WITH TIME ZONE", "TZ"))
        .results()
        .map(MatchResult::group)
        .forEach(tokens::add);
    this.exact = exact;
  }

  static ParquetColumn column(String name, String type) {
    return new ParquetColumn(
        name, new ParquetTypes(type, false).type(), new ParquetTypes(type, true).type());
  }

  private DataType type() {
    DataType type = base(tokens.remove());
    while ("[".equals(tokens.peek())) {
      skipPast("]");
      type = new ArrayType(type);
    }
    return type;
  }

  private DataType base(String name) {
    return switch (name) {
      case "BOOLEAN" -> BOOLEAN;
      case "TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT" -> INT;
      case "BIGINT", "UINTEGER" -> BIGINT;
      case "UBIGINT" -> new DecimalType(20, 0);
      case "FLOAT" -> FLOAT;
      case "DOUBLE" -> DOUBLE;
      case "DATE" -> DATE;
      case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS" -> TIMESTAMP;
      case "TIMESTAMPTZ" -> TIMESTAMPTZ;
      case "TIMESTAMP_NS" -> exact ? STRING : TIMESTAMP;
      case "TIMESTAMPTZ_NS" -> exact ? STRING : TIMESTAMPTZ;
      case "BLOB" -> BINARY;
      case "\"NULL\"", "NULL" -> exact ? UNKNOWN : STRING;
      case "DECIMAL" -> DataType.parse("decimal" + skipPast(")"));
      case "MAP" -> map();
      case "STRUCT" -> struct();
      default -> {
        // UUID, TIME, JSON and the like have no type in Athena, and keep their text.
        if ("(".equals(tokens.peek())) {
          skipPast(")");
        }
        yield STRING;
      }
    };
  }

  private DataType map() {
    tokens.remove();
    DataType key = type();
    tokens.remove();
    DataType value = type();
    tokens.remove();
    return new MapType(key, value);
  }

  private DataType struct() {
    List<Field> fields = new ArrayList<>();
    while (!tokens.remove().equals(")")) {
      String name = tokens.remove();
      String bare =
          name.startsWith("\"") ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
      fields.add(new Field(bare, type()));
    }
    return new StructType(fields);
  }

  private String skipPast(String end) {
    StringBuilder skipped = new StringBuilder();
    for (String token = ""; !token.equals(end); skipped.append(token)) {
      token = tokens.remove();
    }
    return skipped.toString();
  }
}
