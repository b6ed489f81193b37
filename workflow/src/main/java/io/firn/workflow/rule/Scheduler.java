package io.firn.workflow.rule;

import static java.util.Objects.requireNonNullElse;

import io.firn.core.error.Words;
import io.firn.core.project.RuleDefinition;
import io.firn.core.state.Statements;
import io.firn.workflow.run.Chore;
import io.firn.workflow.run.Turn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Fires the rules whose time has come, and applies each one's policy to the times that it missed.
 */
public record Scheduler(Supplier<Map<String, Trigger>> rules) implements Chore {
  /** A time is missed once it is this far past. */
  private static final Duration LATE = Duration.ofMinutes(1);

  private static final int TIMES_PER_TURN = 1_000;

  @Override
  public void tend(Turn turn) {
    if (rules.get().values().stream().anyMatch(rule -> rule.schedule().isPresent())) {
      RuleState.all(turn.sql())
          .forEach(
              (name, state) -> {
                Trigger rule = rules.get().get(name);
                if (rule != null) {
                  fire(turn.sql(), rule, state, turn.now());
                }
              });
    }
  }

  /** Deals with the times that have passed, before a rule gets another schedule. */
  public static void catchUp(Statements sql, Trigger rule, Instant now) {
    Optional.ofNullable(RuleState.all(sql).get(rule.name()))
        .ifPresent(state -> fire(sql, rule, state, now));
  }

  private static void fire(Statements sql, Trigger rule, RuleState state, Instant now) {
    if (state.paused() || rule.schedule().isEmpty()) {
      return;
    }
    Stream<Instant> due =
        rule.schedule().get().between(state.scheduledUntil(), now, state.origin());
    RuleDefinition.OnMissed policy =
        requireNonNullElse(rule.definition().onMissed(), RuleDefinition.OnMissed.LATEST);
    List<Instant> times =
        (policy == RuleDefinition.OnMissed.ALL ? due.limit(TIMES_PER_TURN) : due).toList();
    if (times.isEmpty()) {
      return;
    }
    Instant last = times.get(times.size() - 1);
    int skipped =
        policy == RuleDefinition.OnMissed.ALL
            ? 0
            : times.size()
                - (policy == RuleDefinition.OnMissed.SKIP && !last.plus(LATE).isAfter(now) ? 0 : 1);
    times
        .subList(skipped, times.size())
        .forEach(time -> Firings.addOnce(sql, rule, rule.eventAt(time), false, now));
    RuleState.advance(
        sql,
        rule.name(),
        last,
        skipped == 0
            ? null
            : "it skipped "
                + Words.count(skipped, "missed time")
                + "; to run them: firn backfill "
                + Words.shellWord(rule.name())
                + " --from "
                + times.get(0)
                + " --to "
                + times.get(skipped - 1));
  }
}
