package io.firn.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.sql.spark.SparkPrinter;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Relation;
import io.firn.sql.tree.SparkText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One go's session on the cluster. Rows move only as files, which stay in its staging folder until
 * a commit takes them or the session is closed.
 */
public final class SparkWork implements AutoCloseable {
  /** The column by which rows are sorted and split into files. */
  static final String GROUP = "firn_group";

  /** Where a row stands among those of its query. */
  static final String PLACE = "monotonically_increasing_id() AS place";

  private final SparkLink link;
  private final SparkStaging staging;
  private final Cancellation cancellation;
  private final Consumer<String> log;
  private int views;

  SparkWork(SparkLink link, SparkStaging staging, Cancellation cancellation, Consumer<String> log) {
    this.link = link;
    this.staging = staging;
    this.cancellation = cancellation;
    this.log = log;
  }

  void configure() {
    Properties settings = new Properties();
    try (InputStream in = requireNonNull(SparkWork.class.getResourceAsStream("spark.properties"))) {
      settings.load(in);
      staging.mark("");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    run(client -> client.configure(Maps.fromProperties(settings)));
  }

  /**
   * For a data flow, whose columns each use the one before several times. Spark would write them
   * out in each filter above them, which doubles at every step.
   */
  void keepFiltersInPlace() {
    run(
        client ->
            client.configure(
                Map.of(
                    "spark.sql.optimizer.excludedRules",
                    "org.apache.spark.sql.catalyst.optimizer.PushDownPredicates")));
  }

  String check() throws IOException {
    String rows = files("text", List.of(staging.mark("probe")), List.of("line"));
    write("SELECT line FROM " + rows, List.of(), List.of(), "zstd");
    return link.version();
  }

  /** Tells the user of work that Firn does in the cluster's stead, if it is much. */
  void noteOwnWork(long bytes, String work) {
    if (bytes >= SparkStaging.BULK_BYTES) {
      log.accept("Firn itself " + work.formatted(Words.count(bytes, "byte")));
    }
  }

  /** A printer whose constants an instance of DuckDB works out. */
  static SparkPrinter printer(Supplier<DuckDb> db, Function<Relation.Scan, String> tables) {
    Map<Expr, Optional<String>> known = new HashMap<>();
    return new SparkPrinter(
        constant -> {
          try {
            return known.computeIfAbsent(constant, unused -> db.get().textOf(constant));
          } catch (EngineException e) {
            throw new BadText(e.summary(), "correct the expression");
          }
        },
        tables);
  }

  /**
   * A relation of some files' columns, with the index of each row's file as "task", and "pos". That
   * is 0 for a file's first row and grows with each; in Parquet, by one.
   */
  String files(String format, List<Path> files, List<String> names) {
    List<Path> reached = io(() -> staging.reach(files));
    String view =
        view(
            format,
            reached,
            names,
            List.of(
                "_metadata.file_path AS file",
                // Each split of a text file is a task, and has no more rows than bytes.
                format.equals("text")
                    ? "_metadata.file_block_start + monotonically_increasing_id() % 8589934592 AS"
                        + " pos"
                    : "_metadata.row_index AS pos"));
    if (files.size() == 1) {
      return "(SELECT *, 0L AS task FROM " + view + ")";
    }
    // With distinct keys, Spark drops the join where nothing needs it.
    return ("(SELECT /*+ BROADCAST(listed) */ %1$s.*, coalesce(listed.task, raise_error('Spark"
            + " gives a file another name: ' || file)) AS task FROM %1$s LEFT JOIN (SELECT url,"
            + " max(task) AS task FROM VALUES %2$s AS named(url, task) GROUP BY url) listed ON"
            + " url = regexp_replace(url_decode(replace(file, '+', '%%2B')), '^[a-z0-9]+:/+',"
            + " ''))")
        .formatted(
            view,
            IntStream.range(0, files.size())
                .mapToObj(
                    i -> "(" + SparkText.string(SparkStaging.key(reached.get(i))) + ", " + i + "L)")
                .collect(joining(", ")));
  }

  /** A relation of files that Spark wrote in this session. */
  String written(List<Path> files) {
    return view("parquet", files, List.of(), List.of());
  }

  private String view(String format, List<Path> files, List<String> names, List<String> more) {
    String view = "firn" + views++;
    run(
        client ->
            client.view(view, format, Lists.transform(files, SparkStaging::url), names, more));
    return view;
  }

  /** Runs a query once, and gives a relation of its rows. */
  String keep(String sql) {
    return written(List.copyOf(write(sql, List.of(), List.of(), "snappy").values()));
  }

  /** Runs a query, and gives DuckDB's SELECT of its rows in their order. */
  String fetch(String sql) {
    return forDuckDb(List.copyOf(write(sql, List.of(), List.of(), "snappy").values()));
  }

  String forDuckDb(List<Path> files) {
    List<Path> local = io(() -> staging.fetch(files));
    noteOwnWork(
        local.stream().mapToLong(file -> file.toFile().length()).sum(),
        "read %s of Spark's rows, to write them as text, as one file, as rejects or as deletes");
    return "FROM " + DuckDb.readParquet(local.stream());
  }

  /** The rows of one of DuckDB's queries as a relation with these columns, and their "pos". */
  String send(DuckDb db, String select, List<String> names) {
    Path file = staging.newLocalPath();
    db.call(
        sql ->
            sql.update(
                "COPY (%s) TO %s (%s)"
                    .formatted(
                        select, DuckDbText.string(file.toString()), ParquetWriter.ENCODING)));
    return files("parquet", List.of(file), names);
  }

  /**
   * Writes rows with a {@link #GROUP} in the order of some columns, each group to its own files.
   */
  ListMultimap<String, Path> writeGroups(
      String rows, String order, List<SparkClient.Column> columns, String compression) {
    // This name is that of no other column.
    String folder = GROUP + Hashing.murmur3_32_fixed().hashString(columns.toString(), UTF_8);
    return write(
        "SELECT * FROM " + rows + " ORDER BY " + GROUP + ", " + order,
        Stream.concat(columns.stream(), Stream.of(new SparkClient.Column(GROUP, folder, 0)))
            .toList(),
        List.of(folder),
        compression);
  }

  /** A {@link #GROUP} for some texts, which may be too long to name a folder. */
  static String group(List<String> keys) {
    return (keys.isEmpty() ? "'all'" : "md5(to_json(array(" + String.join(", ", keys) + ")))")
        + " AS "
        + GROUP;
  }

  /** Gives the files by the value of the one column that they may be split by. */
  ListMultimap<String, Path> write(
      String sql, List<SparkClient.Column> columns, List<String> splitBy, String compression) {
    Path folder = staging.newPath();
    AtomicLong rows = new AtomicLong();
    run(
        client ->
            rows.set(client.write(sql, columns, splitBy, compression, SparkStaging.url(folder))));
    return io(() -> staging.written(folder, rows.get()));
  }

  private void run(Consumer<SparkClient> call) {
    link.run(call, cancellation);
  }

  interface FileWork<T> {
    T get() throws IOException;
  }

  static <T> T io(FileWork<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try (staging) {
      link.close();
    }
  }
}
