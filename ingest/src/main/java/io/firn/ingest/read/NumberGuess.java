package io.firn.ingest.read;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.STRING;

import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Chooses among the types of number. Text such as 007 or +81 is no number, as it would not come
 * back the same.
 */
final class NumberGuess {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9][0-9]*)(?:\\.([0-9]+))?([eE][+-]?[0-9]{1,3})?");

  /** More places than this are a measurement, and not money. */
  private static final int MOST_EXACT_PLACES = 6;

  private static final int DOUBLE_DIGITS = 15;

  private int wholeDigits;
  private int places;
  private boolean pastBigint;
  private boolean needsDouble;
  private boolean pastDouble;

  /** Adds a value, and says whether it is a number. */
  boolean add(String text) {
    Matcher parts = NUMBER.matcher(text);
    if (text.length() > 100 || !parts.matches()) {
      return false;
    }
    boolean hasExponent = parts.group(3) != null;
    // A code such as 12E45 is not a number that anyone wrote.
    if (hasExponent && parts.group(2) == null && !text.matches(".*[eE][+-].*")) {
      return false;
    }
    int whole = parts.end(1) - parts.start(1);
    int fraction = parts.end(2) - parts.start(2);
    wholeDigits = Math.max(wholeDigits, whole);
    places = Math.max(places, fraction);
    needsDouble |= hasExponent;
    pastBigint |= whole > 18 && new BigInteger(parts.group(1)).bitLength() >= Long.SIZE;
    pastDouble |=
        (hasExponent || whole + fraction > DOUBLE_DIGITS) && !survivesDouble(new BigDecimal(text));
    return true;
  }

  /** Adds what JSON says is a number. */
  boolean addJson(String text) {
    boolean special = text.matches("NaN|[+-]?Infinity|-?[0-9]{1,15}[eE][0-9]{1,2}");
    needsDouble |= special;
    return special || add(text);
  }

  void merge(NumberGuess other) {
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    places = Math.max(places, other.places);
    pastBigint |= other.pastBigint;
    needsDouble |= other.needsDouble;
    pastDouble |= other.pastDouble;
  }

  DataType type() {
    if (needsDouble || (places > MOST_EXACT_PLACES && !pastDouble)) {
      return pastDouble ? STRING : DOUBLE;
    }
    if (places == 0) {
      return pastBigint ? STRING : BIGINT;
    }
    // Spreadsheets write 12.50 as 12.5, so a first file may not show both places.
    int scale = Math.max(2, places);
    return wholeDigits + scale > DecimalType.MAX_PRECISION
        ? STRING
        : new DecimalType(wholeDigits + scale <= 18 ? 18 : DecimalType.MAX_PRECISION, scale);
  }

  private static boolean survivesDouble(BigDecimal number) {
    double nearest = number.doubleValue();
    return Double.isFinite(nearest)
        && (BigDecimal.valueOf(nearest).compareTo(number) == 0
            || new BigDecimal(nearest)
                    .round(new MathContext(number.stripTrailingZeros().precision()))
                    .compareTo(number)
                == 0);
  }
}
