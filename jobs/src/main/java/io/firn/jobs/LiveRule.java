package io.firn.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.firn.core.error.Words;
import io.firn.core.project.Definitions;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.Kind;
import io.firn.core.project.LoadJob;
import io.firn.core.project.RuleDefinition;
import io.firn.core.project.StoreDefinition;
import io.firn.core.state.Home;
import io.firn.ingest.watch.Arrivals;
import io.firn.ingest.watch.Inbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** An applied rule, with the job and the store that it names. */
record LiveRule(String name, Inbox inbox, LoadJob job) {
  static List<LiveRule> of(List<Definitions.Entry> entries, Home home) {
    Map<Kind, Map<String, Definitions.Entry>> index = new EnumMap<>(Kind.class);
    entries.forEach(
        entry ->
            index
                .computeIfAbsent(entry.kind(), unused -> new HashMap<>())
                .put(entry.name(), entry));
    BiFunction<Kind, String, Definitions.Entry> find =
        (kind, name) -> requireNonNull(requireNonNull(index.get(kind)).get(name));
    return entries.stream()
        .filter(entry -> entry.kind() == Kind.RULE)
        .map(
            entry -> {
              RuleDefinition rule = entry.as(RuleDefinition.class);
              StoreDefinition store =
                  find.apply(Kind.STORE, rule.files().store()).as(StoreDefinition.class);
              return new LiveRule(
                  entry.name(),
                  Inbox.of(store, rule, home),
                  find.apply(Kind.JOB, rule.start()).as(JobDefinition.class).load());
            })
        .toList();
  }

  /** The files that predate this rule and are still not loaded. */
  Optional<Status.Backlog> backlog(Arrivals arrivals) {
    List<String> files =
        arrivals.predating(name, job.into()).stream()
            .filter(Files::exists)
            .map(Path::toString)
            .toList();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    // A pattern would take the markers for data too.
    List<String> what =
        files.size() <= 3 || inbox.rule().doneMarker() != null
            ? files
            : List.of(inbox.glob().toString());
    String command =
        Stream.of(
                List.of("firn", "load"),
                what,
                List.of("--into", job.into().toString()),
                job.options().flags())
            .flatMap(List::stream)
            .map(Words::shellWord)
            .collect(joining(" "));
    return Optional.of(new Status.Backlog(name, files.size(), files.get(0), command));
  }
}
