package io.firn.jobs;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import io.firn.core.TableName;
import io.firn.core.access.Rights;
import io.firn.core.event.Alert;
import io.firn.core.event.Alerts;
import io.firn.core.project.Definitions;
import io.firn.core.project.Handle;
import io.firn.core.project.Kind;
import io.firn.core.project.Ownership;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.core.project.StoreDefinition;
import io.firn.core.project.StreamDefinition;
import io.firn.core.state.Disk;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.ledger.MovedFiles;
import io.firn.ingest.stream.StreamBook;
import io.firn.ingest.watch.Arrivals;
import io.firn.jobs.access.KeyBook;
import io.firn.jobs.live.Live;
import io.firn.jobs.unload.Cursors;
import io.firn.lake.Lake;
import io.firn.workflow.rule.RuleState;
import io.firn.workflow.rule.Scheduler;
import io.firn.workflow.rule.Trigger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a plan changes in the state database. */
record DefinitionWrites(Intent intent, Proposal proposal, Live before, Instant now) {
  /** Looks at the stores' files, and gives the writes, which are for one transaction. */
  Consumer<Statements> prepare(Lake lake, StateDatabase state, Rights rights) {
    Set<Handle> gone = proposal.gone();
    Live after =
        proposal.plan().changes().isEmpty()
            ? before
            : new Live(
                Stream.concat(
                        before.entries().stream().filter(entry -> !gone.contains(entry.handle())),
                        proposal.stored().stream())
                    .toList(),
                before.storage);
    Backlogs backlogs =
        new Backlogs(lake.grounds(), new Arrivals(state, before.storage), before, after);
    Map<String, Map<Path, Stamp>> predating;
    try {
      predating = backlogs.find();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Consumer<Statements> feeds = handOverFeeds(lake, after);
    MovedFiles moved = movedFiles(state, after);
    return sql -> {
      moved.store(sql);
      moved.paths().forEach((from, to) -> StreamBook.followFile(sql, from, to));
      feeds.accept(sql);
      gone.forEach(handle -> Definitions.remove(sql, handle.kind(), handle.name()));
      proposal
          .stored()
          .forEach(entry -> Definitions.put(sql, entry.madeAt(now.toEpochMilli()).by(rights)));
      noteOwners(sql);
      backlogs.renames().forEach((from, to) -> RuleState.rename(sql, from, to));
      gone.stream()
          .filter(handle -> handle.kind() == Kind.RULE)
          .forEach(rule -> Arrivals.forgetUnstarted(sql, rule.name()));
      backlogs
          .heirs()
          .forEach(
              (rule, earlier) -> earlier.forEach(from -> Arrivals.inherit(sql, rule, from.name())));
      Set<String> renamed = Set.copyOf(backlogs.renames().values());
      proposal.plan().changes().stream()
          .filter(change -> change.kind() != Kind.RULE || !renamed.contains(change.name()))
          .forEach(change -> follow(sql, change, after));
      predating.forEach(
          (rule, files) ->
              files.forEach(
                  (file, stamp) ->
                      Arrivals.remember(sql, rule, file, stamp, Arrivals.Standing.PREDATES)));
      if (!proposal.plan().changes().isEmpty()) {
        Project project = intent.wanted();
        Stream.concat(
                project.tables().keySet().stream(),
                project.jobs().values().stream().flatMap(job -> job.work().tables().stream()))
            .distinct()
            .forEach(table -> Arrivals.retry(sql, table));
      }
    };
  }

  private MovedFiles movedFiles(StateDatabase state, Live after) {
    MovedFiles moved = new MovedFiles();
    before.stores.forEach(
        (name, old) -> {
          StoreDefinition now = after.stores.get(name);
          // A folder that is still there has only been emptied.
          if (now != null
              && !now.equals(old)
              && !old.inObjectStore()
              && !now.inObjectStore()
              && Files.notExists(before.root(name))) {
            moved.find(state, Disk.real(before.root(name)), Disk.real(after.root(name)));
          }
        });
    return moved;
  }

  /**
   * A stream that takes the place of another, into the same tables, goes on from what that was fed.
   * It does so if it is new, or if a rule turns to it.
   */
  private Consumer<Statements> handOverFeeds(Lake lake, Live after) {
    Map<TableName, TableName> oldNames = HashBiMap.create(proposal.moves()).inverse();
    Multimap<String, String> forerunners = HashMultimap.create();
    for (String rule : Sets.intersection(before.rules.keySet(), after.rules.keySet())) {
      String from = before.rule(rule).definition().start();
      String to = after.rule(rule).definition().start();
      StreamDefinition old = before.streams.get(from);
      StreamDefinition next = after.streams.get(to);
      if (old != null
          && next != null
          && !from.equals(to)
          && Set.copyOf(old.into()).equals(Set.copyOf(next.into()))) {
        forerunners.put(to, from);
      }
    }
    Map<String, Set<String>> tables =
        Maps.toMap(
            Sets.union(
                Sets.difference(after.streams.keySet(), before.streams.keySet()),
                forerunners.keySet()),
            name ->
                lake.idsOf(
                    Lists.transform(
                        requireNonNull(after.streams.get(name)).into(),
                        table -> oldNames.getOrDefault(table, table))));
    return sql -> {
      tables.forEach((stream, ids) -> StreamBook.inherit(sql, stream, ids));
      forerunners.forEach((to, from) -> StreamBook.copyLastingKeys(sql, from, to));
    };
  }

  /** What the API takes is drift to its owner, until any owner but the API has had its say. */
  private void noteOwners(Statements sql) {
    if (intent.owner().equals(Ownership.API)) {
      proposal.taken().forEach((handle, owner) -> Ownership.noteTaken(sql, handle, owner));
      return;
    }
    Stream.concat(
            proposal.plan().changes().stream().map(Plan.Change::handle),
            intent.isWhole() ? Ownership.takenFrom(sql, intent.owner()).stream() : Stream.empty())
        .forEach(handle -> Ownership.forgetTaken(sql, handle));
  }

  /** Begins, ends or resets what else is kept of a definition. */
  private void follow(Statements sql, Plan.Change change, Live after) {
    String name = change.name();
    boolean goes = change.action() == Plan.Action.DELETE;
    if (goes && change.kind() == Kind.PRINCIPAL) {
      KeyBook.revokeAll(sql, name, now);
    } else if (goes && change.kind() == Kind.JOB) {
      Cursors.forget(sql, name);
    } else if (change.kind() == Kind.STREAM && change.action() == Plan.Action.CREATE) {
      StreamBook.begin(sql, name);
    } else if (change.kind() == Kind.RULE) {
      changeRule(sql, name, before.rules.get(name), after.rules.get(name), now);
    }
    // A key that is still new raises its alert again.
    String reason = "The " + change.handle().place() + " has been changed.";
    for (TableName table : tablesOf(change, before)) {
      Alerts.about(sql, Alert.Sort.NEW_KEY, table + " ")
          .forEach(about -> Alerts.clear(sql, about, reason, now));
    }
  }

  private static List<TableName> tablesOf(Plan.Change change, Live before) {
    return change.kind() == Kind.TABLE
        ? List.of(TableName.parse(change.name()))
        : Optional.ofNullable(before.streams.get(change.name()))
            .filter(unused -> change.kind() == Kind.STREAM)
            .map(StreamDefinition::into)
            .orElse(List.of());
  }

  private static void changeRule(
      Statements sql, String name, @Nullable Trigger old, @Nullable Trigger next, Instant now) {
    Alerts.clear(
        sql,
        Alert.About.of(Alert.Sort.RULE_TROUBLED, name),
        "The rule " + name + " has been changed.",
        now);
    if (next == null) {
      Arrivals.forget(sql, name);
      RuleState.forget(sql, name);
    } else if (old == null
        || !Objects.equals(old.definition().schedule(), next.definition().schedule())
        || !Objects.equals(old.definition().zone(), next.definition().zone())) {
      if (old != null) {
        Scheduler.catchUp(sql, old, now);
      }
      RuleState.begin(sql, name, now);
    }
  }
}
