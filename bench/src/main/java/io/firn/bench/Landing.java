package io.firn.bench;

import static com.google.common.base.Preconditions.checkState;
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

  static Landing open(Bench bench, boolean throughWorkflow)
      throws IOException, InterruptedException {
    Path folder = bench.folder("landing");
    Project project = Project.watching(folder, SETTLE, TABLE);
    Path example = Path.of(System.getProperty("firn.examples"), "orders", "orders.asl.json");
    bench
        .firn()
        .apply(
            throughWorkflow
                ? project.through(
                    Files.readString(example)
                        .replace("sales.orders", TABLE.name())
                        .replace("load-orders", "load"))
                : project);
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

  /** Returns when all runs have ended, and fails unless all succeeded. */
  void awaitRuns() throws IOException {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(10))
        .until(() -> server.get("/api/runs?status=queued&status=running&limit=1").isEmpty());
    checkState(server.get("/api/runs?status=failed").isEmpty(), "a run failed");
  }

  @Override
  public void close() {
    server.close();
  }
}
