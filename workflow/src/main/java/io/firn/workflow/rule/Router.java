package io.firn.workflow.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.firn.core.Json;
import io.firn.core.event.Events;
import io.firn.core.state.Statements;
import io.firn.workflow.run.Chore;
import io.firn.workflow.run.Turn;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Shows each new event in the log to the rules' patterns. */
public record Router(Supplier<Map<String, Trigger>> rules) implements Chore {
  private static final int EVENTS_PER_TURN = 2_000;

  /** The last event that rules have seen. */
  public static long position(Statements sql) {
    return sql.first("SELECT last_event FROM routing", row -> row.getLong(1)).orElseThrow();
  }

  @Override
  public void tend(Turn turn) {
    Statements sql = turn.sql();
    List<Trigger> listening =
        rules.get().values().stream().filter(rule -> rule.pattern().isPresent()).toList();

    List<Events.Stored> events = Events.after(sql, position(sql), EVENTS_PER_TURN);
    if (events.isEmpty()) {
      return;
    }
    Map<String, RuleState> states = RuleState.all(sql);
    for (Events.Stored event :
        Iterables.filter(events, each -> !each.addressed() && !listening.isEmpty())) {
      JsonNode body = Json.read(event.body(), JsonNode.class);
      for (Trigger rule : listening) {
        RuleState state = states.get(rule.name());
        if (state != null
            && event.number() > state.afterEvent()
            && rule.pattern().orElseThrow().matches(body)) {
          Firings.add(sql, rule, event, turn.now());
        }
      }
    }
    sql.run("UPDATE routing SET last_event = ?", events.get(events.size() - 1).number());
  }
}
