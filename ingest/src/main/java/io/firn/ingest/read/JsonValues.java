package io.firn.ingest.read;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import java.io.IOException;
import java.io.StringWriter;
import java.util.BitSet;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives a JSON record's values as text. Numbers keep their digits, and nested keys get the table's
 * spelling.
 */
final class JsonValues {
  private final Place file;
  private final Columns table;
  private final IdentityHashMap<DataType, Columns> structs = new IdentityHashMap<>();
  private long line;

  JsonValues(Place file, Columns table) {
    this.file = file;
    this.table = table;
  }

  /** The value that the parser is at, as it is written but for its spaces. */
  static String copy(JsonParser parser) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JsonReader.JSON.createGenerator(text)) {
      copy(parser, out);
    }
    return text.toString();
  }

  private static void copy(JsonParser parser, JsonGenerator out) throws IOException {
    for (int depth = 0; ; parser.nextToken()) {
      JsonToken token = parser.currentToken();
      if (token.isNumeric()) {
        out.writeNumber(parser.getText());
      } else {
        out.copyCurrentEvent(parser);
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth == 0) {
        return;
      }
    }
  }

  /** Reads the object that the parser is at. */
  @Nullable String[] record(JsonParser parser, long startLine) throws IOException {
    line = startLine;
    @Nullable String[] values = new String[table.size()];
    BitSet seen = new BitSet();
    for (int column = nextColumn(parser, table, seen);
        column != Columns.NONE;
        column = nextColumn(parser, table, seen)) {
      Field field = table.fields().get(column);
      if (parser.currentToken().isStructStart()) {
        StringWriter nested = new StringWriter();
        try (JsonGenerator out = JsonReader.JSON.createGenerator(nested)) {
          respell(parser, out, field.type(), field.name());
        }
        values[column] = whole(nested.toString(), field);
      } else if (parser.currentToken() != JsonToken.VALUE_NULL) {
        values[column] = whole(parser.getText(), field);
      }
    }
    return values;
  }

  private void respell(JsonParser parser, JsonGenerator out, DataType type, String path)
      throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_ARRAY && type instanceof ArrayType array) {
      out.writeStartArray();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        respell(parser, out, array.element(), path);
      }
      out.writeEndArray();
    } else if (token == JsonToken.START_OBJECT && type instanceof MapType map) {
      out.writeStartObject();
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        out.writeFieldName(key);
        parser.nextToken();
        respell(parser, out, map.value(), path);
      }
      out.writeEndObject();
    } else if (token == JsonToken.START_OBJECT && type instanceof StructType struct) {
      Columns fields = structs.computeIfAbsent(struct, unused -> table.within(path, struct));
      out.writeStartObject();
      BitSet seen = new BitSet();
      for (int column = nextColumn(parser, fields, seen);
          column != Columns.NONE;
          column = nextColumn(parser, fields, seen)) {
        Field field = struct.fields().get(column);
        out.writeFieldName(field.name());
        respell(
            parser, out, field.type(), field.type().isNested() ? path + "." + field.name() : path);
      }
      out.writeEndObject();
    } else {
      copy(parser, out);
    }
  }

  /**
   * Steps to the value of an object's next key that is wanted, and gives its column; {@link
   * Columns#NONE} at the object's end.
   */
  private int nextColumn(JsonParser parser, Columns columns, BitSet seen) throws IOException {
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      int column = columns.indexOf(key);
      parser.nextToken();
      if (column != Columns.NONE && seen.get(column)) {
        throw new FirnException(
            Code.BAD_ROW,
            file.atLine(line).inColumn(columns.fields().get(column).name()),
            "the record has a second key for this column, " + Words.quote(key),
            "keep one of them");
      }
      if (column != Columns.NONE) {
        seen.set(column);
        return column;
      }
      if (!columns.ignoresUnknown()) {
        throw columns.unknownKey(file.atLine(line), key);
      }
      parser.skipChildren();
    }
    return Columns.NONE;
  }

  /** JSON can spell half of a character, which UTF-8 cannot hold. */
  private String whole(String text, Field field) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        throw new FirnException(
            Code.BAD_VALUE,
            file.atLine(line).inColumn(field.name()),
            "the text holds half of a surrogate pair",
            "mend the program that cut the text in mid-character");
      }
    }
    return text;
  }
}
