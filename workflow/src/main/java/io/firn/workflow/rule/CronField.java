package io.firn.workflow.rule;

import com.google.common.base.Splitter;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A field of a cron expression: a list of values and ranges, each perhaps with a step. A range may
 * wrap.
 */
enum CronField {
  MINUTE("minute", 0, 59, ""),
  HOUR("hour", 0, 23, ""),
  DAY("day of the month", 1, 31, ""),
  MONTH("month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
  WEEKDAY("day of the week", 1, 7, "SUN MON TUE WED THU FRI SAT"),
  UNIX_WEEKDAY("day of the week", 0, 7, "SUN MON TUE WED THU FRI SAT"),
  YEAR("year", 1970, 2199, "");

  private static final Pattern PART =
      Pattern.compile("(?:\\*|(\\w+)(?:-(\\w+))?)(?:/([1-9][0-9]{0,3}))?");

  private final String noun;
  private final int least;
  private final int most;
  private final String names;

  CronField(String noun, int least, int most, String names) {
    this.noun = noun;
    this.least = least;
    this.most = most;
    this.names = names;
  }

  BitSet parse(String field) {
    BitSet values = new BitSet();
    int size = most - least + 1;
    for (String part : Splitter.on(',').split(field)) {
      Matcher range = PART.matcher(part);
      if (!range.matches()) {
        throw wrong(part);
      }
      int first = range.group(1) == null ? least : value(range.group(1));
      int last =
          range.group(2) != null
              ? value(range.group(2))
              : range.group(1) == null || range.group(3) != null ? most : first;
      int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
      for (int offset = 0; offset <= Math.floorMod(last - first, size); offset += step) {
        values.set(least + (first - least + offset) % size);
      }
    }
    return values;
  }

  private int value(String word) {
    int value =
        word.matches("[0-9]{1,4}")
            ? Integer.parseInt(word)
            : least + Splitter.on(' ').splitToList(names).indexOf(word);
    if (value < least || value > most) {
      throw wrong(word);
    }
    return value;
  }

  private BadText wrong(String word) {
    return new BadText(
        Words.quote(word) + " is not a " + noun,
        "use "
            + least
            + " to "
            + most
            + (names.isEmpty() ? "" : " or names such as " + names.substring(0, 3))
            + ", with , - * and /");
  }
}
