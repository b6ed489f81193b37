package io.firn.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The steps from one format of the state database to the next. A released one never changes. */
final class Migrations {
  static final int VERSION = 5;

  private Migrations() {}

  /** The formats that a database has yet to go through. */
  static List<Integer> after(int found, Place place) {
    requireKnown(found, place);
    return IntStream.rangeClosed(found + 1, VERSION).boxed().toList();
  }

  static void requireKnown(int found, Place place) {
    if (found > VERSION) {
      throw new FirnException(
          Code.UNSUPPORTED,
          place,
          "a newer Firn wrote this state (format "
              + found
              + "; this one reads up to "
              + VERSION
              + ")",
          "upgrade Firn");
    }
  }

  /** What leads to a format, in SQLite's words. */
  static String script(int version) {
    return resource("migration-" + version + ".sql").orElseThrow();
  }

  /** What PostgreSQL needs after that. */
  static String postgresScript(int version) {
    return resource("migration-" + version + "-postgres.sql").orElse("");
  }

  private static Optional<String> resource(String name) {
    try (InputStream in = Migrations.class.getResourceAsStream(name)) {
      return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
