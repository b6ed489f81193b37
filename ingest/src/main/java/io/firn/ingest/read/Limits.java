package io.firn.ingest.read;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.TableDefinition;

/** The sizes past which input is refused. */
public final class Limits {
  /** The longest row or record, in characters. */
  public static final int ROW_LENGTH = 16 << 20;

  static final int JSON_DEPTH = 200;

  /** A compressed file may grow to this many times its size, or else to {@link #UNPACKED_BYTES}. */
  private static final int UNPACKED_RATIO = 250;

  private static final long UNPACKED_BYTES = 1L << 30;

  private Limits() {}

  public static FirnException rowTooLong(Place place) {
    return new FirnException(
        Code.OVER_LIMIT,
        place,
        "the row is longer than " + Words.count(ROW_LENGTH, "character"),
        "look for a quote that is never closed, or split the value");
  }

  static FirnException tooManyColumns(Place place) {
    return new FirnException(
        Code.OVER_LIMIT,
        place,
        "there are more than " + Words.count(TableDefinition.MAX_COLUMNS, "column"),
        "split the file, or declare the table with a map for its many keys");
  }

  static long unpackedBytes(long packedBytes) {
    return Math.max(UNPACKED_BYTES, packedBytes * UNPACKED_RATIO);
  }

  static FirnException unpacksTooFar(Place place, long limit) {
    return new FirnException(
        Code.OVER_LIMIT,
        place,
        "it unpacks to more than " + Words.count(limit, "byte"),
        "unpack it yourself, and load the result as CSV or JSON");
  }
}
