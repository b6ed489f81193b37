package io.firn.bench;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/** A running server with a rule that loads orders from a folder. */
record Landing(FirnServer server, Path folder) implements AutoCloseable {
  static final TableSpec TABLE = new Orders().table("orders", List.of());
  static final Duration SETTLE = Duration.ofSeconds(2);

  static Landing open(Bench bench) throws IOException, InterruptedException {
    Path folder = bench.folder("landing");
    bench.firn().apply(Project.watching(folder, SETTLE, TABLE));
    return new Landing(new FirnServer(bench.firn()), folder);
  }

  /** Copies a file to beside the folder, so that the original stays for the checksums. */
  Path stage(Path file) throws IOException {
    return Files.copy(file, folder.resolveSibling("staged-" + file.getFileName()));
  }

  void moveIn(Path staged) throws IOException {
    Files.move(staged, folder.resolve(staged.getFileName()), StandardCopyOption.ATOMIC_MOVE);
  }

  void writeInPlace(Path file) throws IOException {
    Files.copy(file, folder.resolve(file.getFileName()));
  }

  long rows() throws IOException, InterruptedException {
    return server.sql("SELECT count(*) FROM " + TABLE.name()).get(0).get(0).asLong();
  }

  /** Returns when a query sees that many rows. Each query takes some of Firn's time. */
  void awaitRows(long rows, Duration pause) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(pause)
        .atMost(Duration.ofMinutes(10))
        .until(() -> rows() >= rows);
  }

  @Override
  public void close() {
    server.close();
  }
}
