package io.firn.ingest.read;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;

import com.google.common.base.CharMatcher;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * How many digits a column's numbers need. Text such as 007 or +81 is no number, as it would not
 * come back the same.
 */
final class Digits {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9][0-9]*)(?:\\.([0-9]+))?([eE][+-]?[0-9]{1,3})?");

  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  /** More places than this are a measurement, and not money. */
  private static final int MOST_EXACT_PLACES = 6;

  private static final int DOUBLE_DIGITS = 15;
  private static final int FLOAT_DIGITS = 6;

  /** What the values have ruled out. */
  private enum Past {
    NUMBER,
    INT,
    BIGINT,
    DECIMAL,
    FLOAT,
    DOUBLE
  }

  private final Set<Past> past = EnumSet.noneOf(Past.class);
  private int wholeDigits;
  private int places;

  /** Adds a value, and says whether it is a number. */
  boolean add(String text) {
    // Most values end here, with no pattern.
    if (!text.isEmpty()
        && text.length() <= FLOAT_DIGITS
        && text.charAt(0) != '0'
        && DIGIT.matchesAllOf(text)) {
      wholeDigits = Math.max(wholeDigits, text.length());
      return true;
    }
    Matcher parts = NUMBER.matcher(text);
    // A code such as 12E45 is not a number that anyone wrote.
    if (text.length() > 100
        || !parts.matches()
        || (parts.group(3) != null && parts.group(2) == null && !text.matches(".*[eE][+-].*"))) {
      past.add(Past.NUMBER);
      return false;
    }
    boolean hasExponent = parts.start(3) >= 0;
    int whole = parts.end(1) - parts.start(1);
    int fraction = parts.end(2) - parts.start(2);
    wholeDigits = Math.max(wholeDigits, whole);
    places = Math.max(places, fraction);
    int bits = whole < 10 ? 0 : new BigInteger(text.substring(0, parts.end(1))).bitLength();
    note(Past.DECIMAL, hasExponent);
    note(Past.INT, bits >= Integer.SIZE);
    note(Past.BIGINT, bits >= Long.SIZE);
    note(
        Past.FLOAT,
        !past.contains(Past.FLOAT)
            && (hasExponent || whole + fraction > FLOAT_DIGITS)
            && !printsBack(Float.parseFloat(text), Float.toString(Float.parseFloat(text)), text));
    note(
        Past.DOUBLE,
        (hasExponent || whole + fraction > DOUBLE_DIGITS)
            && !printsBack(
                Double.parseDouble(text), Double.toString(Double.parseDouble(text)), text));
    return true;
  }

  /** Adds what JSON says is a number. */
  boolean addJson(String text) {
    boolean special =
        !Character.isDigit(text.charAt(text.length() - 1))
            || (!text.contains(".") && text.matches("-?[0-9]{1,15}[eE][0-9]{1,2}"));
    note(Past.DECIMAL, special);
    return special || add(text);
  }

  boolean isSpoilt() {
    return past.contains(Past.NUMBER);
  }

  void merge(Digits other) {
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    places = Math.max(places, other.places);
    past.addAll(other.past);
  }

  DataType type() {
    if (isSpoilt()) {
      return STRING;
    }
    if (past.contains(Past.DECIMAL)
        || (places > MOST_EXACT_PLACES && !past.contains(Past.DOUBLE))) {
      return past.contains(Past.DOUBLE) ? STRING : DOUBLE;
    }
    if (places == 0) {
      return past.contains(Past.BIGINT) ? STRING : BIGINT;
    }
    // Spreadsheets write 12.50 as 12.5, so a first file may not show both places.
    return roomy(Math.max(2, places)).orElse(STRING);
  }

  /** A column's type, or the widening of it that Iceberg allows and these numbers need. */
  DataType widen(DataType type) {
    if (type instanceof DecimalType decimal && wholeDigits > Math.max(1, decimal.wholeDigits())) {
      return roomy(decimal.scale()).orElse(type);
    }
    return type == INT && past.contains(Past.INT)
        ? BIGINT
        : type == FLOAT && past.contains(Past.FLOAT) ? DOUBLE : type;
  }

  private Optional<DataType> roomy(int scale) {
    return IntStream.of(18, DecimalType.MAX_PRECISION)
        .filter(precision -> wholeDigits + scale <= precision)
        .<DataType>mapToObj(precision -> new DecimalType(precision, scale))
        .findFirst();
  }

  private void note(Past limit, boolean passed) {
    if (passed) {
      past.add(limit);
    }
  }

  private static boolean printsBack(double nearest, String shortest, String text) {
    BigDecimal number = new BigDecimal(text);
    return Double.isFinite(nearest)
        && (new BigDecimal(shortest).compareTo(number) == 0
            || new BigDecimal(nearest)
                    .round(new MathContext(number.stripTrailingZeros().precision()))
                    .compareTo(number)
                == 0);
  }
}
