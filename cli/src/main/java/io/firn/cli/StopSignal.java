package io.firn.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;

/**
 * Turns SIGTERM and Ctrl-C into a request to stop, and holds the exit until the work is drained.
 */
final class StopSignal {
  private final CountDownLatch asked = new CountDownLatch(1);

  StopSignal() {
    Thread worker = Thread.currentThread();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  asked.countDown();
                  // The worker ends the process itself, with its own exit code rather than the
                  // signal's.
                  Uninterruptibles.joinUninterruptibly(worker);
                }));
  }

  void await() {
    Uninterruptibles.awaitUninterruptibly(asked);
  }
}
