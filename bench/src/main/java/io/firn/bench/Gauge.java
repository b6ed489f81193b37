package io.firn.bench;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Reads a number again and again in the background, and keeps the readings. */
final class Gauge implements AutoCloseable {
  private static final Duration PERIOD = Duration.ofMillis(50);

  record Reading(long value, long nanos) {}

  private final Queue<Reading> readings = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> reader;

  Gauge(Callable<Long> number) {
    reader =
        thread.scheduleWithFixedDelay(
            () -> read(number), 0, PERIOD.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Waits until a count has reached a value. */
  static void awaitCount(Callable<Long> count, long value) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(PERIOD)
        .atMost(Duration.ofMinutes(10))
        .until(count, now -> now >= value);
  }

  private void read(Callable<Long> number) {
    try {
      readings.add(new Reading(number.call(), System.nanoTime()));
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** The readings so far, oldest first. Fails if one could not be taken. */
  List<Reading> readings() throws InterruptedException, ExecutionException {
    if (reader.isDone()) {
      reader.get();
    }
    return List.copyOf(readings);
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}
