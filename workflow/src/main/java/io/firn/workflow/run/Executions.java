package io.firn.workflow.run;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.firn.core.state.Statements;
import java.util.Optional;

/**
 * Keeps the runs that were at work lately in memory, up to a size. The others wait in the database.
 */
final class Executions {
  private static final int BUDGET = 64 << 20;
  private static final int STRAND_WEIGHT = 2_000;

  private final Programs programs;
  private final Cache<String, Program<?>> compiled =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  // No run may outweigh the budget, or the largest would be read again for each of its steps.
  private final Cache<Long, Execution<?>> recent =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(BUDGET)
          .<Long, Execution<?>>weigher(
              (id, run) ->
                  (int)
                      Math.min(
                          BUDGET / 8,
                          4 * Math.min(run.history.bytes(), BUDGET)
                              + (long) STRAND_WEIGHT * run.strands.size()))
          .build();

  Executions(Programs programs) {
    this.programs = programs;
  }

  Optional<Execution<?>> remembered(long id) {
    return Optional.ofNullable(recent.getIfPresent(id));
  }

  Execution<?> read(Runs.Stored stored, Statements sql) {
    Program<?> program =
        compiled
            .asMap()
            .computeIfAbsent(
                stored.blueprint(),
                unused ->
                    programs.compile(
                        stored.run().kind(), Runs.blueprintOf(sql, stored.run().id())));
    return new Execution<>(stored, program, sql);
  }

  void remember(Execution<?> execution) {
    recent.put(execution.run().id(), execution);
  }

  void forget(long id) {
    recent.invalidate(id);
  }

  void forgetAll() {
    recent.invalidateAll();
  }
}
