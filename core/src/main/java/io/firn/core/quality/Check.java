package io.firn.core.quality;

import com.fasterxml.jackson.annotation.JsonValue;

/** A quality rule in Glue's DQDL, with the text that it was read from. */
public record Check(String text, Rule rule) {
  public static Check parse(String text) {
    return new Check(text.strip(), DqdlParser.parse(text));
  }

  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
