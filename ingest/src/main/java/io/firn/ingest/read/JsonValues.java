package io.firn.ingest.read;

import static io.firn.core.type.Scalar.STRING;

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
  private final IdentityHashMap<DataType, Columns> structs = new IdentityHashMap<>();
  private long line;

  JsonValues(Place file) {
    this.file = file;
  }

  /** Reads the object that the parser is at. */
  @Nullable String[] record(JsonParser parser, Columns table, long startLine) throws IOException {
    line = startLine;
    @Nullable String[] values = new String[table.size()];
    BitSet seen = new BitSet();
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      int column = column(table, key, seen);
      Field field = table.fields().get(column);
      JsonToken token = parser.nextToken();
      if (token.isStructStart()) {
        StringWriter nested = new StringWriter();
        try (JsonGenerator out = JsonReader.JSON.createGenerator(nested)) {
          copy(parser, out, field.type(), field.name());
        }
        values[column] = whole(nested.toString(), field);
      } else if (token != JsonToken.VALUE_NULL) {
        values[column] = whole(parser.getText(), field);
      }
    }
    return values;
  }

  private void copy(JsonParser parser, JsonGenerator out, DataType type, String path)
      throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_ARRAY) {
      out.writeStartArray();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        copy(parser, out, type instanceof ArrayType array ? array.element() : STRING, path);
      }
      out.writeEndArray();
    } else if (token == JsonToken.START_OBJECT) {
      out.writeStartObject();
      BitSet seen = new BitSet();
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        Field field = new Field(key, type instanceof MapType map ? map.value() : STRING);
        if (type instanceof StructType struct) {
          field =
              struct
                  .fields()
                  .get(
                      column(
                          structs.computeIfAbsent(
                              struct, unused -> new Columns("the column " + path, struct.fields())),
                          key,
                          seen));
        }
        out.writeFieldName(field.name());
        parser.nextToken();
        copy(
            parser,
            out,
            field.type(),
            type instanceof StructType ? path + "." + field.name() : path);
      }
      out.writeEndObject();
    } else if (token.isNumeric()) {
      out.writeNumber(parser.getText());
    } else {
      out.copyCurrentEvent(parser);
    }
  }

  private int column(Columns columns, String key, BitSet seen) {
    int column = columns.indexOf(key);
    if (column == Columns.NONE) {
      throw columns.unknownKey(file.atLine(line), key);
    }
    if (seen.get(column)) {
      throw new FirnException(
          Code.BAD_ROW,
          file.atLine(line).inColumn(columns.fields().get(column).name()),
          "the record has a second key for this column, " + Words.quote(key),
          "keep one of them");
    }
    seen.set(column);
    return column;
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
