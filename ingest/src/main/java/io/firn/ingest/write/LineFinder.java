package io.firn.ingest.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import io.firn.engine.RowObserver;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the lines of rows that the engine refused, which it cannot give itself without reading
 * twice as slowly. A row is known by its text without quotes, spaces and carriage returns.
 */
final class LineFinder {
  /** Most lines are ruled out by this many bytes. */
  private static final int PREFIX_BYTES = 24;

  private static final int BUFFER_BYTES = 1 << 22;

  /** A refused row with its line, and its text as it stands there. */
  record Found(RowObserver.Refused row, long line, String original) {}

  private final Map<ByteBuffer, Deque<RowObserver.Refused>> wanted = new HashMap<>();
  private final BitSet prefixes = new BitSet();
  private final byte[] prefix = new byte[PREFIX_BYTES];
  private final List<Found> found = new ArrayList<>();
  private boolean foundTooMany;

  private LineFinder(List<RowObserver.Refused> rows) {
    for (RowObserver.Refused row : rows) {
      byte[] text = row.original().getBytes(UTF_8);
      prefixes.set(prefixSlot(text, 0, text.length));
      wanted.computeIfAbsent(essence(text, 0, text.length), unused -> new ArrayDeque<>()).add(row);
    }
  }

  /** Empty unless exactly these rows are found, each on one line. */
  static Optional<List<Found>> find(List<RowObserver.Refused> rows, Path file) throws IOException {
    LineFinder finder = new LineFinder(rows);
    try (InputStream in = Files.newInputStream(file)) {
      finder.scan(in);
    }
    return finder.found.size() == rows.size() && !finder.foundTooMany
        ? Optional.of(finder.found)
        : Optional.empty();
  }

  private void scan(InputStream in) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    long line = 1;
    for (int kept = 0, read = 1; read > 0; ) {
      read = in.readNBytes(buffer, kept, buffer.length - kept);
      int length = kept + read;
      // String's search for a character is far quicker than a loop.
      String text = new String(buffer, 0, length, ISO_8859_1);
      int start = 0;
      for (int end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
        visit(buffer, start, end, line++);
        start = end + 1;
      }
      if (read == 0) {
        visit(buffer, start, length, line);
        foundTooMany |= length == buffer.length;
      }
      kept = length - start;
      System.arraycopy(buffer, start, buffer, 0, kept);
    }
  }

  private void visit(byte[] bytes, int start, int end, long line) {
    Deque<RowObserver.Refused> rows =
        prefixes.get(prefixSlot(bytes, start, end)) ? wanted.get(essence(bytes, start, end)) : null;
    if (rows != null) {
      foundTooMany |= rows.isEmpty();
      Optional.ofNullable(rows.poll())
          .ifPresent(
              row ->
                  found.add(
                      new Found(
                          row,
                          line,
                          new String(
                              bytes,
                              start,
                              end - start - (bytes[end - 1] == '\r' ? 1 : 0),
                              UTF_8))));
    }
  }

  private int prefixSlot(byte[] bytes, int start, int end) {
    return Hashing.xxh3_64().hashBytesToInt(prefix, 0, copy(bytes, start, end, prefix)) >>> 8;
  }

  private static ByteBuffer essence(byte[] bytes, int start, int end) {
    byte[] kept = new byte[end - start];
    return ByteBuffer.wrap(kept, 0, copy(bytes, start, end, kept));
  }

  private static int copy(byte[] bytes, int start, int end, byte[] into) {
    int length = 0;
    for (int i = start; i < end && length < into.length; i++) {
      if (bytes[i] != '"' && bytes[i] != ' ' && bytes[i] != '\r') {
        into[length++] = bytes[i];
      }
    }
    return length;
  }
}
