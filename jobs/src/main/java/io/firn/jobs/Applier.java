package io.firn.jobs;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import io.firn.core.Glob;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.FirnException;
import io.firn.core.project.Definitions;
import io.firn.core.project.Kind;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Home;
import io.firn.core.state.Lock;
import io.firn.core.state.StateDatabase;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.watch.Arrivals;
import io.firn.lake.Evolution;
import io.firn.lake.Lake;
import io.firn.lake.Layout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out a project's plan. If it is cut short, running it again finishes it. */
record Applier(Home home, StateDatabase state, Lake lake, Lanes lanes) {
  Plan apply(Project project, List<String> allowedLosses, Progress progress) {
    try (Lock unused =
        Lock.take(home.lock("apply"), () -> progress.report("waiting for another apply"))) {
      List<Definitions.Entry> live = new Definitions(state).all();
      Plan plan = new Planner(lake).plan(project, live);
      plan.refuseLossesBut(allowedLosses);
      for (Plan.Change change : plan.changes()) {
        if (change.kind() == Kind.TABLE) {
          TableName name = TableName.parse(change.name());
          changeTable(name, project.tables().get(name), allowedLosses, progress);
        }
      }
      store(project, plan, live);
      return plan;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void changeTable(
      TableName name,
      @Nullable TableDefinition wanted,
      List<String> allowedLosses,
      Progress progress) {
    lanes.enter(
        name,
        progress,
        lane -> {
          if (wanted == null) {
            lane.drop();
          } else if (lane.table().isEmpty()) {
            lane.create(Layout.of(wanted), false);
          } else {
            // Judged anew, since a load may have made or filled the table after the plan.
            Evolution evolution = new Evolution(lane.table().get(), wanted);
            if (!evolution.problems().isEmpty()) {
              throw new FirnException(evolution.problems());
            }
            new Plan(
                    "",
                    List.of(
                        new Plan.Change(
                            Plan.Action.UPDATE, Kind.TABLE, name.toString(), evolution.details())))
                .refuseLossesBut(allowedLosses);
            evolution.commit();
          }
          return name;
        });
  }

  private void store(Project project, Plan plan, List<Definitions.Entry> live) throws IOException {
    List<Definitions.Entry> wanted = Planner.entries(project);
    List<LiveRule> oldRules = LiveRule.of(live, home);
    Map<String, Map<Path, Stamp>> predating = new HashMap<>();
    List<LiveRule> rules = LiveRule.of(wanted, home);
    for (LiveRule rule : rules) {
      Files.createDirectories(rule.inbox().glob().base());
      // A file that a rule for this table matched before has arrived under it, even if no server
      // has seen it yet.
      List<Glob> before =
          oldRules.stream()
              .filter(
                  old ->
                      old.name().equals(rule.name()) || old.job().into().equals(rule.job().into()))
              .map(old -> old.inbox().glob())
              .toList();
      if (oldRules.stream()
          .noneMatch(
              old ->
                  old.name().equals(rule.name())
                      && old.inbox().glob().toString().equals(rule.inbox().glob().toString()))) {
        Set<Path> backlog =
            oldRules.stream()
                .flatMap(
                    old -> new Arrivals(state).predating(old.name(), rule.job().into()).stream())
                .collect(toSet());
        predating.put(
            rule.name(),
            Maps.filterKeys(
                rule.inbox().list(),
                file ->
                    backlog.contains(file)
                        || before.stream().noneMatch(glob -> glob.matches(file))));
      }
    }
    state.write(
        sql -> {
          wanted.forEach(entry -> Definitions.put(sql, entry));
          for (Plan.Change change : plan.changes()) {
            if (change.action() == Plan.Action.DELETE) {
              Definitions.remove(sql, change.kind(), change.name());
              if (change.kind() == Kind.RULE) {
                Arrivals.forget(sql, change.name());
              }
            }
          }
          predating.forEach((rule, files) -> Arrivals.remember(sql, rule, files, true));
          if (!plan.changes().isEmpty()) {
            Stream.concat(
                    project.tables().keySet().stream(),
                    rules.stream().map(rule -> rule.job().into()))
                .distinct()
                .forEach(table -> Arrivals.retry(sql, table));
          }
        });
  }
}
