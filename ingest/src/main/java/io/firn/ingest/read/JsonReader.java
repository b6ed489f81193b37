package io.firn.ingest.read;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.engine.RowSource;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Reads JSON objects: one a line, one after another, or in an array. */
public record JsonReader(TextFile text) implements TextReader {
  /** Allows what the engine's reader allows, so that both give the same rows. */
  public static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Limits.ROW_LENGTH).build())
          .build();

  private interface Visitor {
    /** Reads the object that the parser is at, and says whether to go on. */
    boolean visit(JsonParser parser, long line) throws IOException;
  }

  @Override
  public SourceFile file() {
    return text.file();
  }

  @Override
  public Sample sample(boolean whole) throws IOException {
    Guess record = new Guess();
    AtomicLong rows = new AtomicLong();
    boolean sawAll =
        forEachRecord(
            (parser, line) -> {
              record.addJson(parser, file().place().atLine(line), 0);
              return whole || rows.incrementAndGet() % Sample.ROWS != 0 || record.hasEmptyPart();
            });
    return new Sample(record.fields(), false, sawAll);
  }

  @Override
  public Optional<Direct> direct(Columns table) throws IOException {
    if (!text.isPlainUtf8() || !text.head().startsWith("{")) {
      return Optional.empty();
    }
    // The engine takes one spelling of each key, and is quickest with the order that they are
    // written in.
    Map<Integer, String> keys = new LinkedHashMap<>();
    AtomicLong rows = new AtomicLong();
    forEachRecord(
        (parser, line) -> {
          for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            keys.putIfAbsent(table.indexOf(key), key);
            parser.nextToken();
            parser.skipChildren();
          }
          return keys.size() < table.size() && rows.incrementAndGet() < Sample.ROWS;
        });
    IntStream.range(0, table.size())
        .forEach(column -> keys.putIfAbsent(column, table.fields().get(column).name()));
    return keys.containsKey(Columns.NONE) || keys.containsValue("")
        ? Optional.empty()
        : Optional.of(
            new Direct(
                new RowSource.JsonLines(List.of(), List.copyOf(keys.values())),
                table.invert(keys.keySet().stream().mapToInt(Integer::intValue).toArray())));
  }

  @Override
  public void read(Columns table, Rows rows) throws IOException {
    JsonValues values = new JsonValues(file().place());
    forEachRecord(
        (parser, line) -> {
          rows.add(line, values.record(parser, table, line), false);
          return true;
        });
  }

  private boolean forEachRecord(Visitor visitor) throws IOException {
    return text.read(
        content -> {
          long line = 1;
          try (JsonParser parser = JSON.createParser(content)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
              line = parser.currentTokenLocation().getLineNr();
              if (token == JsonToken.START_OBJECT) {
                if (!visitor.visit(parser, line)) {
                  return false;
                }
                line = 0;
              } else if (token != JsonToken.END_ARRAY
                  && !(token == JsonToken.START_ARRAY
                      && parser.getParsingContext().getParent().inRoot())) {
                throw new FirnException(
                    Code.BAD_ROW,
                    file().place().atLine(line),
                    "a record must be an object, and this one starts with "
                        + Words.quote(parser.getText()),
                    "write each record as {\"column\": value}");
              } else {
                line = 0;
              }
            }
            return true;
          } catch (StreamConstraintsException e) {
            throw new FirnException(
                    Code.OVER_LIMIT,
                    file().place().atLine(Math.max(1, line)),
                    "a value is too long or nests too deeply",
                    "split or flatten it")
                .because(e);
          } catch (JsonProcessingException e) {
            // A record that is cut short is noticed only on the line after it.
            throw new FirnException(
                    Code.BAD_ROW,
                    file().place().atLine(line > 0 ? line : e.getLocation().getLineNr()),
                    "this is not JSON: "
                        + e.getOriginalMessage()
                            .replaceFirst(
                                "(?s) *\\(start marker.*|: (was expecting \\(|enable ).*", ""),
                    "write one whole JSON object a line")
                .because(e);
          }
        });
  }
}
