package io.firn.core.project;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.nio.charset.Charset;

/** The encoding of a text file. */
public record Encoding(Charset charset) {
  public static Encoding parse(String name) {
    try {
      // Java gives the name cp932 to an IBM code page; everyone else means Microsoft's.
      return new Encoding(Charset.forName(name.equalsIgnoreCase("cp932") ? "windows-31j" : name));
    } catch (IllegalArgumentException e) {
      throw new BadText(
          Words.quote(name) + " is not an encoding",
          "use a name such as utf-8, cp932 or windows-1252");
    }
  }

  @JsonValue
  @Override
  public String toString() {
    return charset.name();
  }
}
