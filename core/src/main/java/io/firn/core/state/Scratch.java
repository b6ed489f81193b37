package io.firn.core.state;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** One process's temporary files. What a killed process left is removed by the next to start. */
public final class Scratch implements AutoCloseable {
  private static final String OWNER = "owner.lock";

  private final Path root;
  private final Lock owner;
  private final AtomicLong folders = new AtomicLong();

  private Scratch(Path root, Lock owner) {
    this.root = root;
    this.owner = owner;
  }

  public static Scratch open(Home home) {
    try (Lock unused = Lock.take(home.lock("scratch"), () -> {})) {
      Files.createDirectories(home.scratch());
      // Numbered slots are used again, so that their number follows the processes alive at once.
      Scratch mine = null;
      for (int slot = 0;
          mine == null || Files.exists(home.scratch().resolve("firn-" + slot));
          slot++) {
        Path root = Files.createDirectories(home.scratch().resolve("firn-" + slot));
        Optional<Lock> free = Lock.tryTake(root.resolve(OWNER));
        if (free.isPresent()) {
          Scratch left = new Scratch(root, free.get());
          left.empty();
          if (mine == null) {
            mine = left;
          } else {
            left.close();
          }
        }
      }
      return mine;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A new, empty folder that goes when it is closed. */
  public Folder newFolder() {
    try {
      return new Folder(
          Files.createDirectories(
              root.resolve("work").resolve(Long.toString(folders.incrementAndGet()))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void empty() {
    new Folder(root.resolve("work")).close();
  }

  @Override
  public void close() {
    try (owner) {
      empty();
    }
  }

  /** A temporary folder. */
  public record Folder(Path path) implements AutoCloseable {
    @Override
    public void close() {
      try {
        Disk.deleteTree(path);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
