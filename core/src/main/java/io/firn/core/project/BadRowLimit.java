package io.firn.core.project;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.math.BigDecimal;

/** How many of a file's rows may be rejected: a number, or a share such as {@code 5%}. */
public record BadRowLimit(BigDecimal amount, boolean percent) {
  public static BadRowLimit parse(String text) {
    if (!text.matches("[0-9]{1,18}|[0-9]{1,3}(\\.[0-9]{1,9})?%")) {
      throw new BadText(
          Words.quote(text) + " is not a number of rows or a share of them",
          "write it like 100 or 5%");
    }
    return new BadRowLimit(new BigDecimal(text.replace("%", "")), text.endsWith("%"));
  }

  public boolean isPassedBy(long badRows, long allRows) {
    return BigDecimal.valueOf(badRows)
            .compareTo(
                percent ? amount.multiply(BigDecimal.valueOf(allRows)).movePointLeft(2) : amount)
        > 0;
  }

  @JsonValue
  @Override
  public String toString() {
    return amount.toPlainString() + (percent ? "%" : "");
  }
}
