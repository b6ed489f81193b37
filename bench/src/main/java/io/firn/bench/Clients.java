package io.firn.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Makes calls from several threads at once, as many users would. */
final class Clients {
  private static final int THREADS = 32;

  private Clients() {}

  static <T> List<T> call(int times, Callable<T> call)
      throws InterruptedException, ExecutionException {
    return call(THREADS, Collections.nCopies(times, call));
  }

  /** Starts the calls in their order, and gives their results in it. */
  static <T> List<T> call(int clients, List<Callable<T>> calls)
      throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(calls)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }
}
