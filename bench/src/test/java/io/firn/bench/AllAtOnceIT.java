package io.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every kind of work on one server: first under faults, and then in calm, where a leak would show.
 * The properties {@code soak.length} (such as {@code PT30M}), {@code soak.weight} and {@code
 * soak.seed} vary it.
 */
class AllAtOnceIT {
  private static final Duration LENGTH = Duration.parse(System.getProperty("soak.length", "PT25S"));
  private static final Duration FAULTS =
      Comparators.min(LENGTH.multipliedBy(2).dividedBy(5), Duration.ofMinutes(12));
  private static final long SEED = Long.getLong("soak.seed", 1);
  private static final int WEIGHT = Integer.getInteger("soak.weight", 1);
  private static final int SAMPLES = 60;

  /** Ten million do not fit in a query's memory. */
  private static final int IDS_AT_ONCE = 2_000_000;

  /** With its indexes. */
  private static final int FILE_ROW_BYTES = 400;

  /** History is swept each minute, and the JVM takes some minutes to compile and size itself. */
  private static final Duration LONG_ENOUGH_TO_LEVEL = Duration.ofMinutes(15);

  @Test
  void nothingIsLostOrDoubledAndNothingPilesUp(
      @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
    Firn firn = new Firn(folder);
    Optional<SmallDisk> disk = SmallDisk.tryMount(Files.createDirectory(folder.resolve("disk")));
    Files.createSymbolicLink(firn.home(), Files.createDirectory(folder.resolve("disk/home")));
    if (disk.isEmpty()) {
      System.out.println("No tmpfs can be mounted, so the disk is never full in this run.");
    }
    try (SmallDisk unused = disk.orElse(null);
        Ordeal ordeal = new Ordeal(firn, disk);
        Crowd crowd = new Crowd(ordeal::server, folder.resolve("landing"), SEED, WEIGHT)) {
      apply(firn);
      crowd.start();
      Instant calm = Instant.now().plus(FAULTS);
      Random random = new Random(SEED);
      do {
        ordeal.round(random, Duration.ofMillis(Math.min(15_000, LENGTH.toMillis() / 10)));
        crowd.check();
      } while (Instant.now().isBefore(calm));
      crowd.expectCalm();
      List<Vitals> samples = new ArrayList<>();
      for (int i = 0; i < SAMPLES; i++) {
        Thread.sleep(LENGTH.minus(FAULTS).dividedBy(SAMPLES).toMillis());
        samples.add(Vitals.of(ordeal.server(), firn.home()));
        crowd.check();
      }
      crowd.finish();
      Lists.partition(samples, SAMPLES / 6)
          .forEach(sixth -> System.out.println(Vitals.usual(sixth)));
      System.out.printf(
          "%s; %d events, %d orders, %d reports%n",
          ordeal, crowd.events.sent, crowd.orders.sent, crowd.asks.size());

      awaitRest(ordeal, crowd);
      assertLedgerBalances(ordeal.server(), crowd);
      assertTables(
          crowd, query -> Lists.transform(ordeal.server().sql(query), row -> row.get(0).asText()));
      SparkSession spark = Spark.open(firn).through(ordeal.server()).session();
      spark.sql("USE firn");
      assertTables(
          crowd,
          query ->
              Lists.transform(spark.sql(query).collectAsList(), row -> String.valueOf(row.get(0))));
      assertThat(ordeal.messageIds().values()).allSatisfy(ids -> assertThat(ids).hasSize(1));
      assertThat(ordeal.peakResidentBytes()).isLessThan(Ordeal.CAP_BYTES);
      assertThat(firn.home().resolve("locks").toFile().list())
          .filteredOn(name -> name.startsWith("process-"))
          .hasSize(1);
      // A rule has a row for each file that it has seen, and the ledger one for each that it has
      // loaded.
      assertThat(Vitals.of(ordeal.server(), firn.home()).fileRows())
          .isLessThanOrEqualTo(2L * crowd.files() + crowd.asks.size());
      assertLevel(Lists.partition(samples, SAMPLES / 3));
    }
  }

  private static void apply(Firn firn) throws IOException, InterruptedException {
    for (String name :
        List.of("landing/orders", "landing/prices", "landing/asks", "disk/exports")) {
      Files.createDirectories(firn.folder().resolve(name));
    }
    try (InputStream project = AllAtOnceIT.class.getResourceAsStream("/all-at-once.yaml")) {
      Files.copy(project, firn.folder().resolve("firn.yaml"));
    }
    firn.run("apply", "--yes", "--project", firn.folder().toString());
  }

  /** Nothing is retried by hand: the server must catch up by itself. */
  private static void awaitRest(Ordeal ordeal, Crowd crowd) {
    FirnServer server = ordeal.server();
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              assertThat(server.get("/api/streams").findValuesAsText("lag")).containsOnly("0");
              assertThat(
                      server.get("/api/runs?all=true&status=queued&status=running&status=failed"))
                  .isEmpty();
              assertThat(ordeal.messageIds().keySet())
                  .containsExactlyInAnyOrderElementsOf(crowd.asks);
              assertThat(
                      server
                          .sql(
                              "SELECT count(DISTINCT source) FROM firn.loads WHERE outcome ="
                                  + " 'loaded' AND source LIKE '%.csv'")
                          .get(0)
                          .get(0)
                          .asInt())
                  .isEqualTo(crowd.files());
            });
  }

  private static void assertLedgerBalances(FirnServer server, Crowd crowd) throws Exception {
    for (Map.Entry<String, Crowd.Numbered> sent :
        Map.of("events", crowd.events, "orders", crowd.orders).entrySet()) {
      long good = sent.getValue().good();
      long bad = sent.getValue().bad.size();
      assertThat(
              server
                  .sql(
                      "SELECT sum(rows_read), sum(rows_loaded), sum(rows_rejected) FROM firn.loads WHERE outcome = 'loaded' AND table_name = 'soak.%s'"
                          .formatted(sent.getKey()))
                  .get(0))
          .extracting(JsonNode::asLong)
          .containsExactly(good + bad, good, bad);
    }
    JsonNode stream = server.get("/api/streams/events");
    assertThat(stream.required("written").asLong()).isEqualTo(crowd.events.good());
    assertThat(stream.required("rejected").asInt()).isEqualTo(crowd.events.bad.size());
  }

  /** Gives the one column of a query, as text. */
  private interface Reader {
    List<String> column(String query) throws Exception;
  }

  private static void assertTables(Crowd crowd, Reader reader) throws Exception {
    for (Map.Entry<String, Crowd.Numbered> sent :
        Map.of("events", crowd.events, "orders", crowd.orders).entrySet()) {
      String table = "soak." + sent.getKey();
      String loaded =
          "SELECT CASE WHEN n = id % 1000 AND note = concat('note ', CAST(id AS varchar(20))) THEN"
              + " id ELSE -1 END AS id FROM "
              + table;
      String rejected =
          "SELECT CAST(regexp_extract(original, 'note ([0-9]+)', 1) AS bigint) FROM "
              + table
              + "_rejects";
      assertSame(reader, rejected, sent.getValue().bad);
      // So many rows, all different and in the range, are each number once.
      long count = sent.getValue().sent;
      String ids = "(%s UNION ALL %s) AS ids".formatted(loaded, rejected);
      assertSame(reader, "SELECT count(*) FROM " + ids, List.of(count));
      for (long first = 0; first < count; first += IDS_AT_ONCE) {
        long end = Math.min(count, first + IDS_AT_ONCE);
        assertSame(
            reader,
            "SELECT count(DISTINCT id) FROM %s WHERE id >= %s AND id < %s"
                .formatted(ids, first, end),
            List.of(end - first));
      }
    }
    for (Map.Entry<String, Map<Long, Long>> model :
        Map.of("users", crowd.users, "prices", crowd.prices).entrySet()) {
      assertSame(
          reader,
          "SELECT concat(CAST(id AS varchar(20)), '=', CAST(n AS varchar(20))) FROM soak."
              + model.getKey(),
          model.getValue().entrySet());
    }
    assertSame(reader, "SELECT name FROM soak.marks", crowd.asks);
  }

  private static void assertSame(Reader reader, String query, Collection<?> expected)
      throws Exception {
    Multiset<String> found = HashMultiset.create(reader.column(query));
    Multiset<String> wanted = HashMultiset.create(expected.stream().map(String::valueOf).toList());
    assertThat(Iterables.limit(Multisets.difference(wanted, found), 20))
        .as("lost: %s", query)
        .isEmpty();
    assertThat(Iterables.limit(Multisets.difference(found, wanted), 20))
        .as("extra: %s", query)
        .isEmpty();
  }

  /** The first third of the calm is for catching up. */
  private static void assertLevel(List<List<Vitals>> thirds) {
    Vitals before = Vitals.usual(thirds.get(1));
    Vitals after = Vitals.usual(thirds.get(2));
    boolean isLong = LENGTH.compareTo(LONG_ENOUGH_TO_LEVEL) >= 0;
    // One slow upsert can span a whole third of a short run.
    int slack = isLong ? 15 : 40;
    assertThat(after.threads()).isLessThan(before.threads() + slack);
    assertThat(after.handles()).isLessThan(before.handles() + slack);
    assertThat(after.scratch()).isLessThan(before.scratch() + slack);
    if (isLong) {
      assertThat(after.residentBytes()).isLessThan(before.residentBytes() * 11 / 10);
      assertThat(after.stateRows()).isLessThan(before.stateRows() * 11 / 10);
      assertThat(after.stateBytes() - FILE_ROW_BYTES * (after.fileRows() - before.fileRows()))
          .isLessThan(before.stateBytes() * 11 / 10);
      assertThat(after.journalBytes()).isLessThan(before.journalBytes() * 11 / 10);
    }
  }
}
