package io.firn.ingest.stream;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The files of a log. Each is named for its first record, and ends where the next one starts,
 * whatever else it holds. That is how a torn tail or a failed write is taken back.
 */
record Segments(Path folder) {
  /**
   * A stretch of a log.
   *
   * @param puts by the number of each one's first record
   * @param lost how many of its records could not be read back
   */
  record Slice(Map<Long, Put> puts, long end, long lost) {}

  String name() {
    return String.valueOf(folder.getFileName());
  }

  Path file(long first) {
    return folder.resolve(String.format(Locale.ROOT, "%019d.log", first));
  }

  /** Each one's size, by its first record. */
  NavigableMap<Long, Long> list() {
    NavigableMap<Long, Long> sizes = new TreeMap<>();
    for (File file : requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
      if (file.getName().matches("[0-9]{19}\\.log")) {
        sizes.put(Long.valueOf(file.getName().substring(0, 19)), file.length());
      }
    }
    return sizes;
  }

  /** The number after the last record. */
  long end() throws IOException {
    Map.Entry<Long, Long> last = list().lastEntry();
    return last == null
        ? 0
        : LogFrame.allIn(name(), file(last.getKey())).stream()
            .mapToLong(LogFrame::end)
            .max()
            .orElse(last.getKey());
  }

  /**
   * Copies a segment that has bytes outside its frames, which no check can tell from a write that
   * was cut short.
   */
  void keepIfTorn(long first) throws IOException {
    if (LogFrame.allIn(name(), file(first)).stream().mapToLong(LogFrame::bytes).sum()
        < Files.size(file(first))) {
      keep(first);
    }
  }

  private void keep(long first) throws IOException {
    Files.copy(
        file(first), folder.resolve(first + ".damaged"), StandardCopyOption.REPLACE_EXISTING);
  }

  /** Reads whole frames until they fill some bytes. A damaged file is kept for a person. */
  Slice read(long from, long end, long bytes) throws IOException {
    NavigableMap<Long, Long> all = list();
    Map<Long, Put> puts = new LinkedHashMap<>();
    long position = from;
    long found = 0;
    long left = bytes;
    while (position < end && left > 0) {
      Long segment = all.floorKey(position);
      long stop = Math.min(end, requireNonNullElse(all.higherKey(position), end));
      long missingBefore = position - from - found;
      for (LogFrame frame :
          segment == null ? List.<LogFrame>of() : LogFrame.allIn(name(), file(segment))) {
        if (frame.first() >= position && frame.end() <= stop && left > 0) {
          puts.putAll(frame.puts());
          position = frame.end();
          found += frame.count();
          left -= frame.content().remaining();
        }
      }
      position = left > 0 ? stop : position;
      if (segment != null && position - from - found > missingBefore) {
        keep(segment);
      }
    }
    return new Slice(puts, position, position - from - found);
  }
}
