package io.firn.core.project;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;

/** The character between the fields of a CSV row. */
public record Delimiter(char character) {
  public static Delimiter parse(String text) {
    String one = text.equals("tab") || text.equals("\\t") ? "\t" : text;
    if (!one.matches("[^\"'\\r\\n\\x00]") || one.length() != 1) {
      throw new BadText(
          Words.quote(text) + " is not a delimiter",
          "give one character, such as ';', or the word tab");
    }
    return new Delimiter(one.charAt(0));
  }

  @JsonValue
  @Override
  public String toString() {
    return character == '\t' ? "tab" : String.valueOf(character);
  }
}
