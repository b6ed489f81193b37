package io.firn.core.settings;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.firn.core.ExactJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * A setting whose value is JSON of the user's own. It is kept as text, so that nothing in it
 * changes.
 */
public record JsonText(@JsonValue String text) {
  public static JsonText parse(String text) {
    ExactJson.parse(text);
    return new JsonText(text);
  }

  /** Reads one that is written as YAML or JSON in place, or as a string that holds JSON. */
  static JsonText of(JsonNode written) {
    return parse(written.isContainerNode() ? typed(written).toString() : written.asText());
  }

  public JsonNode tree() {
    return ExactJson.parse(text);
  }

  /** The line of a spot, or of the nearest one around it. */
  public long lineOf(JsonPointer wanted) {
    Map<JsonPointer, Long> lines = new HashMap<>();
    try {
      scan(
          (token, parser) ->
              lines.putIfAbsent(
                  parser.getParsingContext().pathAsPointer(),
                  (long) parser.currentTokenLocation().getLineNr()));
    } catch (UncheckedIOException e) {
      return e.getCause() instanceof JsonProcessingException broken && broken.getLocation() != null
          ? broken.getLocation().getLineNr()
          : 1;
    }
    JsonPointer spot = wanted;
    while (spot != null && !lines.containsKey(spot)) {
      spot = spot.head();
    }
    return lines.getOrDefault(spot, 1L);
  }

  /** The keys that stand twice in an object, of which the tree has only the last. */
  public List<JsonPointer> repeatedKeys() {
    Multiset<JsonPointer> keys = HashMultiset.create();
    scan(
        (token, parser) ->
            keys.add(
                parser.getParsingContext().pathAsPointer(), token == JsonToken.FIELD_NAME ? 1 : 0));
    return keys.elementSet().stream().filter(key -> keys.count(key) > 1).toList();
  }

  private void scan(BiConsumer<JsonToken, JsonParser> visitor) {
    try (JsonParser parser = ExactJson.MAPPER.createParser(text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        visitor.accept(token, parser);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode typed(JsonNode node) {
    if (node.isArray()) {
      return ExactJson.array().addAll(node.valueStream().map(JsonText::typed).toList());
    }
    if (node.isObject()) {
      ObjectNode object = ExactJson.object();
      node.forEachEntry((name, value) -> object.set(name, typed(value)));
      return object;
    }
    return node instanceof YamlFile.Unquoted word
            && word.asText()
                .matches("true|false|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
        ? ExactJson.parse(word.asText())
        : node;
  }
}
