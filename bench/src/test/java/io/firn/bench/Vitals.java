package io.firn.bench;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * What a server holds at one moment.
 *
 * @param scratch the files and folders of temporary work, locks, logs and debts
 * @param stateBytes the state database's pages in use
 * @param stateRows its rows, without those of {@code fileRows}
 * @param fileRows the rows that keep a file from being loaded twice
 */
record Vitals(
    long threads,
    long handles,
    long residentBytes,
    long scratch,
    long stateBytes,
    long stateRows,
    long fileRows,
    long journalBytes) {

  static Vitals of(FirnServer server, Path home) throws SQLException {
    File process = new File("/proc/" + server.process().pid());
    try (Connection state = DriverManager.getConnection("jdbc:sqlite:" + home.resolve("state.db"));
        Statement sql = state.createStatement()) {
      state.setAutoCommit(false);
      long rows = 0;
      for (String table :
          Splitter.on(',')
              .split(
                  value(
                      sql, "SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'"))) {
        rows += Long.parseLong(value(sql, "SELECT count(*) FROM " + table));
      }
      long fileRows =
          Long.parseLong(
              value(
                  sql,
                  "SELECT count(*) + (SELECT count(*) FROM arrivals) FROM loads WHERE source NOT"
                      + " LIKE 'stream:%'"));
      return new Vitals(
          new File(process, "task").list().length,
          new File(process, "fd").list().length,
          server.residentBytes(),
          Stream.of("tmp", "locks", "streams", "rejects-due", "results", "../exports")
              .mapToLong(name -> entries(home.resolve(name).toFile()))
              .sum(),
          Long.parseLong(value(sql, "SELECT sum(pgsize) FROM dbstat")),
          rows - fileRows,
          fileRows,
          home.resolve("state.db-wal").toFile().length());
    }
  }

  private static String value(Statement sql, String query) throws SQLException {
    try (ResultSet row = sql.executeQuery(query)) {
      row.next();
      return row.getString(1);
    }
  }

  /** Unlike a walk, this bears with files that go meanwhile. */
  private static long entries(File folder) {
    File[] files = folder.listFiles();
    return files == null ? 0 : files.length + Arrays.stream(files).mapToLong(Vitals::entries).sum();
  }

  /** The median of each measure. */
  static Vitals usual(List<Vitals> samples) {
    return new Vitals(
        median(samples, Vitals::threads),
        median(samples, Vitals::handles),
        median(samples, Vitals::residentBytes),
        median(samples, Vitals::scratch),
        median(samples, Vitals::stateBytes),
        median(samples, Vitals::stateRows),
        median(samples, Vitals::fileRows),
        median(samples, Vitals::journalBytes));
  }

  private static long median(List<Vitals> samples, ToLongFunction<Vitals> measure) {
    return samples.stream().mapToLong(measure).sorted().toArray()[samples.size() / 2];
  }
}
