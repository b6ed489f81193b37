package io.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.testbed.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** A server that is held to 2 GB, with a webhook, and the faults that befall them. */
final class Ordeal implements AutoCloseable {
  static final long CAP_BYTES = 2_000_000_000;

  private final Firn firn;
  private final Optional<SmallDisk> disk;
  private final Semaphore hookAnswers = new Semaphore(1, true);
  private final Map<String, Set<String>> messageIds = new ConcurrentHashMap<>();
  private final HttpFunction hook = new HttpFunction(this::hear);
  private volatile FirnServer server;
  private long peakBytes;
  private int kills;
  private int fills;
  private int stalls;

  Ordeal(Firn firn, Optional<SmallDisk> disk) throws IOException, InterruptedException {
    this.firn = firn;
    this.disk = disk;
    server = start();
  }

  private FirnServer start() throws IOException, InterruptedException {
    FirnServer started =
        new FirnServer(
            firn,
            Map.of(
                "FIRN_JAVA_OPTS",
                "-XX:MaxRAM=2g",
                "FIRN_KEEP_HISTORY",
                "1m",
                "FIRN_KEEP_AUDIT",
                "1m",
                "FIRN_KEEP_PUT_KEYS",
                "2m",
                "HOOK",
                hook.url()));
    // The kernel counts all that the process could write to, touched or not, and refuses more.
    Child.run(List.of("prlimit", "--pid=" + started.process().pid(), "--data=" + CAP_BYTES));
    return started;
  }

  private String hear(String notification) {
    hookAnswers.acquireUninterruptibly();
    hookAnswers.release();
    try {
      JsonNode json = Firn.JSON.readTree(notification);
      messageIds
          .computeIfAbsent(
              json.required("Message").asText(), unused -> ConcurrentHashMap.newKeySet())
          .add(json.required("MessageId").asText());
      return "ok";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  FirnServer server() {
    return server;
  }

  /** The ids under which the webhook has heard each message. */
  Map<String, Set<String>> messageIds() {
    return messageIds;
  }

  /** Each fault, in any order and about a pause apart, while the webhook stalls. */
  void round(Random random, Duration pause) throws IOException, InterruptedException {
    List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
    Collections.shuffle(faults, random);
    hookAnswers.acquire();
    stalls++;
    try {
      for (Fault fault : faults) {
        pass(random, pause);
        if (fault != Fault.KILL && disk.isPresent()) {
          disk.get().fill(random.nextInt(4) * random.nextInt(64 << 10));
          fills++;
          pass(random, pause);
        }
        if (fault != Fault.FULL_DISK) {
          kill();
        }
        if (fault != Fault.KILL && disk.isPresent()) {
          disk.get().free();
        }
        if (fault != Fault.FULL_DISK) {
          server = start();
        }
      }
    } finally {
      hookAnswers.release();
    }
    pass(random, pause);
  }

  private enum Fault {
    KILL,
    FULL_DISK,
    KILL_ON_FULL_DISK
  }

  private static void pass(Random random, Duration pause) throws InterruptedException {
    Thread.sleep((long) (pause.toMillis() * (0.5 + random.nextDouble())));
  }

  private void kill() throws InterruptedException {
    assertThat(server.process().isAlive()).as("the server lives until it is killed").isTrue();
    peakBytes = peakResidentBytes();
    server.process().destroyForcibly().waitFor();
    kills++;
  }

  /** Of all the processes so far. */
  long peakResidentBytes() {
    return Math.max(peakBytes, server.peakResidentBytes());
  }

  @Override
  public String toString() {
    return "%d kills, %d full disks, %d stalls, at most %d MB resident"
        .formatted(kills, fills, stalls, peakResidentBytes() / 1_000_000);
  }

  @Override
  public void close() {
    server.close();
    hook.close();
  }
}
