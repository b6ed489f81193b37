package io.firn.workflow.states;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.workflow.run.FailureException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Bounds the time of a formula with a regular expression, which can take for ever and cannot be
 * interrupted. It is left behind on a thread of its own, so that the kernel goes on.
 */
final class Watchdog {
  static final Duration LIMIT = Duration.ofSeconds(3);

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("formula").setDaemon(true).build());

  private Watchdog() {}

  static <T> T watch(Supplier<T> formula, String error) {
    try {
      return requireNonNull(
          Uninterruptibles.getUninterruptibly(THREADS.submit(formula::get), LIMIT));
    } catch (TimeoutException e) {
      throw new FailureException(
          error,
          "An expression took more than "
              + LIMIT.toSeconds()
              + " s. Simplify its regular expression.");
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }
}
