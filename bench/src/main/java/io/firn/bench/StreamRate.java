package io.firn.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import io.firn.bench.Firehose.Ack;
import io.firn.bench.Firehose.Put;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/**
 * Events from a producer to a table, through a stream and through Kafka with its Iceberg sink. Both
 * commit every 5 seconds. They run one after the other, since even idle servers take from the
 * cores.
 */
final class StreamRate implements Case {
  private static final Events EVENTS = new Events();
  private static final TableSpec TABLE = EVENTS.table("stream", Events.BY_DAY);
  private static final String STREAM = "events";
  private static final int FLUSH_SECONDS = 5;

  private record Input(Path warmUp, long warmUpRows, Path file, long rows) {
    /** What a table holds once it has had the warm-up, and the file so many times. */
    List<Path> sent(int times) {
      return Lists.asList(warmUp, Collections.nCopies(times, file).toArray(Path[]::new));
    }
  }

  private record Laps(Times acknowledged, Times queryable) {}

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    long rows = bench.plan().scaled(EVENTS.fullRows());
    long warmUpRows = bench.plan().scaled(EVENTS.fullRows() / 3);
    Input input =
        new Input(
            bench.fileOfRows(EVENTS, warmUpRows), warmUpRows, bench.fileOfRows(EVENTS, rows), rows);
    int rounds = bench.plan().rounds();
    bench
        .firn()
        .apply(
            Project.of(List.of(TABLE))
                .with("streams", Map.of(STREAM, Map.of("into", TABLE.name()))));
    Laps kafka = timeKafka(bench, input);
    List<Finding> findings = new ArrayList<>();
    try (FirnServer server = new FirnServer(bench.firn())) {
      Firehose firehose = new Firehose(server);
      List<Put> puts = Put.batches(STREAM, Events.records(input.file()));
      firehose.send(Put.batches(STREAM, Events.records(input.warmUp())));
      Laps firn = time(input, rounds, () -> firehose.send(puts), () -> server.written(STREAM));
      findings.addAll(compare(rows, firn, kafka));
      findings.addAll(latencies(server, puts, rows / firn.queryable().median() / 2));
    }
    bench.verify(EVENTS, input.sent(rounds + 1), "firn." + TABLE.name());
    return findings;
  }

  private static Laps timeKafka(Bench bench, Input input) throws Exception {
    int rounds = bench.plan().rounds();
    List<byte[]> records = Events.records(input.file());
    try (KafkaConnect kafka = new KafkaConnect(bench)) {
      kafka.send(Events.records(input.warmUp()));
      // In one send, the producer makes larger batches than Firn's and never waits between them.
      Laps laps = time(input, rounds, () -> kafka.send(records), kafka::rows);
      bench.verify(EVENTS, input.sent(rounds), kafka.tableName());
      return laps;
    }
  }

  /** Waits for the warm-up's rows, and then times the rounds. */
  private static Laps time(Input input, int rounds, Race.Work send, Callable<Long> committed)
      throws Exception {
    // Otherwise this process would stop in a round, to move the prepared records out of its
    // nursery.
    System.gc();
    Gauge.awaitCount(committed, input.warmUpRows());
    List<Double> acknowledged = new ArrayList<>();
    List<Double> queryable = new ArrayList<>();
    for (int round = 1; round <= rounds; round++) {
      long start = System.nanoTime();
      send.run();
      acknowledged.add((System.nanoTime() - start) / 1e9);
      Gauge.awaitCount(committed, input.warmUpRows() + round * input.rows());
      queryable.add((System.nanoTime() - start) / 1e9);
    }
    return new Laps(new Times(acknowledged), new Times(queryable));
  }

  private static List<Finding> compare(long rows, Laps firn, Laps kafka) {
    return List.of(
        Finding.atLeast(
            rows + " streamed events, until queryable",
            "Firn " + firn.queryable() + "; Kafka " + kafka.queryable(),
            kafka.queryable().median() / firn.queryable().median(),
            2,
            "× Kafka's speed"),
        Finding.atLeast(
            "The same, as a rate",
            "Kafka " + Report.number(rows / kafka.queryable().median()) + " records/s",
            rows / firn.queryable().median(),
            300_000,
            " records/s"),
        Finding.withoutTarget(
            "The same, until acknowledged",
            "Firn " + firn.acknowledged() + "; Kafka " + kafka.acknowledged(),
            kafka.acknowledged().median() / firn.acknowledged().median(),
            "× Kafka's speed"));
  }

  private static List<Finding> latencies(FirnServer server, List<Put> puts, double rate)
      throws Exception {
    List<Ack> acks;
    NavigableMap<Long, Long> firstSeenNanos = new TreeMap<>();
    try (Gauge written = new Gauge(() -> server.written(STREAM))) {
      acks = new Firehose(server).sendAtRate(puts, rate);
      Gauge.awaitCount(
          () -> written.readings().stream().mapToLong(Gauge.Reading::value).max().orElse(0),
          Collections.max(Lists.transform(acks, Ack::lastRecord)));
      written.readings().forEach(seen -> firstSeenNanos.putIfAbsent(seen.value(), seen.nanos()));
    }
    List<Double> seconds = new ArrayList<>();
    for (Ack ack : acks) {
      long seenNanos = requireNonNull(firstSeenNanos.ceilingEntry(ack.lastRecord())).getValue();
      seconds.add((seenNanos - ack.dueNanos()) / 1e9);
    }
    String work = "At " + Report.number(rate) + " records/s, p99 to ";
    return List.of(
        p99(work + "acknowledge", Lists.transform(acks, Ack::millis), 25, " ms"),
        p99(work + "queryable", seconds, FLUSH_SECONDS + 1, " s"));
  }

  private static Finding p99(String work, List<Double> values, double target, String unit) {
    String basis =
        "%d batches; median %s%s, worst %s%s"
            .formatted(
                values.size(),
                Report.number(Quantiles.median().compute(values)),
                unit,
                Report.number(Collections.max(values)),
                unit);
    return Finding.atMost(
        work, basis, Quantiles.percentiles().index(99).compute(values), target, unit);
  }
}
