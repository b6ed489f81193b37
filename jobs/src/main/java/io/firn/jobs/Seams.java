package io.firn.jobs;

import io.firn.ingest.Loader;
import io.firn.ingest.ledger.Step;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.TableOperations;

/**
 * What tests vary.
 *
 * @param steps hears each point of a commit
 * @param catalog stands between Firn and each table's catalog entry
 * @param directFromBytes the size from which text files go straight to the engine
 */
public record Seams(
    InstantSource clock,
    Consumer<Step> steps,
    UnaryOperator<TableOperations> catalog,
    long directFromBytes) {
  public static Seams real() {
    return new Seams(
        InstantSource.system(), step -> {}, UnaryOperator.identity(), Loader.DIRECT_FROM_BYTES);
  }
}
