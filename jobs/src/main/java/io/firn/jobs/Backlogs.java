package io.firn.jobs;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.firn.core.Glob;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.LoadJob;
import io.firn.core.project.StorePath;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.watch.Arrivals;
import io.firn.jobs.live.Live;
import io.firn.jobs.live.Watch;
import io.firn.lake.Grounds;
import io.firn.workflow.rule.Trigger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the files that a change of definitions brings into a rule's view. They were there before
 * it, and wait for a backfill.
 */
record Backlogs(Grounds grounds, Arrivals arrivals, Live before, Live after) {
  /**
   * The files that are to predate each rule. The folders of jobs and rules are made if they are
   * missing.
   */
  Map<String, Map<Path, Stamp>> find() throws IOException {
    Map<String, Map<Path, Stamp>> predating = new HashMap<>();
    List<Watch> old = Watch.all(before, grounds);
    ListMultimap<String, Watch> byName = Multimaps.index(old, watch -> watch.rule().name());
    ListMultimap<String, Watch> byWork = Multimaps.index(old, watch -> work(before, watch.rule()));
    for (LoadJob job : after.loads.values()) {
      StorePath from = job.from();
      if (from.path().endsWith("/")) {
        Files.createDirectories(Glob.within(after.root(from.store()), from.path()).base());
      }
    }
    for (Watch watch : Watch.all(after, grounds)) {
      if (watch.rule().definition().files() != null
          && grounds.privatePlaces().test(watch.inbox().glob().base())) {
        throw new FirnException(List.of(Grounds.refusal(Place.of("rule " + watch.rule().name()))));
      }
      Files.createDirectories(watch.inbox().glob().base());
      if (byName.get(watch.rule().name()).stream().noneMatch(earlier -> isSame(earlier, watch))) {
        // A file that a rule for the same work covered has arrived under it, even if no server has
        // seen it yet.
        List<Watch> forerunners =
            Stream.concat(
                    byName.get(watch.rule().name()).stream(),
                    byWork.get(work(after, watch.rule())).stream())
                .toList();
        Set<Path> backlog =
            forerunners.stream()
                .flatMap(earlier -> earlier.backlog(arrivals, before).stream())
                .collect(toSet());
        Map<Path, Stamp> files = watch.inbox().list();
        files
            .entrySet()
            .removeIf(
                file ->
                    !backlog.contains(file.getKey())
                        && forerunners.stream()
                            .anyMatch(earlier -> earlier.covers(file.getKey(), file.getValue())));
        predating.computeIfAbsent(watch.rule().name(), unused -> new HashMap<>()).putAll(files);
      }
    }
    return predating;
  }

  /** For each new rule, the earlier ones for the same work, whose files it must not start again. */
  Map<String, List<Trigger>> heirs() {
    ListMultimap<String, Trigger> byWork =
        Multimaps.index(before.rules.values(), rule -> work(before, rule));
    return Maps.toMap(
        Sets.difference(after.rules.keySet(), before.rules.keySet()),
        name -> byWork.get(work(after, after.rule(name))));
  }

  /** The new name of each rule that goes while one comes for the same events and work. */
  Map<String, String> renames() {
    Map<String, String> renames = new HashMap<>();
    heirs()
        .forEach(
            (name, earlier) ->
                earlier.stream()
                    .filter(
                        old ->
                            !after.rules.containsKey(old.name())
                                && !renames.containsKey(old.name()))
                    .filter(old -> old.definition().goesBySameAs(after.rule(name).definition()))
                    .findFirst()
                    .ifPresent(old -> renames.put(old.name(), name)));
    return renames;
  }

  private static boolean isSame(Watch a, Watch b) {
    return a.inbox().glob().toString().equals(b.inbox().glob().toString())
        && a.inbox().isOfMarkers() == b.inbox().isOfMarkers()
        && Objects.equals(a.rule().definition().pattern(), b.rule().definition().pattern());
  }

  private static String work(Live live, Trigger rule) {
    return live.tableOf(rule).map(table -> "table " + table).orElse(rule.definition().start());
  }
}
