package io.firn.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Makes identifiers in the form of a UUID. */
public final class Ids {
  private Ids() {}

  /** A new one. Those of later times sort later, which keeps an index of them compact. */
  public static String at(Instant time) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new UUID(
            time.toEpochMilli() << 16 | 0x7000 | random.nextInt(0x1000),
            Long.MIN_VALUE | random.nextLong() >>> 2)
        .toString();
  }

  /** The same one for the same parts. */
  public static String of(Object... parts) {
    return UUID.nameUUIDFromBytes(
            Arrays.stream(parts).map(String::valueOf).collect(joining("\0")).getBytes(UTF_8))
        .toString();
  }
}
