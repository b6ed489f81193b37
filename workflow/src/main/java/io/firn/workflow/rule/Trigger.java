package io.firn.workflow.rule;

import static java.util.Objects.requireNonNullElse;

import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.core.Ids;
import io.firn.core.event.Event;
import io.firn.core.event.TableEvents;
import io.firn.core.project.RuleDefinition;
import io.firn.core.settings.JsonText;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** A rule, with its pattern or its schedule compiled. */
public record Trigger(
    String name,
    RuleDefinition definition,
    Optional<EventPattern> pattern,
    Optional<Schedule> schedule) {
  /** Throws {@link BadText} if either is wrong. */
  public static Trigger of(String name, RuleDefinition rule) {
    return new Trigger(
        name,
        rule,
        Optional.ofNullable(rule.pattern())
            .map(JsonText::tree)
            .or(() -> Optional.ofNullable(rule.table()).map(TableEvents::patternFor))
            .map(EventPattern::new),
        Optional.ofNullable(rule.schedule())
            .map(text -> Schedule.parse(text, requireNonNullElse(rule.zone(), ZoneOffset.UTC))));
  }

  /** The event for one of the schedule's times. It has the same id however often it is made. */
  public Event eventAt(Instant time) {
    return new Event(
        Ids.of(name, time),
        "aws.events",
        "Scheduled Event",
        time,
        List.of(Arns.of("events", "rule/" + name)),
        ExactJson.object());
  }
}
