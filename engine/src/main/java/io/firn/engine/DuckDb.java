package io.firn.engine;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.firn.core.state.Scratch;
import io.firn.core.state.Statements;
import io.firn.core.type.Scalar;
import io.firn.sql.tree.DuckDbPrinter;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Exprs;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * One in-process instance of DuckDB, which can download nothing. Memory and file access are set for
 * a whole instance.
 */
final class DuckDb implements AutoCloseable {
  static final int CORES = Runtime.getRuntime().availableProcessors();

  private static final Pattern WILDCARD = Pattern.compile("[\\[*?]");

  /** Each connection's latest statement, which is the driver's only handle for interrupting it. */
  private static final Map<Connection, java.sql.Statement> LATEST =
      new com.google.common.collect.MapMaker().weakKeys().weakValues().makeMap();

  private final Set<Connection> duplicates = ConcurrentHashMap.newKeySet();
  private final Allowance allowance;
  private final Path spill;
  private final DuckDBConnection root;

  private DuckDb(long memoryBytes, long mostBytes, Path spill, Map<String, String> more) {
    allowance = new Allowance(memoryBytes, mostBytes, this::set);
    this.spill = spill;
    Properties settings = new Properties();
    settings.putAll(more);
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("enable_external_file_cache", "false");
    // It stores nothing that a fault could damage, and one odd file must not stop all later loads.
    settings.setProperty("disable_database_invalidation", "true");
    // All files are local. Threads that read ahead cost more to start and wait for than they save.
    settings.setProperty("async_threads", "0");
    settings.setProperty("read_ahead_depth", "0");
    settings.setProperty("memory_limit", memoryBytes + "B");
    settings.setProperty("threads", Integer.toString(allowance.threads()));
    settings.setProperty("temp_directory", spill.toString());
    try {
      root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
    } catch (SQLException e) {
      throw new EngineException(e);
    }
  }

  /** If this fails, nobody is left to close the instance or its folder, so both go here. */
  private static DuckDb start(
      long memoryBytes, long mostBytes, Scratch.Folder spill, Map<String, String> more) {
    DuckDb db = null;
    try {
      db = new DuckDb(memoryBytes, mostBytes, spill.path(), more);
      db.prepare();
      return db;
    } catch (RuntimeException | Error e) {
      try (spill;
          DuckDb unused = db) {
        throw e;
      }
    }
  }

  private void prepare() {
    try {
      Routines.register(root);
    } catch (SQLException e) {
      throw new EngineException(e);
    }
    statements(root).run("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
  }

  static DuckDb forIngestion(Scratch.Folder spill) {
    return forWriting(Memory.FOR_LOADS, spill);
  }

  /** For one compaction or unload, beside ingestion. */
  static DuckDb forSideWork(Scratch.Folder spill) {
    return forWriting(Memory.FOR_SIDE_WORK, spill);
  }

  private static DuckDb forWriting(long memoryBytes, Scratch.Folder spill) {
    return start(
        memoryBytes,
        Memory.FOR_WIDE_ROWS,
        spill,
        Map.of(
            "preserve_insertion_order",
            "false",
            // DuckDB takes a list of files for one row, and would try each key on each file.
            "asof_loop_join_threshold",
            "0"));
  }

  static DuckDb forQuery(long memoryBytes, Scratch.Folder spill) {
    return start(
        memoryBytes,
        memoryBytes,
        spill,
        Map.of(
            DuckDBDriver.JDBC_STREAM_RESULTS,
            "true",
            "order_by_non_integer_literal",
            "true",
            // It moves what can fail out of the TRY, CASE or COALESCE that guards it.
            "disabled_optimizers",
            "common_subexpressions"));
  }

  /** DuckDB ignores a limit on spilling that it is given at its start. */
  void limit(int threads, long spillBytes) {
    limitThreads(threads);
    statements(root).run("SET max_temp_directory_size = '" + spillBytes + "B'");
  }

  int threads() {
    return allowance.threads();
  }

  void limitThreads(int threads) {
    allowance.limitThreads(threads);
  }

  /** Makes the statements that run now fail. One that starts later is not touched. */
  void interrupt() {
    for (Connection connection : Sets.union(Set.of(root), duplicates)) {
      try {
        java.sql.Statement latest = LATEST.get(connection);
        if (latest != null) {
          latest.cancel();
        }
      } catch (SQLException hasEnded) {
        // There is nothing left to interrupt.
      }
    }
  }

  /** From now on the instance can read only these files, and no statement can undo that. */
  void confineTo(Collection<String> files, @Nullable Path writable) {
    // A reader asks for leave by the pattern, and then by the path.
    Stream<String> folders =
        Stream.concat(Stream.of(spill), Stream.ofNullable(writable))
            .flatMap(folder -> Stream.of(folder.toString(), pattern(folder)));
    statements(root)
        .run(
            "SET allowed_directories = "
                + list(folders)
                + "; SET allowed_paths = "
                + list(files.stream())
                + "; SET allowed_configs = ['preserve_insertion_order']; SET enable_external_access"
                + " = false; SET lock_configuration = true");
  }

  /** A constant as text. */
  Optional<String> textOf(Expr constant) {
    return textsOf(List.of(constant)).get(0);
  }

  /** The same for several in one statement, which fails if any does. */
  List<Optional<String>> textsOf(List<Expr> constants) {
    DuckDbPrinter printer = new DuckDbPrinter();
    String select =
        constants.stream()
            .map(constant -> printer.print(Exprs.cast(constant, Scalar.STRING)))
            .collect(joining(", ", "SELECT ", ""));
    return call(sql ->
            sql.list(
                select,
                row -> {
                  List<Optional<String>> texts = new ArrayList<>();
                  for (int column = 1; column <= constants.size(); column++) {
                    texts.add(Optional.ofNullable(row.getString(column)));
                  }
                  return texts;
                }))
        .get(0);
  }

  private void set(String setting) {
    call(sql -> sql.update("SET " + setting));
  }

  DuckDBConnection root() {
    return root;
  }

  /** Runs work on a connection of its own, so that threads do not wait for one another. */
  <T> T call(Function<Statements, T> work) {
    try (Connection connection = root.duplicate()) {
      duplicates.add(connection);
      try {
        return work.apply(statements(connection));
      } finally {
        duplicates.remove(connection);
      }
    } catch (SQLException e) {
      throw new EngineException(e);
    }
  }

  /** The same for a statement that writes so many columns. */
  <T> T write(int columns, Function<Statements, T> work) {
    return allowance.widenedFor(columns, () -> call(work));
  }

  static Statements statements(Connection connection) {
    return new Statements(
        connection, EngineException::new, statement -> LATEST.put(connection, statement));
  }

  /**
   * Most writers leave NaN out of a column's bounds. Unless it is told, DuckDB answers from those
   * as if there were none.
   */
  static String readParquet(Stream<Path> files, String... moreOptions) {
    return Stream.concat(
            Stream.of(fileList(files), "hive_partitioning = false", "can_have_nan = true"),
            Stream.of(moreOptions))
        .collect(joining(", ", "read_parquet(", ")"));
  }

  /** A list of files for a reader. DuckDB takes every path for a pattern. */
  static String fileList(Stream<Path> files) {
    return list(files.map(DuckDb::pattern));
  }

  private static String list(Stream<String> texts) {
    return texts.map(DuckDbText::string).collect(joining(", ", "[", "]"));
  }

  static String pattern(Path file) {
    return WILDCARD.matcher(file.toString()).replaceAll("[$0]");
  }

  @Override
  public void close() {
    try {
      root.close();
    } catch (SQLException e) {
      throw new EngineException(e);
    }
  }
}
