package io.firn.core.settings;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;

/** One plain address, with nothing in it that could add a header or a recipient. */
public record MailAddress(@JsonValue String text) {
  public static MailAddress parse(String text) {
    if (!text.matches("[\\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z0-9.-]+")) {
      throw new BadText(
          Words.quote(text) + " is not a mail address",
          "write one such as ops@example.com, without a name");
    }
    return new MailAddress(text);
  }
}
