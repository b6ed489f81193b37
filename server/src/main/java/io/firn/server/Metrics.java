package io.firn.server;

import io.firn.ingest.stream.StreamStatus;
import java.util.List;
import java.util.function.ToLongFunction;

/** Streams' counts in Prometheus's text format. */
final class Metrics {
  static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private record Metric(String name, String help, ToLongFunction<StreamStatus> value) {}

  private static final List<Metric> ALL =
      List.of(
          new Metric("accepted_total", "Records that were acknowledged.", StreamStatus::accepted),
          new Metric("added_total", "Rows beyond one for each record.", StreamStatus::added),
          new Metric("written_total", "Rows in tables.", StreamStatus::written),
          new Metric("rejected_total", "Records in tables of rejects.", StreamStatus::rejected),
          new Metric("dropped_total", "Records that a transform left out.", StreamStatus::dropped),
          new Metric("lag_records", "Records that wait.", StreamStatus::lag),
          new Metric("log_bytes", "The size of the log.", StreamStatus::logBytes),
          new Metric("paused", "1 if delivery is paused.", stream -> stream.paused() ? 1 : 0),
          new Metric(
              "stalled",
              "1 if the last flush failed.",
              stream -> stream.trouble() == null ? 0 : 1));

  private Metrics() {}

  /** A stream's name has no character that a label would have to escape. */
  static String of(List<StreamStatus> streams) {
    StringBuilder text = new StringBuilder();
    for (Metric metric : ALL) {
      String name = "firn_stream_" + metric.name;
      text.append(
          "# HELP "
              + name
              + " "
              + metric.help
              + "\n# TYPE "
              + name
              + (name.endsWith("_total") ? " counter\n" : " gauge\n"));
      streams.forEach(
          stream ->
              text.append(
                  name
                      + "{stream=\""
                      + stream.name()
                      + "\"} "
                      + metric.value.applyAsLong(stream)
                      + "\n"));
    }
    return text.toString();
  }
}
