package io.firn.cli;

import io.firn.core.Progress;
import io.firn.core.error.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** One line of a terminal that says what is going on. Without a terminal, only waits are told. */
final class ProgressLine implements Progress, AutoCloseable {
  private static final String ERASE = "\r\u001b[K";
  private static final int WIDTH = 78;
  private static final Duration PAUSE = Duration.ofMillis(80);

  private final Shell shell;
  private final InstantSource clock;
  private Instant quietUntil = Instant.MIN;

  ProgressLine(Main main) {
    this.shell = main.shell();
    this.clock = main.seams().clock();
  }

  @Override
  public synchronized void report(String message) {
    boolean isWait = message.startsWith("waiting");
    if (shell.showsProgress()
        && (isWait || !message.contains("/") || clock.instant().isAfter(quietUntil))) {
      quietUntil = clock.instant().plus(PAUSE);
      shell.err().append(ERASE).append(TextGrid.cut(Words.printable(message), WIDTH)).flush();
    } else if (isWait) {
      shell.err().println(message);
    }
  }

  @Override
  public synchronized void close() {
    if (shell.showsProgress()) {
      shell.err().append(ERASE).flush();
    }
  }
}
