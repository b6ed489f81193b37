package io.firn.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Function;
import org.sqlite.JDBC;

/** The SQLite database of definitions and the ledger. Several processes may have it open. */
public final class StateDatabase implements AutoCloseable {
  /** Migration N is the resource {@code migration-N.sql}. A released one never changes. */
  private static final int VERSION = 1;

  private final Home home;
  private final Connection connection;
  private final Statements statements;

  private StateDatabase(Home home) {
    this.home = home;
    try {
      Properties settings = new Properties();
      settings.putAll(connectionSettings());
      this.connection = JDBC.createConnection(url(home), settings);
    } catch (SQLException e) {
      throw failed(home, e);
    }
    this.statements = new Statements(connection, e -> failed(home, e));
  }

  public static StateDatabase open(Home home) {
    try (Lock unused = Lock.take(home.lock("migration"), () -> {})) {
      StateDatabase database = new StateDatabase(home);
      try {
        database.migrate();
        database.requireUnmoved();
      } catch (RuntimeException e) {
        database.close();
        throw e;
      }
      return database;
    }
  }

  public static String url(Home home) {
    return "jdbc:sqlite:" + home.stateDatabase().toUri().toASCIIString();
  }

  /** Every commit is synced, and a writer waits for another. */
  public static Map<String, String> connectionSettings() {
    return Map.of(
        "synchronous", "FULL", "busy_timeout", "60000", "jdbc.get_generated_keys", "false");
  }

  public synchronized <T> T read(Function<Statements, T> work) {
    return work.apply(statements);
  }

  /** Runs work in one durable transaction. */
  public synchronized <T> T transact(Function<Statements, T> work) {
    statements.run("BEGIN IMMEDIATE");
    try {
      T result = work.apply(statements);
      statements.run("COMMIT");
      return result;
    } catch (RuntimeException | Error e) {
      try {
        statements.run("ROLLBACK");
      } catch (RuntimeException alreadyRolledBack) {
        e.addSuppressed(alreadyRolledBack);
      }
      throw e;
    }
  }

  public void write(Consumer<Statements> work) {
    transact(
        sql -> {
          work.accept(sql);
          return sql;
        });
  }

  private void migrate() {
    int found = statements.first("PRAGMA user_version", row -> row.getInt(1)).orElseThrow();
    if (found > VERSION) {
      throw new FirnException(
          Code.UNSUPPORTED,
          Place.of(home.root()),
          "a newer Firn wrote this home (format "
              + found
              + "; this one reads up to "
              + VERSION
              + ")",
          "upgrade Firn");
    }
    statements.run("PRAGMA journal_mode = WAL");
    for (int version = found + 1; version <= VERSION; version++) {
      String script = migration(version) + "PRAGMA user_version = " + version;
      write(sql -> Splitter.on(";\n").split(script).forEach(sql::run));
    }
  }

  /** A copy would write into the tables of its original. */
  private void requireUnmoved() {
    Path made =
        Path.of(
            statements
                .first("SELECT path FROM home", row -> row.getString(1))
                .orElseGet(
                    () -> {
                      statements.run("INSERT INTO home (path) VALUES (?)", home.root().toString());
                      return home.root().toString();
                    }));
    try {
      if (!Files.exists(made) || !Files.isSameFile(made, home.root())) {
        throw new FirnException(
            Code.BAD_CALL,
            Place.of(home.root()),
            "this home was copied or moved from "
                + made
                + ", and its tables still name their files there",
            "move it back, or make " + made + " a link to it; delete a copy to start afresh");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String migration(int version) {
    try {
      return Resources.toString(
          Resources.getResource(StateDatabase.class, "migration-" + version + ".sql"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static FirnException failed(Home home, SQLException cause) {
    return new FirnException(
            Code.IO_FAILED,
            Place.of(home.stateDatabase()),
            "the state database failed: " + cause.getMessage(),
            "check the file's permissions and the free space, then try again")
        .because(cause);
  }

  @Override
  public synchronized void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failed(home, e);
    }
  }
}
