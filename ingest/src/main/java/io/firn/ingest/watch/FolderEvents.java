package io.firn.ingest.watch;

import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/**
 * The file system's hints that something has changed. They only make a rule quicker; listing finds
 * whatever they miss.
 */
final class FolderEvents implements AutoCloseable {
  // Elsewhere Java polls, and a file that is half written also just appears.
  private static final boolean REPORTS_WRITES = System.getProperty("os.name").equals("Linux");

  private final WatchService service;

  FolderEvents() throws IOException {
    this.service = FileSystems.getDefault().newWatchService();
  }

  void watch(Path folder) {
    try {
      folder.register(
          service, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_MODIFY);
    } catch (IOException | ClosedWatchServiceException e) {
      // The system allows only so many; this folder is left to the listing.
    }
  }

  /**
   * Waits for hints and passes them on. Says whether some were lost, so that it is time to list.
   */
  boolean await(Duration longest, BiConsumer<Path, WaitingRoom.Sign> listener)
      throws InterruptedException {
    boolean lost = false;
    int keys = 0;
    // Bounded, so that a steady writer cannot keep ready files from their turn.
    for (WatchKey key = service.poll(longest.toNanos(), TimeUnit.NANOSECONDS);
        key != null;
        key = ++keys < 100 ? service.poll() : null) {
      for (WatchEvent<?> event : key.pollEvents()) {
        if (event.context() instanceof Path name) {
          listener.accept(
              ((Path) key.watchable()).resolve(name),
              event.kind().equals(StandardWatchEventKinds.ENTRY_CREATE) && REPORTS_WRITES
                  ? WaitingRoom.Sign.APPEARED
                  : WaitingRoom.Sign.WRITTEN);
        } else {
          lost = true;
        }
      }
      lost |= !key.reset();
    }
    return lost;
  }

  @Override
  public void close() throws IOException {
    service.close();
  }
}
