package io.firn.workflow.run;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.firn.core.state.Statements;
import java.time.Duration;
import java.util.Optional;

/**
 * Keeps the runs that were at work lately in memory, up to a size. The others wait in the database.
 */
final class Executions {
  private static final int BUDGET = 64 << 20;
  private static final int STRAND_WEIGHT = 2_000;
  private static final int WIDE_FROM_STRANDS = 100;

  private final Programs programs;
  private final Cache<String, Program<?>> compiled =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  private final Cache<Long, Execution<?>> narrow =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(BUDGET)
          .<Long, Execution<?>>weigher(
              (id, run) ->
                  (int)
                      Math.min(
                          BUDGET / 8,
                          4 * run.history.bytes() + (long) STRAND_WEIGHT * run.strands.size()))
          .build();

  /**
   * These stay for as long as they are at work, since reading all their strands for each step would
   * take quadratic time.
   */
  private final Cache<Long, Execution<?>> wide =
      CacheBuilder.newBuilder().expireAfterAccess(Duration.ofSeconds(30)).build();

  Executions(Programs programs) {
    this.programs = programs;
  }

  Optional<Execution<?>> remembered(long id) {
    return Optional.<Execution<?>>ofNullable(narrow.getIfPresent(id))
        .or(() -> Optional.ofNullable(wide.getIfPresent(id)));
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
    forget(execution.run().id());
    (execution.strands.size() < WIDE_FROM_STRANDS ? narrow : wide)
        .put(execution.run().id(), execution);
  }

  void forget(long id) {
    narrow.invalidate(id);
    wide.invalidate(id);
  }

  void forgetAll() {
    narrow.invalidateAll();
    wide.invalidateAll();
  }
}
