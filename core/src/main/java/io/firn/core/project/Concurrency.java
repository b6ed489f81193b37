package io.firn.core.project;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;

/** How many runs of one job or workflow may go on at a time. */
public record Concurrency(@JsonValue int runs) {
  public static Concurrency parse(String text) {
    if (!text.matches("[1-9][0-9]{0,8}")) {
      throw new BadText(
          Words.quote(text) + " is not a number of runs",
          "write 1 or more, or leave it out for no limit");
    }
    return new Concurrency(Integer.parseInt(text));
  }
}
