package io.firn.ingest.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import io.firn.core.error.BadText;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes lines of JSON of a stream's records, and finds the keys that a table lacks. Values are left
 * to the rules for files.
 */
public final class RecordReader {
  /**
   * One object.
   *
   * @param extras the JSON of each key that the table lacks, by its path
   * @param hasColumn whether the table has any of its keys
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
  public record Line(byte[] json, Map<String, String> extras, boolean hasColumn) {}

  private final Columns table;

  private final IdentityHashMap<DataType, Columns> structs = new IdentityHashMap<>();

  private Map<String, String> extras = Map.of();
  private byte[] data = {};

  /** With no columns, it only splits records into objects. */
  public RecordReader(Columns table) {
    this.table = table;
  }

  public boolean hasColumn(String key) {
    return table.indexOf(key) != Columns.NONE;
  }

  /** Throws {@link BadText} unless the record is nothing but JSON objects. */
  public List<Line> read(byte[] record) {
    data = record;
    // The parser would take text with zeros for UTF-16.
    if (!Utf8.isWellFormed(record) || (record.length > 1 && (record[0] == 0 || record[1] == 0))) {
      throw Misfits.explain(record, "the record is not UTF-8 text");
    }
    List<Line> lines = new ArrayList<>(1);
    try (JsonParser parser = JsonReader.JSON.createParser(record)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token != JsonToken.START_OBJECT) {
          throw Misfits.explain(record, "the record is not a JSON object");
        }
        JsonLocation start = parser.currentTokenLocation();
        extras = Map.of();
        boolean hasColumn = object(parser, table, "");
        JsonLocation end = parser.currentLocation();
        byte[] json =
            end.getByteOffset() - start.getByteOffset() == record.length
                ? record
                : Arrays.copyOfRange(
                    record, (int) start.getByteOffset(), (int) end.getByteOffset());
        lines.add(
            new Line(
                start.getLineNr() == end.getLineNr() ? json : onOneLine(json), extras, hasColumn));
      }
    } catch (IOException e) {
      throw Misfits.explain(
          record,
          e instanceof JsonProcessingException json
              ? JsonReader.notJson(json)
              : "this is not JSON");
    }
    if (lines.isEmpty()) {
      throw new BadText("the record is empty", "send one JSON object in each record");
    }
    return lines;
  }

  private boolean object(JsonParser parser, Columns columns, String path) throws IOException {
    boolean hasColumn = false;
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      parser.nextToken();
      int column = columns.size() == 0 ? Columns.NONE : columns.indexOf(key);
      if (column != Columns.NONE) {
        hasColumn = true;
        value(
            parser,
            columns.fields().get(column).type(),
            parser.currentToken().isStructStart() ? path + key : path);
      } else if (columns.size() == 0) {
        parser.skipChildren();
      } else {
        int start = start(parser);
        parser.skipChildren().finishToken();
        extras = extras.isEmpty() ? new LinkedHashMap<>() : extras;
        extras.put(path + key, new String(data, start, end(parser) - start, UTF_8));
      }
    }
    return hasColumn;
  }

  private void value(JsonParser parser, DataType type, String path) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT && type instanceof StructType struct) {
      object(
          parser,
          structs.computeIfAbsent(struct, unused -> table.within(path, struct)),
          path + ".");
    } else if (token == JsonToken.START_OBJECT && type instanceof MapType map) {
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        value(
            parser,
            map.value(),
            parser.nextToken().isStructStart()
                ? path + "[" + Ascii.truncate(key, 100, "...") + "]"
                : path);
      }
    } else if (token == JsonToken.START_ARRAY && type instanceof ArrayType array) {
      for (int index = 1; parser.nextToken() != JsonToken.END_ARRAY; index++) {
        value(
            parser,
            array.element(),
            parser.currentToken().isStructStart() ? path + "[" + index + "]" : path);
      }
    } else {
      parser.skipChildren();
    }
  }

  /** In sound JSON, a line break can only be space between tokens. */
  private static byte[] onOneLine(byte[] json) {
    return new String(json, ISO_8859_1).replace('\n', ' ').replace('\r', ' ').getBytes(ISO_8859_1);
  }

  private static int start(JsonParser parser) {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  private static int end(JsonParser parser) {
    return (int) parser.currentLocation().getByteOffset();
  }
}
