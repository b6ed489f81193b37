package io.firn.core.type;

import io.firn.core.error.BadText;

/** An exact number of {@code precision} digits, {@code scale} of them after the point. */
public record DecimalType(int precision, int scale) implements DataType {
  public static final int MAX_PRECISION = 38;

  public DecimalType {
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
      throw new BadText(
          "decimal(" + precision + "," + scale + ") is not a type",
          "use a precision from 1 to 38, and a scale that is no larger");
    }
  }

  /** The digits before the point. */
  public int wholeDigits() {
    return precision - scale;
  }

  @Override
  public String toString() {
    return "decimal(" + precision + "," + scale + ")";
  }
}
