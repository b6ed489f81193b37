package io.firn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** JSON Lines of device positions, in order of time over 30 days, spaced as Python writes them. */
record Events() implements Workload {
  static final List<String> BY_DAY = List.of("day(event_time)");

  private static final LocalDateTime START = LocalDate.of(2025, 1, 1).atStartOfDay();
  private static final Duration SPAN = Duration.ofDays(30);

  @Override
  public String title() {
    return "Events";
  }

  @Override
  public String fileName() {
    return "events.jsonl";
  }

  @Override
  public long fullRows() {
    return 3_000_000;
  }

  @Override
  public List<Column> columns() {
    return List.of(
        new Column("event_id", "string"),
        new Column("event_time", "timestamp"),
        new Column("device_id", "string"),
        new Column("latitude", "double"),
        new Column("longitude", "double"),
        new Column("user_id", "string"));
  }

  @Override
  public void write(Path file, SplittableRandom random, long firstRow, long rows)
      throws IOException {
    List<UUID> devices = Stream.generate(() -> uuid(random)).limit(1000).toList();
    DateTimeFormatter format =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS", Locale.ROOT);
    long step = SPAN.toNanos() / rows;
    try (Writer out = Files.newBufferedWriter(file)) {
      for (long row = firstRow; row < firstRow + rows; row++) {
        out.write(
            """
            {"event_id": "%s", "event_time": "%s", "device_id": "%s", \
            "latitude": %s, "longitude": %s, "user_id": "user_%s"}
            """
                .formatted(
                    uuid(random),
                    format.format(START.plusNanos(row * step + random.nextLong(step))),
                    devices.get(random.nextInt(devices.size())),
                    random.nextDouble(35.5, 35.8),
                    random.nextDouble(139.5, 139.9),
                    random.nextInt(5000)));
      }
    }
  }

  /** A file's lines, as a producer would send them. */
  static List<byte[]> records(Path file) throws IOException {
    try (Stream<String> lines = Files.lines(file)) {
      return lines.map(line -> line.getBytes(UTF_8)).toList();
    }
  }

  private static UUID uuid(SplittableRandom random) {
    return new UUID(random.nextLong(), random.nextLong());
  }

  @Override
  public String duckDbScan(List<Path> files) {
    return "read_json(%s, format = 'newline_delimited', columns = %s)"
        .formatted(DuckDb.list(files), DuckDb.struct(columns()));
  }

  @Override
  public Dataset<Row> sparkScan(SparkSession session, Path file) {
    return session.read().schema(sparkSchema()).option("mode", "FAILFAST").json(file.toString());
  }
}
