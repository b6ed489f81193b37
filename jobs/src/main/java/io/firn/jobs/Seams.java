package io.firn.jobs;

import io.firn.core.Checkpoint;
import io.firn.ingest.Loader;
import io.firn.ingest.stream.LogDisk;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.TableOperations;

/**
 * What tests vary.
 *
 * @param points hears each point of a commit or a run
 * @param catalog stands between Firn and each table's catalog entry
 * @param directFromBytes the size from which text files go straight to the engine
 * @param variables the environment, for settings and secrets
 * @param logs the disk under streams' logs
 */
public record Seams(
    InstantSource clock,
    Consumer<Checkpoint> points,
    UnaryOperator<TableOperations> catalog,
    long directFromBytes,
    Map<String, String> variables,
    LogDisk logs) {
  public Seams(
      InstantSource clock,
      Consumer<Checkpoint> points,
      UnaryOperator<TableOperations> catalog,
      long directFromBytes,
      Map<String, String> variables) {
    this(clock, points, catalog, directFromBytes, variables, LogDisk.REAL);
  }

  public static Seams real() {
    return new Seams(
        InstantSource.system(),
        point -> {},
        UnaryOperator.identity(),
        Loader.DIRECT_FROM_BYTES,
        System.getenv());
  }

  public Seams with(Map<String, String> otherVariables) {
    return new Seams(clock, points, catalog, directFromBytes, otherVariables, logs);
  }

  @Override
  public String toString() {
    return "seams";
  }
}
