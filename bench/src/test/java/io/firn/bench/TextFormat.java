package io.firn.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.util.ByteBuffers;

/** Prints rows as the files that users give Firn. */
enum TextFormat {
  CSV {
    @Override
    String print(List<Map<String, Object>> rows) {
      return String.join(",", rows.get(0).keySet())
          + "\n"
          + rows.stream()
              .map(
                  row ->
                      row.values().stream().map(TextFormat::field).collect(joining(",", "", "\n")))
              .collect(joining());
    }
  },
  JSONL {
    @Override
    String print(List<Map<String, Object>> rows) {
      return rows.stream().map(row -> json(row) + "\n").collect(joining());
    }
  };

  abstract String print(List<Map<String, Object>> rows);

  String suffix() {
    return "." + name().toLowerCase(Locale.ROOT);
  }

  static String json(Object value) {
    if (value instanceof Collection<?> array) {
      return array.stream().map(TextFormat::json).collect(joining(",", "[", "]"));
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> json(text(entry.getKey())) + ":" + json(entry.getValue()))
          .collect(joining(",", "{", "}"));
    }
    if (value == null) {
      return "null";
    }
    return isBare(value) ? text(value) : JsonNodeFactory.instance.textNode(text(value)).toString();
  }

  static String text(Object value) {
    if (value instanceof ByteBuffer bytes) {
      return Base64.getEncoder().encodeToString(ByteBuffers.toByteArray(bytes));
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return value instanceof List || value instanceof Map ? json(value) : value.toString();
  }

  private static String field(Object value) {
    if (value == null) {
      return "";
    }
    return isBare(value) ? text(value) : '"' + text(value).replace("\"", "\"\"") + '"';
  }

  private static boolean isBare(Object value) {
    return value instanceof Boolean
        || (value instanceof Number number && Double.isFinite(number.doubleValue()));
  }
}
