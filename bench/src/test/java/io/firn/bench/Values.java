package io.firn.bench;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The tests' data is plain Java values whose {@code equals} is exact: {@code ByteBuffer} for
 * binary, and a map from field names for a row or a struct.
 */
final class Values {
  private Values() {}

  /** A map of alternating keys and values, which keeps its order and may hold nulls. */
  static Map<String, Object> row(Object... pairs) {
    Map<String, Object> row = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      row.put((String) pairs[i], pairs[i + 1]);
    }
    return row;
  }

  static List<Map<String, Object>> collect(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(Values::fromRow).toList();
  }

  private static Map<String, Object> fromRow(Row row) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (String name : row.schema().fieldNames()) {
      fields.put(name, fromSpark(row.getAs(name)));
    }
    return fields;
  }

  private static Object fromSpark(Object value) {
    if (value instanceof Row struct) {
      return fromRow(struct);
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      CollectionConverters.asJava(map)
          .forEach((key, item) -> entries.put(fromSpark(key), fromSpark(item)));
      return entries;
    }
    if (value instanceof scala.collection.Seq<?> array) {
      return CollectionConverters.asJava(array).stream().map(Values::fromSpark).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  static Object toSpark(Object value) {
    return value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : value;
  }

  /** A value as Iceberg's transforms and bounds hold it. */
  static Object toIceberg(Object value) {
    if (value instanceof LocalDate date) {
      return DateTimeUtil.daysFromDate(date);
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeUtil.microsFromTimestamp(time);
    }
    return value instanceof Instant instant ? DateTimeUtil.microsFromInstant(instant) : value;
  }

  /** A value as a constant of Athena's SQL. */
  static String toAthena(Object value) {
    if (value instanceof ByteBuffer bytes) {
      return "X'" + HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes)) + "'";
    }
    String text = TextFormat.text(value);
    return switch (value.getClass().getSimpleName()) {
      case "String" -> "'" + text.replace("'", "''") + "'";
      case "Float" -> "REAL '" + text + "'";
      case "Double" -> "DOUBLE '" + text + "'";
      case "BigDecimal" -> "DECIMAL '" + text + "'";
      case "LocalDate" -> "DATE '" + text + "'";
      case "LocalDateTime", "Instant" ->
          "TIMESTAMP '" + text.replace('T', ' ').replace("Z", " UTC") + "'";
      default -> text;
    };
  }
}
