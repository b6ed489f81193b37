package io.firn.engine;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.core.state.Scratch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lends out new instances of DuckDB, a few at a time and in the order of asking. Each serves once.
 * Jobs leave one slot to others, who pass a job that waits for that reason. So a job must never ask
 * for a slot while it holds one.
 */
final class QueryPool implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(QueryPool.class);

  /** One is replaced when its query has ended, so as not to slow that. The next has the other. */
  private static final int SPARES = 2;

  /** An instance with the folder that it spills to. */
  record Instance(DuckDb db, Scratch.Folder folder) {}

  /** A place in the queue, equal only to itself. */
  private static final class Turn {
    final boolean isJob;

    Turn(boolean isJob) {
      this.isJob = isJob;
    }
  }

  private final Scratch scratch;
  private final Supplier<QueryLimits> limits;
  private final ExecutorService background =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("query-%d").setDaemon(true).build());
  private final Deque<Turn> waiting = new ArrayDeque<>();
  private int running;
  private int runningJobs;
  private long lent;

  /** Started ahead, once a second query suggests that more will come. */
  private final Deque<CompletableFuture<Instance>> spares = new ArrayDeque<>();

  QueryPool(Scratch scratch, Supplier<QueryLimits> limits) {
    this.scratch = scratch;
    this.limits = Suppliers.memoize(limits::get);
  }

  QueryLimits limits() {
    return limits.get();
  }

  ExecutorService background() {
    return background;
  }

  /** Waits for a slot. The more queries there are, the fewer threads the next one gets. */
  Instance take(Cancellation cancellation, boolean isJob) {
    int sharing = enter(cancellation, isJob);
    Instance instance = null;
    try {
      instance = takeSpare().flatMap(QueryPool::started).orElseGet(this::start);
      instance.db.limit(limits().threads() / sharing, limits().spillBytes(instance.folder.path()));
      return instance;
    } catch (RuntimeException | Error e) {
      Optional.ofNullable(instance).ifPresent(QueryPool::discard);
      leave(isJob);
      throw e;
    }
  }

  /** Frees the instance's memory, files and slot, which its query need not wait for. */
  void giveBack(Instance instance, boolean isJob) {
    Runnable free =
        () -> {
          discard(instance);
          leave(isJob);
        };
    try {
      startSpares();
      background.execute(free);
    } catch (java.util.concurrent.RejectedExecutionException closed) {
      free.run();
    }
  }

  private int enter(Cancellation cancellation, boolean isJob) {
    cancellation.onCancel(this::wake);
    synchronized (this) {
      Turn turn = new Turn(isJob);
      waiting.add(turn);
      try {
        while (!cancellation.isCancelled() && !mayEnter(turn)) {
          wait();
        }
        cancellation.throwIfCancelled();
        runningJobs += isJob ? 1 : 0;
        return ++running;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Cancellation.because("Firn is stopping").toException().because(e);
      } finally {
        waiting.remove(turn);
        notifyAll();
      }
    }
  }

  private synchronized boolean mayEnter(Turn turn) {
    return running < Memory.SLOTS
        && waiting.stream()
            .filter(each -> !each.isJob || runningJobs < Memory.SLOTS - 1)
            .findFirst()
            .equals(Optional.of(turn));
  }

  private synchronized void leave(boolean isJob) {
    running--;
    runningJobs -= isJob ? 1 : 0;
    notifyAll();
  }

  private synchronized void wake() {
    notifyAll();
  }

  private synchronized Optional<CompletableFuture<Instance>> takeSpare() {
    lent++;
    return Optional.ofNullable(spares.poll());
  }

  /** Whatever failed a spare, such as a full disk, may have passed since. */
  private static Optional<Instance> started(CompletableFuture<Instance> spare) {
    return spare.thenApply(Optional::of).exceptionally(failure -> Optional.empty()).join();
  }

  private synchronized void startSpares() {
    while (lent > 1 && spares.size() < SPARES) {
      spares.add(CompletableFuture.supplyAsync(this::start, background));
    }
  }

  private Instance start() {
    long memoryBytes = limits().memoryBytes();
    Scratch.Folder folder = scratch.newFolder();
    return new Instance(DuckDb.forQuery(memoryBytes, folder), folder);
  }

  private static void discard(Instance instance) {
    try (Scratch.Folder unused = instance.folder) {
      instance.db.close();
    } catch (RuntimeException e) {
      LOG.warn("a query's files could not be removed from {}", instance.folder.path(), e);
    }
  }

  @Override
  public void close() {
    background.shutdown();
    boolean unused =
        Uninterruptibles.awaitTerminationUninterruptibly(background, Duration.ofSeconds(10));
    synchronized (this) {
      while (!spares.isEmpty()) {
        CompletableFuture<Void> unusedEnd = spares.remove().thenAccept(QueryPool::discard);
      }
    }
  }
}
