package io.firn.sql.convert;

import io.firn.core.Octets;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.core.type.Scalar;
import java.util.Optional;

/**
 * Digits with no zero in front, after a minus at most, and perhaps a point and more digits.
 *
 * @param highestFirst the highest first digit of a number that has all the whole digits
 * @param significant the most digits from the first that is not zero
 */
record PlainNumber(
    int wholeDigits, char highestFirst, int fewestPlaces, int mostPlaces, int significant)
    implements PlainForm {
  /** With no more places than this, no float is too small to keep its digits. */
  private static final int FLOATING_PLACES = 30;

  static Optional<PlainForm> of(DataType type, Spelling spelling, boolean printsBack) {
    if (type == Scalar.INT) {
      return Optional.of(new PlainNumber(10, '1', 0, 0, 10));
    }
    if (type == Scalar.BIGINT) {
      return Optional.of(new PlainNumber(19, '8', 0, 0, 19));
    }
    if (type instanceof DecimalType decimal && decimal.wholeDigits() > 0) {
      int scale = decimal.scale();
      return Optional.of(
          new PlainNumber(
              decimal.wholeDigits(), '9', printsBack ? scale : 0, scale, decimal.precision()));
    }
    if (type.isFloating() && !printsBack) {
      int digits = NumberRules.digitsOf(type, spelling);
      return Optional.of(new PlainNumber(Math.min(15, digits), '9', 0, FLOATING_PLACES, digits));
    }
    return Optional.empty();
  }

  @Override
  public int end(byte[] text, int at) {
    int start = text[at] == '-' ? at + 1 : at;
    int point = Octets.endOfDigits(text, start);
    int whole = point - start;
    if (whole == 0
        || (whole >= wholeDigits && (whole > wholeDigits || text[start] > highestFirst))
        || (text[start] == '0' && whole > 1)) {
      return NONE;
    }
    if (text[point] != '.') {
      // As a whole number, which JSON takes it for, -0 would lose its sign.
      return fewestPlaces == 0 && (start == at || text[start] != '0') ? point : NONE;
    }
    int end = Octets.endOfDigits(text, point + 1);
    int places = end - point - 1;
    return places > 0
            && places >= fewestPlaces
            && places <= mostPlaces
            && (whole + places <= significant || whole + places - zeros(text, start) <= significant)
        ? end
        : NONE;
  }

  /** How many zeros a fraction starts with, before and after its point. */
  private static int zeros(byte[] text, int start) {
    if (text[start] != '0') {
      return 0;
    }
    int end = start + 2;
    while (text[end] == '0') {
      end++;
    }
    return end - start - 1;
  }
}
