package io.firn.jobs.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.ImmutableMap;
import io.firn.core.SecretMask;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes the lines that a program prints: for the log, without its secrets, and for what it sets.
 */
final class CommandOutput {
  static final int LONGEST_LINE = 256 << 10;

  /** A shorter value, such as a shard's number, turns up by chance. */
  private static final int SHORTEST_SECRET = 6;

  private final List<String> sets;
  private final List<String> secretLines;
  private final SecretMask secrets;
  private final Consumer<String> log;
  private final Map<String, String> set = new LinkedHashMap<>();
  private final Set<String> cut = new HashSet<>();
  private final Queue<String> last = EvictingQueue.create(5);

  CommandOutput(List<String> sets, List<String> secrets, Consumer<String> log) {
    this.sets = sets;
    this.secretLines =
        secrets.stream().flatMap(String::lines).filter(secret -> !secret.isBlank()).toList();
    this.secrets = new SecretMask(secretLines.stream());
    this.log = log;
  }

  /** Reads to the end. A line without an end takes no more memory than a long one. */
  void drain(InputStream printed, boolean maySet) throws IOException {
    try (Reader text = new BufferedReader(new InputStreamReader(printed, UTF_8))) {
      StringBuilder line = new StringBuilder();
      for (int next = text.read(); next >= 0 || !line.isEmpty(); next = text.read()) {
        if (next < 0 || next == '\n') {
          take(CharMatcher.is('\r').trimTrailingFrom(line), line.length() > LONGEST_LINE, maySet);
          line.setLength(0);
        } else if (line.length() <= LONGEST_LINE) {
          line.append((char) next);
        }
      }
    }
  }

  synchronized Map<String, String> set() {
    return ImmutableMap.copyOf(set);
  }

  /** Whether the last line that set a property was too long to keep whole. */
  synchronized boolean isCut(String name) {
    return cut.contains(name);
  }

  synchronized boolean holdsSecret(String name) {
    String value = set.getOrDefault(name, "");
    return secretLines.stream()
        .anyMatch(secret -> secret.length() >= SHORTEST_SECRET && value.contains(secret));
  }

  /** For the end of a sentence. */
  synchronized String lastLines() {
    return last.isEmpty()
        ? ""
        : last.stream().collect(joining("\n  | ", ", after printing:\n  | ", ""));
  }

  private synchronized void take(String printed, boolean isCut, boolean maySet) {
    int equals = printed.indexOf('=');
    if (maySet && equals > 0 && sets.contains(printed.substring(0, equals))) {
      String name = printed.substring(0, equals);
      set.put(name, printed.substring(equals + 1));
      if (isCut) {
        cut.add(name);
      } else {
        cut.remove(name);
      }
    }
    String line = secrets.hideIn(printed);
    last.add(Ascii.truncate(line, 500, "..."));
    log.accept(line);
  }
}
