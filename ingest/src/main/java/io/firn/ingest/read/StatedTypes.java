package io.firn.ingest.read;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;

import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;

/** Reconciles the types that files state for one column. */
final class StatedTypes {
  private StatedTypes() {}

  /**
   * For two files of one new column. Pandas writes whole numbers as doubles once one is missing.
   */
  static DataType common(DataType type, DataType other) {
    if (type instanceof DecimalType own && other instanceof DecimalType theirs) {
      int scale = Math.max(own.scale(), theirs.scale());
      int digits = Math.max(own.wholeDigits(), theirs.wholeDigits()) + scale;
      return digits <= DecimalType.MAX_PRECISION
          ? new DecimalType(digits, scale)
          : wider(type, other);
    }
    if (type.isTime() && other.isTime()) {
      return type == TIMESTAMPTZ || other == DATE ? type : other;
    }
    return (type.isWhole() && other.isFloating()) || (type.isFloating() && other.isWhole())
        ? DOUBLE
        : wider(type, other);
  }

  /** A table's type, with only the widenings that Iceberg allows. */
  static DataType wider(DataType type, DataType other) {
    if (type instanceof DecimalType own
        && other instanceof DecimalType theirs
        && own.wholeDigits() < theirs.wholeDigits()) {
      return new DecimalType(
          Math.min(DecimalType.MAX_PRECISION, theirs.wholeDigits() + own.scale()), own.scale());
    }
    return (type == INT && other == BIGINT) || (type == FLOAT && other == DOUBLE) ? other : type;
  }
}
