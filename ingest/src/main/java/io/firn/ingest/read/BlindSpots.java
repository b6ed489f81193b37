package io.firn.ingest.read;

import com.google.common.primitives.Bytes;
import io.firn.ingest.files.Blocks;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Searches a CSV file for what the engine would misread without an error. It drops a last line that
 * is longer than its buffer, and it cannot tell {@code ""} from an empty field while it is strict
 * about a row's width.
 */
final class BlindSpots {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long QUOTES = '"' * ONES;

  private BlindSpots() {}

  static boolean occurIn(SourceFile file, char delimiter, boolean emptyQuotesMatter)
      throws IOException {
    return Blocks.map(
            file.content(),
            file.bytes(),
            3,
            (bytes, length) ->
                isWithinOneLine(bytes, length)
                    || (emptyQuotesMatter && hasEmptyQuotes(bytes, length, delimiter)))
        .contains(true);
  }

  private static boolean isWithinOneLine(byte[] bytes, int length) {
    return length >= Blocks.BLOCK_BYTES && Bytes.indexOf(bytes, (byte) '\n') < 0;
  }

  // Eight bytes at a step, since this reads every byte of a large file.
  private static boolean hasEmptyQuotes(byte[] bytes, int length, char delimiter) {
    for (int start = 1; start + 1 < length; start += Long.BYTES) {
      if (start + Long.BYTES < length) {
        long zeroAtPair =
            ((long) WORDS.get(bytes, start) ^ QUOTES)
                | ((long) WORDS.get(bytes, start + 1) ^ QUOTES);
        if (((zeroAtPair - ONES) & ~zeroAtPair & (ONES << 7)) == 0) {
          continue;
        }
      }
      for (int i = start; i < Math.min(start + Long.BYTES, length - 1); i++) {
        if (bytes[i] == '"'
            && bytes[i + 1] == '"'
            && isEdge(bytes[i - 1], delimiter)
            && (i + 2 == length || isEdge(bytes[i + 2], delimiter))) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isEdge(byte b, char delimiter) {
    return b == delimiter || b == '\n' || b == '\r' || b == ' ';
  }
}
