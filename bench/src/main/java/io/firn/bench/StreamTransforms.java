package io.firn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import io.firn.bench.Firehose.Ack;
import io.firn.bench.Firehose.Put;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Events through each kind of transform, and in single {@code PutRecord} calls. */
final class StreamTransforms implements Case {
  private static final Events EVENTS = new Events();
  private static final int EVENTS_PER_ENVELOPE = 100;
  private static final String SELECT =
      """
      SELECT event_id, event_time, device_id, round(latitude, 4) AS latitude,
        round(longitude, 4) AS longitude, upper(user_id) AS user_id
      FROM records
      """;
  private static final String ROUTE =
      "if .latitude < 35.65 then \"bench.south\" else \"bench.north\" end";

  private record Kind(String stream, List<String> tables, Map<String, Object> settings) {
    Kind(String stream, Map<String, Object> settings) {
      this(stream, List.of("bench." + stream + "_events"), settings);
    }

    Map<String, Object> definition() {
      Map<String, Object> keys = new HashMap<>(settings);
      keys.put("into", tables);
      keys.put("flush-every", "1s");
      return keys;
    }
  }

  private static final Kind SINGLE = new Kind("single", Map.of());
  private static final Kind UNPACK = new Kind("unpack", Map.of("unpack", "cloudwatch-logs"));
  private static final List<Kind> BATCHED =
      List.of(
          new Kind("plain", Map.of()),
          UNPACK,
          new Kind(
              "select",
              Map.of(
                  "select",
                  SELECT,
                  "columns",
                  EVENTS.columns().stream().collect(toMap(Column::name, Column::type)))),
          new Kind("function", Map.of("function", "accept")),
          new Kind("route", List.of("bench.south", "bench.north"), Map.of("route", ROUTE)));

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    List<byte[]> records = Events.records(bench.fileOfRows(EVENTS, bench.plan().scaled(500_000)));
    List<Finding> findings = new ArrayList<>();
    // The request, with a result added to each record, is a valid reply.
    try (HttpFunction accept =
        new HttpFunction(
            event -> event.replace("\"recordId\"", "\"result\":\"Ok\",\"recordId\""))) {
      bench.firn().apply(project(accept));
      try (FirnServer server = new FirnServer(bench.firn())) {
        for (Kind kind : BATCHED) {
          findings.add(batched(bench, server, kind, records));
        }
        findings.add(
            single(bench, server, 16, records.subList(0, (int) bench.plan().scaled(20_000))));
        findings.add(
            single(bench, server, 1, records.subList(0, (int) bench.plan().scaled(3_000))));
      }
    }
    return findings;
  }

  private static Project project(HttpFunction accept) {
    List<Kind> kinds = Lists.asList(SINGLE, BATCHED.toArray(Kind[]::new));
    return Project.of(
            kinds.stream()
                .flatMap(kind -> kind.tables().stream())
                .map(name -> new TableSpec(name, EVENTS.columns(), Events.BY_DAY))
                .toList())
        .with("functions", Map.of("accept", Map.of("url", accept.url())))
        .with("streams", kinds.stream().collect(toMap(Kind::stream, Kind::definition)));
  }

  private static Finding batched(Bench bench, FirnServer server, Kind kind, List<byte[]> records)
      throws Exception {
    List<Put> puts = new ArrayList<>();
    for (List<byte[]> batch : Lists.partition(records, Firehose.BATCH_RECORDS)) {
      puts.add(Put.batch(kind.stream(), kind.equals(UNPACK) ? envelopes(batch) : batch));
    }
    long rows = records.size();
    Race race = new Race(1, bench.plan().rounds());
    Times times =
        race.run(
                round ->
                    () -> {
                      new Firehose(server).send(puts);
                      Gauge.awaitCount(() -> server.written(kind.stream()), (round + 1) * rows);
                    })
            .get(0);
    bench.verifyRows(race.laps() * rows, kind.tables());
    return Finding.withoutTarget(
        rows + " streamed events, until queryable: " + kind.stream(),
        "Firn " + times,
        rows / times.median(),
        " records/s");
  }

  private static Finding single(Bench bench, FirnServer server, int clients, List<byte[]> records)
      throws Exception {
    List<Put> puts = records.stream().map(record -> Put.one(SINGLE.stream(), record)).toList();
    long before = server.written(SINGLE.stream());
    List<Ack> acks = new ArrayList<>();
    Race race = new Race(1, bench.plan().rounds());
    Times times =
        race.run(round -> () -> acks.addAll(new Firehose(server).send(puts, clients))).get(0);
    Gauge.awaitCount(() -> server.written(SINGLE.stream()), before + acks.size());
    bench.verifyRows(before + acks.size(), SINGLE.tables());
    List<Ack> timed = acks.subList(race.warmUps() * puts.size(), acks.size());
    double millis = Quantiles.median().compute(Lists.transform(timed, Ack::millis));
    return Finding.withoutTarget(
        puts.size() + " PutRecord calls, " + clients + " at a time",
        "Firn " + times + "; median call " + Report.number(millis) + " ms",
        puts.size() / times.median(),
        " calls/s");
  }

  /** Records as the messages of a CloudWatch Logs subscription. */
  private static List<byte[]> envelopes(List<byte[]> records) throws IOException {
    List<byte[]> envelopes = new ArrayList<>();
    for (List<byte[]> messages : Lists.partition(records, EVENTS_PER_ENVELOPE)) {
      ObjectNode envelope =
          Firn.JSON
              .createObjectNode()
              .put("messageType", "DATA_MESSAGE")
              .put("owner", "000000000000")
              .put("logGroup", "devices")
              .put("logStream", "positions");
      ArrayNode events = envelope.putArray("logEvents");
      for (byte[] message : messages) {
        events
            .addObject()
            .put("id", "%056d".formatted(events.size()))
            .put("timestamp", 1_735_689_600_000L)
            .put("message", new String(message, UTF_8));
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (GZIPOutputStream gzip = new GZIPOutputStream(bytes)) {
        gzip.write(Firn.JSON.writeValueAsBytes(envelope));
      }
      envelopes.add(bytes.toByteArray());
    }
    return envelopes;
  }
}
