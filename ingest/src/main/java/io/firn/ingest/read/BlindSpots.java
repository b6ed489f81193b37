package io.firn.ingest.read;

import com.google.common.primitives.Bytes;
import io.firn.core.Octets;
import io.firn.ingest.files.Blocks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Searches a CSV file for what the engine would misread without an error. It drops a last line that
 * is longer than its buffer, has its own view of spaces beside quotes, and cannot tell {@code ""}
 * from an empty field while it is strict about a row's width.
 */
final class BlindSpots {
  private static final int OVERLAP_BYTES = 64;

  private BlindSpots() {}

  static boolean occurIn(Path file, char delimiter, boolean emptyQuotesMatter) throws IOException {
    return !Blocks.visit(
        file,
        Files.size(file),
        OVERLAP_BYTES,
        (bytes, length, start) -> {
          bytes[length] = '\n';
          return !isWithinOneLine(bytes, length)
              && !hasOddQuote(bytes, length, delimiter, emptyQuotesMatter);
        });
  }

  private static boolean isWithinOneLine(byte[] bytes, int length) {
    return length >= Blocks.BLOCK_BYTES && Bytes.indexOf(bytes, (byte) '\n') == length;
  }

  private static boolean hasOddQuote(
      byte[] bytes, int length, char delimiter, boolean emptyQuotesMatter) {
    for (int at = 1; at < length; at++) {
      at = Octets.nextQuoteOr('"', bytes, at);
      if (bytes[at] == '"'
          && (isPaddedOddly(bytes, at, delimiter)
              || (emptyQuotesMatter && isEmptyField(bytes, at, length, delimiter)))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether more than one space leads up to a quote from the start of a field, or any from another
   * quote.
   */
  private static boolean isPaddedOddly(byte[] bytes, int quote, char delimiter) {
    int before = quote - 1;
    while (before > 0
        && bytes[before] != delimiter
        && (bytes[before] == ' ' || bytes[before] == '\t')) {
      before--;
    }
    int padding = quote - 1 - before;
    return padding > 0
        && (bytes[before] == '"'
            || ((padding > 1 || bytes[quote - 1] == '\t') && isEdge(bytes[before], delimiter)));
  }

  private static boolean isEmptyField(byte[] bytes, int at, int length, char delimiter) {
    return at + 1 < length
        && bytes[at + 1] == '"'
        && isEdge(bytes[at - 1], delimiter)
        && (at + 2 == length || isEdge(bytes[at + 2], delimiter));
  }

  private static boolean isEdge(byte b, char delimiter) {
    return b == delimiter || b == '\n' || b == '\r' || b == ' ';
  }
}
