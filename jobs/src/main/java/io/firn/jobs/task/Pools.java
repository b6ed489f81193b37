package io.firn.jobs.task;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Pools of threads that go away when they are idle. */
public final class Pools {
  private Pools() {}

  public static ThreadPoolExecutor of(String name, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            work -> {
              Thread thread = new Thread(work, name);
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Lets the work that they have end, and interrupts what is left after a while. */
  public static void stop(Collection<ThreadPoolExecutor> pools, Duration grace) {
    pools.forEach(ExecutorService::shutdown);
    for (ThreadPoolExecutor pool : pools) {
      if (!Uninterruptibles.awaitTerminationUninterruptibly(pool, grace)) {
        pool.shutdownNow();
      }
    }
  }
}
