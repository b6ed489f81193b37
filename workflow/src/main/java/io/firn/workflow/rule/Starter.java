package io.firn.workflow.rule;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.firn.core.ExactJson;
import io.firn.core.event.Alert;
import io.firn.core.event.Alerts;
import io.firn.core.project.RuleDefinition;
import io.firn.core.state.Statements;
import io.firn.workflow.run.Chore;
import io.firn.workflow.run.Payload;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.Turn;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts the targets of rules that are not paused, for each event or for each batch that is full or
 * due.
 */
public record Starter(Supplier<Map<String, Trigger>> rules, Targets targets) implements Chore {
  private static final int STARTS_PER_TURN = 1_000;

  /** What rules start. */
  public interface Targets {
    /** Gives the run's id, unless the target is a topic. */
    Optional<Long> start(Turn turn, String target, Payload input, Run.Origin origin);
  }

  private record Pending(long id, @Nullable String file, int depth, int length) {}

  @Override
  public void tend(Turn turn) {
    List<String> waiting =
        turn.sql().distinct("SELECT min(rule) FROM firings WHERE pending IS NOT NULL AND rule > ?");
    if (!waiting.isEmpty()) {
      Map<String, RuleState> states = RuleState.all(turn.sql());
      for (String name : waiting) {
        Trigger rule = rules.get().get(name);
        RuleState state = states.get(name);
        boolean more = rule != null && state != null && !state.paused();
        for (int starts = 0; more && starts < STARTS_PER_TURN; starts++) {
          more = startNext(requireNonNull(rule), turn);
        }
      }
    }
  }

  private boolean startNext(Trigger rule, Turn turn) {
    Statements sql = turn.sql();
    RuleDefinition.Batching batching = rule.definition().batch();
    int size = batching == null ? 1 : batching.size();
    String next = " FROM firings WHERE rule = ? AND pending IS NOT NULL ORDER BY id LIMIT ?";
    if (batching != null
        && !sql.first(
                "SELECT count(*) = ? OR min(due_at) <= ? FROM (SELECT due_at"
                    + next
                    + ") AS waiting",
                row -> row.getBoolean(1),
                size,
                turn.now().toEpochMilli(),
                rule.name(),
                size)
            .orElseThrow()) {
      return false;
    }
    List<Pending> batch = new ArrayList<>();
    long length = 1;
    for (Pending event :
        sql.list(
            "SELECT id, file, depth, octet_length(pending)" + next,
            row -> new Pending(row.getLong(1), row.getString(2), row.getInt(3), row.getInt(4)),
            rule.name(),
            size)) {
      length += event.length + 1;
      if (length > Payload.MAX_LENGTH && !batch.isEmpty()) {
        break;
      }
      batch.add(event);
    }
    if (!batch.isEmpty()) {
      start(rule, batch, turn);
    }
    return !batch.isEmpty();
  }

  private void start(Trigger rule, List<Pending> batch, Turn turn) {
    int depth = batch.stream().mapToInt(Pending::depth).min().orElseThrow();
    Long run = null;
    String note = null;
    if (depth > Run.MAX_DEPTH) {
      note =
          "it came after "
              + Run.MAX_DEPTH
              + " quick runs in a row, each started by the one before, which looks like a loop";
      Alerts.raise(
          turn.sql(),
          Alert.About.of(Alert.Sort.RULE_TROUBLED, rule.name()),
          "The rule "
              + rule.name()
              + " passed over an event: "
              + note
              + ". Narrow its pattern, and apply the project.",
          turn.now());
    } else {
      run =
          targets
              .start(
                  turn,
                  rule.definition().start(),
                  input(rule.definition(), batch, turn.sql()),
                  new Run.Origin(
                      rule.name(),
                      batch.size() == 1 ? batch.get(0).file : null,
                      null,
                      null,
                      null,
                      scheduledTime(rule, batch.get(batch.size() - 1), turn.sql()),
                      depth))
              .orElse(null);
    }
    turn.sql()
        .run(
            "UPDATE firings SET pending = NULL, run = ?, note = ? WHERE rule = ? AND pending IS NOT"
                + " NULL AND id <= ?",
            run,
            note,
            rule.name(),
            batch.get(batch.size() - 1).id);
  }

  private static Payload input(RuleDefinition rule, List<Pending> batch, Statements sql) {
    if (rule.input() != null) {
      return Payload.stored(rule.input().text());
    }
    String events = batch.stream().map(event -> body(event, sql)).collect(joining(","));
    return Payload.stored(rule.batch() == null ? events : "[" + events + "]");
  }

  private static @Nullable String scheduledTime(Trigger rule, Pending event, Statements sql) {
    return rule.schedule().isEmpty()
        ? null
        : Instant.parse(ExactJson.parse(body(event, sql)).path("time").asText())
            .atZone(requireNonNullElse(rule.definition().zone(), ZoneOffset.UTC))
            .format(DateTimeFormatter.ISO_OFFSET_DATE_TIME);
  }

  private static String body(Pending event, Statements sql) {
    return sql.first("SELECT pending FROM firings WHERE id = ?", row -> row.getString(1), event.id)
        .orElseThrow();
  }
}
