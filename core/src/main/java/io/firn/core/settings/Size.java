package io.firn.core.settings;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number of bytes as users write it, such as {@code 32MB}. Each unit is 1,024 of the last. */
public record Size(long amount, String unit) {
  private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,5}) ?([KMG]B)");

  public static Size parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new BadText(
          Words.quote(text) + " is not a size",
          "write a whole number with KB, MB or GB, such as 32MB");
    }
    return new Size(Long.parseLong(parts.group(1)), parts.group(2));
  }

  public long bytes() {
    return amount << (10 * (1 + "KMG".indexOf(unit.charAt(0))));
  }

  @JsonValue
  @Override
  public String toString() {
    return amount + unit;
  }
}
