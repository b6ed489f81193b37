package io.firn.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.commons.io.FileUtils;

/** What a case works with: a folder and a Firn home of its own, and the peers. */
record Bench(Plan plan, Firn firn, Spark spark, DuckDb duckDb) implements AutoCloseable {
  static final int SMALL_FILE_ROWS = 500;

  static Bench open(Plan plan) throws IOException, SQLException {
    Firn firn = new Firn(Files.createTempDirectory(plan.work(), "case"));
    return new Bench(plan, firn, Spark.open(firn), DuckDb.open());
  }

  Path folder(String name) throws IOException {
    return Files.createDirectories(firn.folder().resolve(name));
  }

  interface Maker {
    void write(Path file) throws IOException, SQLException;
  }

  /** A workload's file at this run's scale, times a factor. */
  Path largeFile(Workload workload, int factor) throws IOException, SQLException {
    return fileOfRows(workload, plan.scaled(workload.fullRows()) * factor);
  }

  Path fileOfRows(Workload workload, long rows) throws IOException, SQLException {
    return kept(
        "%d-%d-%s".formatted(plan.seed(), rows, workload.fileName()),
        file -> workload.write(file, new SplittableRandom(plan.seed()), 0, rows));
  }

  /** An input that is made once and kept between runs, so its name must tell its content. */
  Path kept(String name, Maker maker) throws IOException, SQLException {
    Path file = plan.work().resolve(name);
    if (!Files.exists(file)) {
      Path partial = firn.folder().resolve(name);
      maker.write(partial);
      Files.move(partial, file);
    }
    return file;
  }

  /** Files of 500 orders, all different, since Firn holds a file whose content it has seen. */
  List<Path> smallFiles(int count) throws IOException {
    SplittableRandom random = new SplittableRandom(plan.seed());
    Orders orders = new Orders();
    Path folder = folder("small");
    List<Path> files = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      Path file = folder.resolve(i + "-" + orders.fileName());
      orders.write(file, random, i * SMALL_FILE_ROWS, SMALL_FILE_ROWS);
      files.add(file);
    }
    return files;
  }

  /** Fails unless each table, named with its catalog, holds just the rows of the input files. */
  void verify(Workload workload, List<Path> inputs, String... tables)
      throws IOException, SQLException {
    verify(workload, workload.duckDbScan(inputs), tables);
  }

  /** Fails unless each table holds just the rows that DuckDB gets from a scan. */
  void verify(Workload workload, String scan, String... tables) throws IOException, SQLException {
    Checksums expected = duckDb.checksums(workload, scan);
    for (String table : tables) {
      List<Path> files =
          Lists.transform(spark.files(table), task -> Path.of(task.file().location()));
      expected.requireSame(table, duckDb.checksums(workload, DuckDb.parquetScan(files)));
    }
  }

  /** Fails unless some of Firn's tables have so many rows between them. */
  void verifyRows(long expected, List<String> tables) {
    long rows = tables.stream().mapToLong(name -> Spark.rows(spark.table("firn." + name))).sum();
    checkState(rows == expected, "%s have %s rows, not %s", tables, rows, expected);
  }

  @Override
  public void close() throws IOException, SQLException {
    duckDb.close();
    FileUtils.deleteDirectory(firn.folder().toFile());
  }
}
