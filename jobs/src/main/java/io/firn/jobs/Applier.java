package io.firn.jobs;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.Sets;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.access.Rights;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.Kind;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Fence;
import io.firn.core.state.Lock;
import io.firn.core.state.Locks;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.ingest.Loader;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.stream.Streamer;
import io.firn.jobs.access.ProjectRights;
import io.firn.jobs.live.Live;
import io.firn.jobs.sql.Sidings;
import io.firn.lake.Databases;
import io.firn.lake.Evolution;
import io.firn.lake.Lake;
import io.firn.lake.Layout;
import io.firn.lake.Views;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a plan. Streams go and tables change, each by itself, and then one transaction stores
 * the definitions and renames tables. If it is cut short, running it again finishes it.
 *
 * @param unwatched runs a change while no rule watches for files
 */
record Applier(
    Loader.Parts tables,
    StateDatabase state,
    Supplier<Live> live,
    Planner planner,
    Streamer streamer,
    Seams seams,
    Consumer<Runnable> unwatched) {
  /** The kinds that have a say in what becomes of a file. */
  private static final Set<Kind> WATCHED = Set.of(Kind.STORE, Kind.RULE, Kind.JOB, Kind.TABLE);

  /** Most of a change is waiting for the disk. */
  private static final int TABLES_AT_ONCE = 4;

  Plan apply(Function<Live, Intent> asked, Consent consent, Progress progress, Rights rights) {
    try (Lock unused =
        state.locks().take(Locks.DEFINITIONS, () -> progress.report("waiting for another apply"))) {
      Live before = live.get();
      Intent intent = asked.apply(before);
      intent.removed().forEach(handle -> ProjectRights.requireToSee(rights, handle));
      Proposal proposal = planner.plan(intent, before);
      Plan plan = proposal.plan();
      ProjectRights check = new ProjectRights(rights, intent.known());
      check.requireToApply(plan, before);
      proposal
          .moves()
          .forEach(
              (from, to) -> Sidings.moves(tables.lake(), from, to).forEach(check::requireToRename));
      requireShown(plan, consent.plan());
      plan.refuseLossesBut(consent.allowLoss());
      check.record(plan);
      Runnable work =
          () -> {
            // First, while the tables and functions that their records need are as they were.
            deleteStreams(proposal, consent);
            streamer.holding(
                disturbed(proposal, intent.wanted()),
                () -> {
                  changeTables(proposal, intent.wanted(), consent, progress);
                  seams.points().accept(ApplyStep.TABLES_READY);
                  store(proposal, intent, before, progress, rights);
                  seams.points().accept(ApplyStep.DEFINITIONS_STORED);
                });
          };
      if (intent.isWhole()
          || plan.changes().stream().anyMatch(change -> WATCHED.contains(change.kind()))) {
        unwatched.accept(work);
      } else {
        work.run();
      }
      return plan;
    }
  }

  /** If another apply has done all the work meanwhile, that is no reason to fail. */
  private static void requireShown(Plan plan, @Nullable String shown) {
    if (shown != null && !shown.equals(plan.id()) && !plan.changes().isEmpty()) {
      throw new FirnException(
          Code.CONFLICT,
          Place.of("project " + plan.project()),
          "things have changed since the plan was shown, so nothing was applied",
          "run the command again, and look at the new plan");
    }
  }

  private void deleteStreams(Proposal proposal, Consent consent) {
    for (Plan.Change change : proposal.changes(Kind.STREAM)) {
      if (change.action() == Plan.Action.DELETE) {
        String loss = change.handle().toString();
        try {
          streamer.delete(change.name(), Plan.allows(consent.allowLoss(), loss));
        } catch (FirnException e) {
          Problem why = e.problem();
          String fix =
              why.fix() + "; or give up its records: --allow-loss " + Words.shellWord(loss);
          throw new FirnException(why.code(), why.place(), why.cause(), fix).because(e);
        }
        seams.points().accept(ApplyStep.STREAM_DELETED);
      }
    }
  }

  /**
   * The tables whose streams must rest. A flush by an old definition would make a dropped table
   * again, and a batch on its way holds a renamed column's values under the old name.
   */
  private static Set<TableName> disturbed(Proposal proposal, Project project) {
    Set<TableName> names = new HashSet<>(proposal.moves().keySet());
    for (Plan.Change change : proposal.changes(Kind.TABLE)) {
      TableName name = TableName.parse(change.name());
      TableDefinition wanted = project.tables().get(name);
      if (wanted == null || change.details().stream().anyMatch(Evolution::isRename)) {
        names.add(name);
      }
    }
    return names;
  }

  private void changeTables(
      Proposal proposal, Project project, Consent consent, Progress progress) {
    Map<TableName, TableName> oldNames = ImmutableBiMap.copyOf(proposal.moves()).inverse();
    Progress inTurn =
        text -> {
          synchronized (this) {
            progress.report(text);
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(TABLES_AT_ONCE);
    try {
      CompletableFuture.allOf(
              proposal.changes(Kind.TABLE).stream()
                  .map(change -> TableName.parse(change.name()))
                  .<Runnable>map(
                      name ->
                          () -> {
                            tables
                                .lanes()
                                .enter(
                                    oldNames.getOrDefault(name, name),
                                    inTurn,
                                    lane -> {
                                      changeTable(lane, project.tables().get(name), consent);
                                      return name;
                                    });
                            seams.points().accept(ApplyStep.TABLE_CHANGED);
                          })
                  .map(work -> CompletableFuture.runAsync(work, Fence.ofThread().around(threads)))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
      throw e;
    } finally {
      threads.shutdown();
    }
  }

  private static void changeTable(
      Lanes.Lane lane, @Nullable TableDefinition wanted, Consent consent) {
    if (wanted == null) {
      // A load may have made it again after the plan.
      lane.table()
          .ifPresent(
              table ->
                  Plan.refuseLosses(
                      List.of(
                          new Plan.Detail(Plan.Action.DELETE, "all rows", table.name().toString())),
                      consent.allowLoss()));
      lane.drop();
    } else if (lane.table().isEmpty()) {
      lane.create(Layout.of(wanted), false);
    } else {
      // Judged anew, since a load may have made or filled the table after the plan.
      Evolution evolution = new Evolution(lane.table().get(), wanted);
      if (!evolution.problems().isEmpty()) {
        throw new FirnException(evolution.problems());
      }
      Plan.refuseLosses(evolution.details(), consent.allowLoss());
      evolution.disown();
      evolution.commit();
    }
  }

  private void store(
      Proposal proposal, Intent intent, Live before, Progress progress, Rights rights) {
    Consumer<Statements> writes =
        new DefinitionWrites(intent, proposal, before, seams.clock().instant())
            .prepare(tables.lake(), state, rights);
    if (proposal.moves().isEmpty()) {
      state.write(writes);
      return;
    }
    Lake lake = tables.lake();
    Map<TableName, TableName> moves = new HashMap<>();
    proposal.moves().forEach((from, to) -> moves.putAll(Sidings.moves(lake, from, to)));
    tables
        .lanes()
        .enter(
            Sets.union(moves.keySet(), Set.copyOf(moves.values())),
            progress,
            lanes -> {
              moves.forEach(this::makeWay);
              tables.lanes().rename(moves, writes);
              return moves;
            });
  }

  private void makeWay(TableName from, TableName to) {
    if (tables.ledger().owes(from)) {
      throw new FirnException(
          Code.CONFLICT,
          Place.of(from),
          "some of its rejects have yet to reach " + from.rejects(),
          "apply again once they have");
    }
    if (tables.lake().find(to).isPresent() || new Views(tables.lake()).exists(to)) {
      throw new FirnException(
          Code.CONFLICT,
          Place.of(to),
          "it exists already, so " + from + " cannot be renamed to it",
          "drop or rename it, and apply again");
    }
    new Databases(tables.lake()).create(to.database(), Map.of());
  }
}
