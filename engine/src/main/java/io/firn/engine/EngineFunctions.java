package io.firn.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.apache.iceberg.util.BucketUtil;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/** The Java functions that ingestion's SQL calls, a vector at a time. */
final class EngineFunctions {
  private final Map<Long, RowObserver> observers = new ConcurrentHashMap<>();
  private final AtomicLong writes = new AtomicLong();

  EngineFunctions(DuckDb db) {
    try {
      DuckDBFunctions.scalarFunction()
          .withName("firn_accept")
          .withParameters(Long.class, Long.class)
          .withReturnType(Boolean.class)
          .withVolatile()
          .withVectorizedFunction(this::accept)
          .register(db.root());
      DuckDBFunctions.scalarFunction()
          .withName("firn_refuse")
          .withParameters(Long.class, Long.class, Long.class, String.class, String.class)
          .withReturnType(Boolean.class)
          .withVolatile()
          .withVectorizedFunction(this::refuse)
          .register(db.root());
      DuckDBFunctions.scalarFunction()
          .withName("firn_hash_long")
          .withParameter(Long.class)
          .withReturnType(Long.class)
          .withNullInNullOut()
          .withLongFunction(value -> BucketUtil.hash(value))
          .register(db.root());
      registerHash(db, "firn_hash_string", BucketUtil::hash);
      registerHash(db, "firn_hash_hex", hex -> BucketUtil.hash(HexFormat.of().parseHex(hex)));
      registerHash(db, "firn_hash_decimal", digits -> BucketUtil.hash(new BigDecimal(digits)));
    } catch (SQLException e) {
      throw new EngineException(e);
    }
  }

  private static void registerHash(
      DuckDb db, String name, java.util.function.ToIntFunction<String> hash) throws SQLException {
    DuckDBFunctions.scalarFunction()
        .withName(name)
        .withParameter(String.class)
        .withReturnType(Integer.class)
        .withVectorizedFunction(
            (input, hashes) ->
                input.stream()
                    .forEach(
                        row -> {
                          if (input.vector(0).isNull(row)) {
                            hashes.setNull(row);
                          } else {
                            hashes.setInt(row, hash.applyAsInt(input.vector(0).getString(row)));
                          }
                        }))
        .register(db.root());
  }

  /**
   * Runs a write, giving it the number by which {@code firn_accept} and {@code firn_refuse} find
   * its observer.
   */
  <T> T observed(RowObserver observer, LongFunction<T> write) {
    long id = writes.incrementAndGet();
    observers.put(id, observer);
    try {
      return write.apply(id);
    } finally {
      observers.remove(id);
    }
  }

  /**
   * Counts good rows. It leaves its result null, as setting it would cost more than all the rest.
   */
  private void accept(DuckDBDataChunkReader input, DuckDBWritableVector unused) {
    DuckDBReadableVector loads = input.vector(1);
    // A load's rows lie together, so most vectors are of one load and need no look at each row.
    for (long start = 0, rows = input.rowCount(); start < rows; ) {
      long load = loads.getLong(start);
      long end = loads.getLong(rows - 1) == load ? rows : start + 1;
      while (end < rows && loads.getLong(end) == load) {
        end++;
      }
      observerOf(input).accepted(load, end - start);
      start = end;
    }
  }

  /** Gives false. A fault is its index, or the index, a colon and the value. */
  private void refuse(DuckDBDataChunkReader input, DuckDBWritableVector admitted) {
    for (long row = 0; row < input.rowCount(); row++) {
      List<String> fault = Splitter.on(':').limit(2).splitToList(input.vector(3).getString(row));
      boolean goesOn =
          observerOf(input)
              .refused(
                  new RowObserver.Refused(
                      input.vector(1).getLong(row),
                      input.vector(2).getLong(row),
                      Integer.parseInt(fault.get(0)),
                      Iterables.get(fault, 1, null),
                      input.vector(4).isNull(row) ? "" : input.vector(4).getString(row)));
      checkState(goesOn, "stopped at a bad row");
      admitted.setBoolean(row, false);
    }
  }

  private RowObserver observerOf(DuckDBDataChunkReader input) {
    return requireNonNull(observers.get(input.vector(0).getLong(0)));
  }
}
