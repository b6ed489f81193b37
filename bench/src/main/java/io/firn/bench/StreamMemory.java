package io.firn.bench;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import io.firn.bench.Firehose.Put;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A server's memory under a steady flow of events: into one stream, and spread over many. */
final class StreamMemory implements Case {
  private static final Events EVENTS = new Events();
  private static final int RECORDS_PER_SECOND = 20_000;
  private static final int MANY_STREAMS = 200;
  private static final double FLAT = 1.1;

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    List<List<byte[]>> batches =
        Lists.partition(
            Events.records(bench.fileOfRows(EVENTS, (long) MANY_STREAMS * Firehose.BATCH_RECORDS)),
            Firehose.BATCH_RECORDS);
    return List.of(
        steady(bench, batches, 1, Duration.ofMinutes(10)),
        steady(bench, batches, MANY_STREAMS, Duration.ofMinutes(2)));
  }

  /** Sends the batches over and over to a new server, to each of its streams in turn. */
  private static Finding steady(Bench bench, List<List<byte[]>> batches, int count, Duration span)
      throws Exception {
    List<String> streams = IntStream.range(0, count).mapToObj(i -> "s" + i + "of" + count).toList();
    List<TableSpec> tables = Lists.transform(streams, name -> EVENTS.table(name, Events.BY_DAY));
    bench
        .firn()
        .apply(
            Project.of(tables)
                .with(
                    "streams",
                    streams.stream()
                        .collect(toMap(name -> name, name -> Map.of("into", "bench." + name)))));
    List<Put> cycle =
        IntStream.range(0, batches.size())
            .mapToObj(i -> Put.batch(streams.get(i % count), batches.get(i)))
            .toList();
    long putsEach =
        bench.plan().scaled(span.toSeconds() * RECORDS_PER_SECOND / Firehose.BATCH_RECORDS / count);
    long rowsEach = putsEach * Firehose.BATCH_RECORDS;
    List<Put> puts = new ArrayList<>();
    while (puts.size() < putsEach * count) {
      puts.add(cycle.get(puts.size() % cycle.size()));
    }
    try (FirnServer server = new FirnServer(bench.firn());
        Gauge resident = new Gauge(server::residentBytes)) {
      long start = System.nanoTime();
      new Firehose(server).sendAtRate(puts, RECORDS_PER_SECOND);
      long sent = System.nanoTime();
      List<Gauge.Reading> readings = resident.readings();
      for (String stream : streams) {
        Gauge.awaitCount(() -> server.written(stream), rowsEach);
      }
      long landed = System.nanoTime();
      tables.forEach(table -> bench.verifyRows(rowsEach, List.of(table.name())));
      double second = gigabytesInFifth(readings, 2);
      double last = gigabytesInFifth(readings, 5);
      return Finding.atMost(
          "Resident memory, %d records/s for %s s into %s"
              .formatted(
                  RECORDS_PER_SECOND,
                  Report.number((sent - start) / 1e9),
                  count == 1 ? "one stream" : count + " streams"),
          "Second fifth %s GB, last %s GB, peak %s GB; all %d rows landed %s s after the last put"
              .formatted(
                  Report.number(second),
                  Report.number(last),
                  Report.number(server.peakResidentBytes() / 1e9),
                  rowsEach * count,
                  Report.number((landed - sent) / 1e9)),
          last / second,
          FLAT,
          "× the second fifth");
    }
  }

  /** The median, with fifths counted from 1. */
  private static double gigabytesInFifth(List<Gauge.Reading> readings, int fifth) {
    int from = readings.size() * (fifth - 1) / 5;
    int to = Math.max(from + 1, readings.size() * fifth / 5);
    return Quantiles.median()
            .compute(Lists.transform(readings.subList(from, to), Gauge.Reading::value))
        / 1e9;
  }
}
