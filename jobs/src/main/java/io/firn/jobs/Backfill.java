package io.firn.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.event.Event;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.watch.Arrivals;
import io.firn.jobs.live.Live;
import io.firn.jobs.live.Watch;
import io.firn.lake.Grounds;
import io.firn.workflow.rule.Firings;
import io.firn.workflow.rule.RuleState;
import io.firn.workflow.rule.Trigger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Fires a rule for what came before it. A file or a time that the rule has had is left out, in the
 * same transaction.
 */
record Backfill(Orchestra orchestra, Grounds grounds, Trigger rule) {
  private static final int MAX_TIMES = 100_000;

  private record Old(Watch watch, Path file, Stamp stamp) {}

  Firings.Range feed(Flows.Period period, Instant now) {
    RuleState state = requireNonNull(orchestra.state().read(RuleState::all).get(rule.name()));
    if (state.paused()) {
      throw refusal("the rule is paused", "run 'firn resume " + rule.name() + "' first");
    }
    ZoneId zone = requireNonNullElse(rule.definition().zone(), ZoneOffset.UTC);
    Optional<Instant> from =
        Optional.ofNullable(period.from()).map(moment -> moment.resolve(now, zone, LocalTime.MIN));
    Optional<Instant> to =
        Optional.ofNullable(period.to()).map(moment -> moment.resolve(now, zone, LocalTime.MAX));
    if (from.isPresent() && from.get().isAfter(to.orElse(now))) {
      throw refusal("the period starts after it ends", "check --from and --to");
    }
    if (rule.schedule().isEmpty()) {
      return files(from.orElse(Instant.MIN), to.orElse(Instant.MAX));
    }
    return times(
        from.orElseThrow(
            () -> refusal("a schedule has no first time", "give one, such as --from 2027-01-01")),
        Comparators.min(to.orElse(now), now),
        state);
  }

  private Firings.Range files(Instant from, Instant to) {
    List<Watch> watches = Watch.of(rule, orchestra.live(), grounds);
    if (watches.isEmpty()) {
      throw refusal(
          "the rule is for neither files nor a schedule, so it has no past",
          "start its target with 'firn run'");
    }
    List<Old> files =
        watches.stream()
            .flatMap(this::backlog)
            .filter(
                old -> !old.stamp.modified().isBefore(from) && !old.stamp.modified().isAfter(to))
            .sorted(Comparator.comparing(old -> old.stamp.modified()))
            .toList();
    return orchestra
        .kernel()
        .call(
            turn ->
                Firings.during(
                    turn.sql(),
                    () ->
                        files.stream()
                            .filter(
                                old -> Arrivals.claim(turn.sql(), rule.name(), old.file, old.stamp))
                            .forEach(
                                old ->
                                    Firings.add(
                                        turn.sql(),
                                        rule,
                                        old.watch.eventFor(old.file, old.stamp),
                                        old.file.toString(),
                                        true,
                                        turn.now()))));
  }

  private Stream<Old> backlog(Watch watch) {
    Live live = orchestra.live();
    Arrivals arrivals = new Arrivals(orchestra.state(), live.storage);
    List<Path> files = watch.backlog(arrivals, live);
    Set<Path> away = arrivals.away(rule.name());
    Map<Path, Stamp> there;
    try {
      there = files.isEmpty() && away.isEmpty() ? Map.of() : watch.inbox().list();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Set<Path> back = Sets.intersection(away, there.keySet());
    orchestra
        .state()
        .write(
            sql ->
                Stream.concat(
                        back.stream(), files.stream().filter(file -> !there.containsKey(file)))
                    .forEach(
                        file -> Arrivals.noteAway(sql, rule.name(), file, !back.contains(file))));
    return (back.isEmpty() ? files : watch.backlog(arrivals, live))
        .stream()
            .filter(there::containsKey)
            .map(file -> new Old(watch, file, requireNonNull(there.get(file))));
  }

  private Firings.Range times(Instant from, Instant to, RuleState state) {
    List<Event> events =
        rule.schedule()
            .orElseThrow()
            .between(from.minusMillis(1), to, state.origin())
            .limit(MAX_TIMES + 1)
            .map(rule::eventAt)
            .toList();
    if (events.size() > MAX_TIMES) {
      throw refusal("the period has more than 100,000 times", "backfill it in parts");
    }
    return orchestra
        .kernel()
        .call(
            turn ->
                Firings.during(
                    turn.sql(),
                    () ->
                        events.forEach(
                            event -> Firings.addOnce(turn.sql(), rule, event, true, turn.now()))));
  }

  private FirnException refusal(String cause, String fix) {
    return new FirnException(Code.BAD_CALL, Place.of("rule " + rule.name()), cause, fix);
  }
}
