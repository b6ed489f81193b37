package io.firn.sql.convert;

import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;

import io.firn.core.Octets;
import io.firn.core.type.DataType;
import java.time.Month;
import java.time.Year;
import java.util.Optional;

/** A day that exists, as in RFC 3339, and for a timestamp a time to the second or finer. */
enum PlainTime implements PlainForm {
  DAY,
  /** With a space before the time, and no zero at the end of a fraction. */
  LOCAL_AS_PRINTED,
  LOCAL,
  LOCAL_OR_UTC,
  WITH_OFFSET;

  private static final Octets.Mask YEAR_AND_MONTH = Octets.Mask.upTo("9999-19-");
  private static final Octets.Mask DAY_OF_MONTH = Octets.Mask.upTo("39");
  private static final Octets.Mask TIME = Octets.Mask.upTo("29:59:59");
  private static final Octets.Mask OFFSET = Octets.Mask.upTo("19:59");

  static Optional<PlainForm> of(DataType type, Spelling spelling, boolean printsBack) {
    if (type == TIMESTAMP) {
      boolean takesUtc = TimeRules.isUtc(spelling.zone()) && !spelling.guessed();
      return Optional.of(printsBack ? LOCAL_AS_PRINTED : takesUtc ? LOCAL_OR_UTC : LOCAL);
    }
    return type == DATE
        ? Optional.of(DAY)
        : type == TIMESTAMPTZ && !printsBack ? Optional.of(WITH_OFFSET) : Optional.empty();
  }

  @Override
  public int end(byte[] text, int at) {
    if (!isDate(text, at)) {
      return NONE;
    }
    int end = this == DAY ? at + 10 : endOfTime(text, at + 10);
    if (end == NONE || (this != LOCAL_OR_UTC && this != WITH_OFFSET)) {
      return end;
    }
    if (text[end] == 'Z') {
      return end + 1;
    }
    return this == LOCAL_OR_UTC ? end : isOffset(text, end, year(text, at)) ? end + 6 : NONE;
  }

  private static boolean isDate(byte[] text, int at) {
    if (!YEAR_AND_MONTH.fits(text, at) || !DAY_OF_MONTH.fits(text, at + 8)) {
      return false;
    }
    int month = pair(text, at + 5);
    int day = pair(text, at + 8);
    return month >= 1
        && month <= 12
        && day >= 1
        && (text[at] != '0' || year(text, at) > 0)
        && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year(text, at))));
  }

  private int endOfTime(byte[] text, int at) {
    boolean asPrinted = this == LOCAL_AS_PRINTED;
    if ((text[at] != ' ' && (asPrinted || text[at] != 'T'))
        || !TIME.fits(text, at + 1)
        || pair(text, at + 1) > 23) {
      return NONE;
    }
    if (text[at + 9] != '.') {
      return at + 9;
    }
    int end = Octets.endOfDigits(text, at + 10);
    return end > at + 10 && end <= at + 16 && !(asPrinted && text[end - 1] == '0') ? end : NONE;
  }

  /** One can move a time out of the first or the last year. */
  private static boolean isOffset(byte[] text, int at, int year) {
    return (text[at] == '+' || text[at] == '-')
        && OFFSET.fits(text, at + 1)
        && pair(text, at + 1) <= 14
        && year > 1
        && year < 9999;
  }

  private static int year(byte[] text, int at) {
    return 100 * pair(text, at) + pair(text, at + 2);
  }

  private static int pair(byte[] digits, int at) {
    return 10 * (digits[at] - '0') + digits[at + 1] - '0';
  }
}
