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
import java.util.function.Function;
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
          .withName("firn_admit")
          .withParameters(Long.class, Long.class, Long.class, String.class)
          .withReturnType(Boolean.class)
          .withVolatile()
          .withVectorizedFunction(this::admit)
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

  private static void registerHash(DuckDb db, String name, java.util.function.ToIntFunction<String> hash)
      throws SQLException {
    DuckDBFunctions.scalarFunction()
        .withName(name)
        .withParameter(String.class)
        .withReturnType(Integer.class)
        .withVectorizedFunction((input, hashes) -> input.stream().forEach(row -> {
 if (input.vector(0).isNull(row)) {
 hashes.setNull(row);
 } else {
 hashes.setInt(row, hash.applyAsInt(input.vector(0).getString(row)));
 }
 }))
        .register(db.root());
  }

  /**
   * Runs a write, giving it the number by which {@code firn_admit(write, load, line, fault)} finds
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

  /** A fault is null, a column's index, or the index, a colon and the value. */
  private void admit(DuckDBDataChunkReader input, DuckDBWritableVector admitted) {
    long rows = input.rowCount();
    if (rows == 0) {
      return;
    }
    RowObserver observer = requireNonNull(observers.get(input.vector(0).getLong(0)));
    DuckDBReadableVector loads = input.vector(1);
    DuckDBReadableVector faults = input.vector(3);
    long load = loads.getLong(0);
    long accepted = 0;
    for (long row = 0; row < rows; row++) {
      long next = loads.getLong(row);
      if (next != load) {
        observer.accepted(load, accepted);
        load = next;
        accepted = 0;
      }
      boolean good = faults.isNull(row);
      admitted.setBoolean(row, good);
      if (good) {
        accepted++;
      } else {
        List<String> fault = Splitter.on(':').limit(2).splitToList(faults.getString(row));
        checkState(
            observer.refused(
                load,
                input.vector(2).getLong(row),
                Integer.parseInt(fault.get(0)),
                Iterables.get(fault, 1, null)),
            "stopped at a bad row");
      }
    }
    observer.accepted(load, accepted);
  }
}
