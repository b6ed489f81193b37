package io.firn.core;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.firn.core.error.BadText;
import java.io.IOException;

/** Users' JSON, whose numbers keep all their digits. */
public final class ExactJson {
  /** Half of what Jackson writes, so that such a value still fits within one of Firn's own. */
  public static final int MAX_DEPTH = 500;

  public static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .streamWriteConstraints(
                      StreamWriteConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .build())
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private ExactJson() {}

  /** Throws {@link BadText} unless the text is one JSON value. */
  public static JsonNode parse(String text) {
    return parse(() -> MAPPER.readTree(text));
  }

  public static JsonNode parse(byte[] text) {
    return parse(() -> MAPPER.readTree(text));
  }

  private interface Source {
    JsonNode read() throws IOException;
  }

  private static JsonNode parse(Source source) {
    try {
      JsonNode value = source.read();
      if (value.isMissingNode()) {
        throw new BadText("this is not JSON: it is empty", "write a value, such as {}");
      }
      return value;
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw new BadText(
          "this is not JSON"
              + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr())
              + ": "
              + e.getOriginalMessage().replaceFirst("(?s) \\((for|start marker|bound as).*", ""),
          "check the commas, quotes and brackets");
    } catch (IOException e) {
      throw new BadText("this is not JSON: " + e.getMessage(), "send it as UTF-8");
    } catch (NumberFormatException e) {
      throw new BadText("a number in this JSON is out of range", "write it as a string");
    }
  }

  /** The text as JSON if it is that, and else as a string. */
  public static JsonNode parseOrQuote(String text) {
    try {
      return parse(text);
    } catch (BadText notJson) {
      return TextNode.valueOf(text);
    }
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  /** A string as it is, and any other value as JSON. */
  public static String plain(JsonNode value) {
    return value.isTextual() ? value.asText() : value.toString();
  }
}
