package io.firn.workflow.run;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The waits between attempts.
 *
 * @param jitter whether each wait is a random part of its full length
 */
public record Backoff(Duration first, double rate, Duration longest, boolean jitter) {
  /** For what Firn tries again by itself. */
  public static final Backoff USUAL =
      new Backoff(Duration.ofSeconds(1), 2, Duration.ofMinutes(5), false);

  /** The wait after so many failures, counted from 1. */
  public Duration after(int failures) {
    double millis =
        Math.min(first.toMillis() * Math.pow(rate, failures - 1), (double) longest.toMillis());
    return Duration.ofMillis(
        (long) (jitter ? millis * ThreadLocalRandom.current().nextDouble() : millis));
  }
}
