package io.firn.sql.tree;

import static java.util.stream.Collectors.joining;

import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.MapType;
import io.firn.core.type.Scalar;
import io.firn.core.type.StructType;
import java.util.Locale;

/** Writes names, text and types so that DuckDB reads them as nothing else. */
public final class DuckDbText {
  private DuckDbText() {}

  public static String name(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String string(String text) {
    String quoted = "'" + text.replace("'", "''") + "'";
    return text.indexOf(0) < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
  }

  public static String type(DataType type) {
    if (type instanceof ArrayType array) {
      return type(array.element()) + "[]";
    }
    if (type instanceof MapType map) {
      return "MAP(" + type(map.key()) + ", " + type(map.value()) + ")";
    }
    if (type instanceof StructType struct) {
      return struct.fields().stream()
          .map(field -> name(field.name()) + " " + type(field.type()))
          .collect(joining(", ", "STRUCT(", ")"));
    }
    if (type instanceof Scalar scalar) {
      return switch (scalar) {
        case BOOLEAN, BIGINT, FLOAT, DOUBLE, DATE, TIMESTAMP, TIMESTAMPTZ -> scalar.name();
        case INT, UNKNOWN -> "INTEGER";
        case STRING -> "VARCHAR";
        case BINARY -> "BLOB";
      };
    }
    return type.toString().toUpperCase(Locale.ROOT);
  }
}
