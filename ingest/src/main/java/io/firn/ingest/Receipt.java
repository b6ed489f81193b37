package io.firn.ingest;

import io.firn.core.TableName;
import io.firn.core.error.Problem;
import io.firn.core.type.Field;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a request to load did.
 *
 * @param created the columns of the table, if the request made it
 * @param snapshot the last that it committed
 */
public record Receipt(
    TableName table,
    int files,
    long rows,
    long paddedRows,
    @Nullable Long snapshot,
    long millis,
    @Nullable List<Field> created,
    List<Load> loads) {
  static Receipt of(
      TableName table,
      List<Load> loads,
      @Nullable List<Field> created,
      @Nullable Long snapshot,
      Duration took) {
    List<Load> loaded = loads.stream().filter(load -> load.outcome() == Outcome.LOADED).toList();
    return new Receipt(
        table,
        loaded.size(),
        loaded.stream().mapToLong(load -> load.rows().loaded()).sum(),
        loaded.stream().mapToLong(load -> load.rows().padded()).sum(),
        snapshot,
        took.toMillis(),
        created,
        loads);
  }

  /** Why files were held or failed. */
  public List<Problem> problems() {
    return loads.stream().flatMap(load -> Stream.ofNullable(load.problem())).toList();
  }
}
