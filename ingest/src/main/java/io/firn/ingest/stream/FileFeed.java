package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Puts a file's lines as records. Each put's key is the file's path with the hash of all its bytes
 * so far, so a file that is fed again, or has grown, gives only the lines that are new.
 */
final class FileFeed {
  static final Hasher128 HASHER = Hashing.xxh3_128();

  /** Marks the key of a last line that had no end. */
  private static final String TAIL = " tail";

  static final int PUT_BYTES = 4 << 20;
  private static final int LINE_BYTES = 8 << 20;

  /**
   * Firehose writes CloudWatch's envelopes to a bucket with nothing between them. No string can
   * hold this.
   */
  private static final String BETWEEN_ENVELOPES = "}{\"messageType\":";

  private final Path file;
  private final String keyStart;
  private final Set<String> known;
  private final BiConsumer<String, List<byte[]>> sink;
  private final HashStream128 hash = HASHER.hashStream();
  private final List<byte[]> lines = new ArrayList<>();
  private long bytes;
  private long number;
  private long fed;

  FileFeed(Path file, Intake intake, BiConsumer<String, List<byte[]>> sink) {
    this.file = file;
    this.keyStart = keyStartOf(file.toString());
    this.known = new HashSet<>(intake.keysFrom(keyStart).keySet());
    this.sink = sink;
  }

  static String keyStartOf(String path) {
    return StreamBook.LASTING_KEY + HASHER.hashCharsTo128Bits(path) + " ";
  }

  long read(Path content) throws IOException {
    // Latin-1 keeps each byte as it is, whatever the lines hold.
    try (Reader in = Files.newBufferedReader(content, ISO_8859_1)) {
      StringBuilder line = new StringBuilder();
      char[] buffer = new char[1 << 16];
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        int start = 0;
        for (int i = 0; i < length; i++) {
          if (buffer[i] == '\n' || buffer[i] == '\r') {
            add(line.append(buffer, start, i - start).toString());
            line.setLength(0);
            start = i + 1;
          }
        }
        if (line.append(buffer, start, length - start).length() > LINE_BYTES) {
          int whole = line.lastIndexOf(BETWEEN_ENVELOPES) + 1;
          add(line.substring(0, whole));
          line.delete(0, whole);
        }
        if (line.length() > LINE_BYTES) {
          throw new FirnException(
              Code.OVER_LIMIT,
              Place.of(file),
              "the line of record " + (number + 1) + " is longer than 8 MiB",
              "write one record a line, and retry the run");
        }
      }
      // A last line with no end may yet grow, which must not bring those before it again.
      put("");
      add(line.toString());
      put(TAIL);
    }
    return fed;
  }

  private void add(String line) {
    int start = 0;
    for (int at = line.indexOf(BETWEEN_ENVELOPES);
        at >= 0;
        at = line.indexOf(BETWEEN_ENVELOPES, start)) {
      addRecord(line.substring(start, at + 1));
      start = at + 1;
    }
    addRecord(line.substring(start));
  }

  private void addRecord(String text) {
    String line = number == 0 ? text.replaceFirst("^\u00ef\u00bb\u00bf", "") : text;
    if (line.isBlank()) {
      return;
    }
    byte[] record = line.getBytes(ISO_8859_1);
    hash.putByteArray(record);
    number++;
    lines.add(record);
    bytes += record.length;
    if (!known.isEmpty() && (known.remove(key()) || known.remove(key() + TAIL))) {
      lines.clear();
      bytes = 0;
    } else if (bytes >= PUT_BYTES) {
      put("");
    }
  }

  private String key() {
    return keyStart + hash.get();
  }

  private void put(String mark) {
    if (!lines.isEmpty()) {
      if (!known.stream().allMatch(key -> key.endsWith(TAIL))) {
        throw new FirnException(
            Code.FILE_CHANGED,
            Place.of(file),
            "this path was fed before, and no longer starts with the same lines",
            "if its lines are new, give it another name; have a log written under a new name each"
                + " time, such as app-DATE.log");
      }
      sink.accept(key() + mark, List.copyOf(lines));
      fed += lines.size();
      lines.clear();
      bytes = 0;
    }
  }
}
