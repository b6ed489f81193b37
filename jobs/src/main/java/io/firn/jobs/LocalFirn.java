package io.firn.jobs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.access.Rights;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.core.settings.LakeSettings;
import io.firn.core.settings.Settings;
import io.firn.core.state.Home;
import io.firn.core.state.Scratch;
import io.firn.core.state.StateDatabase;
import io.firn.core.store.Storage;
import io.firn.engine.Engine;
import io.firn.engine.Queries;
import io.firn.engine.QueryLimits;
import io.firn.engine.QuerySink;
import io.firn.engine.QueryStats;
import io.firn.engine.SparkCluster;
import io.firn.engine.SqlRequest;
import io.firn.ingest.Arrival;
import io.firn.ingest.LoadRequest;
import io.firn.ingest.Loader;
import io.firn.ingest.Receipt;
import io.firn.ingest.Replayed;
import io.firn.ingest.Undone;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.LoadHistory;
import io.firn.ingest.ledger.LoadsTable;
import io.firn.ingest.output.Outputs;
import io.firn.ingest.stream.StreamStatus;
import io.firn.ingest.stream.Streamer;
import io.firn.ingest.upkeep.CostsTable;
import io.firn.ingest.upkeep.TableCost;
import io.firn.ingest.upkeep.Upkeep;
import io.firn.ingest.write.Workshop;
import io.firn.jobs.access.Access;
import io.firn.jobs.access.AuditTrail;
import io.firn.jobs.access.GuardedFirn;
import io.firn.jobs.access.Keys;
import io.firn.jobs.access.ProjectRights;
import io.firn.jobs.access.Sessions;
import io.firn.jobs.athena.Athena;
import io.firn.jobs.batch.Workers;
import io.firn.jobs.dataflow.FlowPreview;
import io.firn.jobs.erase.Eraser;
import io.firn.jobs.erase.Erasure;
import io.firn.jobs.live.Live;
import io.firn.jobs.live.LiveSource;
import io.firn.jobs.overview.Overview;
import io.firn.jobs.overview.Uploads;
import io.firn.jobs.sql.Inventory;
import io.firn.jobs.sql.OutsideRemovals;
import io.firn.jobs.sql.SqlRunner;
import io.firn.jobs.task.HttpCalls;
import io.firn.jobs.task.StreamFunctions;
import io.firn.jobs.unload.Cursors;
import io.firn.lake.Lake;
import io.firn.lake.OutsideCatalog;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.Runs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One Firn on one home. All the parts are wired here, for the server and the command alike. */
public final class LocalFirn implements Firn {
  private final StateDatabase state;
  private final Scratch scratch;
  private final Storage storage;
  private final Lake lake;
  private final Lazy<OutsideCatalog> outsideCatalog;
  private final LiveSource live;
  private final AuditTrail audit;
  private final Access access;
  private final Ledger ledger;
  private final Loader loader;
  private final Outputs outputs;
  private final Queries queries;
  private final SqlRunner sql;
  private final Eraser eraser;
  private final OutsideRemovals outsideRemovals;
  private final Planner planner;
  private final Applier applier;
  private final StatusReport statusReport;
  private final LocalFlows flows;
  private final ApiDefinitions apiDefinitions;
  private final Overview.Parts overview;
  private final Uploads uploads;
  private final Streamer streamer;
  private final Upkeep upkeep;
  private final Lazy<Athena> athena;
  private final Workers workers;
  private final Lazy<Engine> engine;
  private final Lazy<Orchestra> orchestra;
  private volatile Activity activity = Activity.UNHEARD;
  private volatile boolean serves;

  public LocalFirn(Home home, Seams seams) {
    InstantSource clock = seams.clock();
    Settings atStart = Settings.read(home.settings(), seams.variables());
    this.state = StateDatabase.open(home, atStart);

    this.storage = new Storage(atStart.stores(), seams.variables(), home.cache(), clock);
    this.scratch = Scratch.open(home);
    this.lake = new Lake(home, state, storage, atStart.lake(), clock, seams.catalog());
    requireSameLake(atStart.lake());
    this.outsideCatalog = new Lazy<>(() -> new OutsideCatalog(lake, home, state, clock));
    this.live = new LiveSource(state, storage);
    this.engine = new Lazy<>(() -> new Engine(scratch));
    this.ledger = new Ledger(state, lake, clock);
    Lanes lanes = new Lanes(state.locks(), lake, ledger, seams.points());
    Supplier<Settings> settings = () -> Settings.read(home.settings(), seams.variables());
    this.audit = new AuditTrail(state, clock, settings);
    this.access = Access.of(home, state, clock, live, audit);
    Inventory inventory =
        new Inventory(
            lake, List.of(new LoadsTable(ledger), audit, new CostsTable(() -> upkeep().costs())));
    this.queries =
        new Queries(
            lake, inventory.systemTables(), scratch, () -> QueryLimits.of(settings.get()), clock);
    Loader.Parts loading =
        new Loader.Parts(
            home,
            lake,
            lanes,
            ledger,
            scratch,
            new Workshop.Parts(engine, queries, clock, seams.directFromBytes(), null));
    this.loader = new Loader(loading);
    this.outputs = new Outputs(loading, state, seams.points());
    this.upkeep = new Upkeep(loading, state, seams.points());

    HttpCalls http = new HttpCalls(seams.variables());
    this.streamer =
        new Streamer(
            new Streamer.Parts(
                state,
                loader,
                loading,
                () -> live.get().streams,
                new StreamFunctions(live, http),
                seams.logs(),
                () -> settings.get().keepPutKeys().duration(),
                seams.points()));
    this.sql =
        new SqlRunner(new SqlRunner.Parts(loading, streamer, live, inventory, upkeep, outputs));
    this.eraser =
        new Eraser(new Eraser.Parts(state, loader, loading, sql, streamer, upkeep, outputs.kept()));
    this.outsideRemovals = new OutsideRemovals(loading, live);
    this.planner = new Planner(lake, state, streamer, settings);
    this.applier = new Applier(loading, state, live, planner, streamer, seams, this::unwatched);
    this.athena =
        new Lazy<>(
            () ->
                new Athena(
                    new Athena.Parts(
                        home, scratch, lake.grounds(), state, live, this::query, clock)));

    SparkCluster spark =
        new SparkCluster(
            new SparkCluster.Parts(
                () -> settings.get().spark(),
                home,
                scratch,
                lake.storage(),
                state.locks(),
                ledger.writer()));
    this.workers = new Workers(new Workers.Parts(state, seams, loading, sql, outputs, live), spark);
    Orchestra.Parts parts =
        new Orchestra.Parts(
            home,
            lake.grounds(),
            state,
            seams,
            live,
            loader,
            ledger,
            streamer,
            http,
            athena,
            workers,
            outputs.publications(),
            access);
    this.orchestra = new Lazy<>(() -> new Orchestra(parts, activity));
    this.statusReport =
        new StatusReport(parts, lake, upkeep, () -> orchestra.ifMade().filter(unused -> serves));
    this.flows =
        new LocalFlows(
            lake.grounds(),
            state,
            live,
            clock,
            orchestra,
            statusReport::rule,
            new Cursors(outputs, live));
    this.uploads = new Uploads(home, scratch);
    this.overview =
        new Overview.Parts(
            state, live, lake, new LoadHistory(state, ledger), statusReport::table, clock);
    this.apiDefinitions = new ApiDefinitions(state, clock);
  }

  /** One ledger is about one set of tables, whichever home reads it. */
  private void requireSameLake(LakeSettings settings) {
    try {
      state.agree("catalog-url", requireNonNullElse(settings.catalogUrl(), "none"));
      state.agree("catalog-warehouse", requireNonNullElse(settings.catalogWarehouse(), "none"));
      lake.warehouse().ifPresent(folder -> state.agree("warehouse", folder));
    } catch (RuntimeException e) {
      try (state;
          scratch;
          storage;
          lake) {
        throw e;
      }
    }
  }

  /**
   * Names who hears of the work in the background. Call it before anything that needs the kernel.
   */
  public void listen(Activity listener) {
    activity = listener;
  }

  /** From now on, follows the rules and runs what they start. */
  public synchronized void serve() {
    engine.get();
    loader.catchUpWhereFree();
    outputs.publications().catchUp(problem -> activity.troubled("publishing files", problem));
    orchestra.get().serve();
    streamer.serve(activity::troubled);
    upkeep.serve(activity::troubled);
    serves = true;
  }

  /** This Firn for whoever can open its home, with their changes in the audit trail. */
  public Firn asOwner() {
    return new GuardedFirn(this, access.ofOwner());
  }

  public StateDatabase state() {
    return state;
  }

  public Access access() {
    return access;
  }

  @Override
  public Keys keys() {
    return asOwner().keys();
  }

  public Sessions sessions() {
    return new Sessions(state, overview.clock());
  }

  public Overview overview(Rights rights) {
    return new Overview(overview, rights);
  }

  public Uploads uploads() {
    return uploads;
  }

  public Optional<TableName> tableOf(long load) {
    return ledger.find(load).map(Load::table);
  }

  public Optional<Run> run(long id) {
    return state.read(sql -> Runs.find(sql, id));
  }

  /** The part of a listing that has one name's runs. Its limit counts only those that pass. */
  public List<Run> runs(Flows.Listing request, String name, Predicate<Run> test) {
    return flows.list(request, name, test);
  }

  public Orchestra orchestra() {
    return orchestra.get();
  }

  public Athena athena() {
    return athena.get();
  }

  public Lake lake() {
    return lake;
  }

  public StateMachines stateMachines() {
    return new StateMachines(apiDefinitions);
  }

  public ApiStreams apiStreams() {
    return new ApiStreams(apiDefinitions, streamer, lake, live);
  }

  public OutsideCatalog outsideCatalog() {
    return outsideCatalog.get();
  }

  public OutsideRemovals outsideRemovals() {
    return outsideRemovals;
  }

  Queries queries() {
    return queries;
  }

  public SparkCluster spark() {
    return workers.spark();
  }

  public Upkeep upkeep() {
    return upkeep;
  }

  @Override
  public TableCost pauseUpkeep(TableName table, boolean paused) {
    return upkeep.pause(table, paused);
  }

  public Streamer streamer() {
    return streamer;
  }

  @Override
  public StreamStatus pause(String stream, boolean paused) {
    return streamer.pause(stream, paused);
  }

  @Override
  public StreamStatus flush(String stream) {
    return streamer.flush(stream);
  }

  @Override
  public Flows flows() {
    return flows;
  }

  @Override
  public Receipt load(LoadFiles request, Progress progress) {
    return load(
        request,
        new LoadFinder(live, progress).find(request.files(), (place, isFolder) -> {}),
        progress);
  }

  public Receipt load(LoadFiles request, List<Path> files, Progress progress) {
    List<Arrival> arrivals = files.stream().map(Arrival::of).toList();
    return loader.load(
        new LoadRequest(
            arrivals,
            request.into(),
            request.options(),
            request.force(),
            request.dryRun(),
            true,
            null,
            null),
        progress);
  }

  /**
   * A load is replayed with its job or stream as that is now, since its checks may be what was
   * mended.
   */
  @Override
  public Replayed replay(TableName table, ObjectNode options, Progress progress) {
    Replayed resent = streamer.resend(table, progress);
    Live now = live.get();
    return loader
        .replay(
            table,
            (load, then) -> now.loadOptions(load.origin().job(), then).with(options),
            progress)
        .after(resent);
  }

  @Override
  public Undone undo(long load, Progress progress) {
    return loader.undo(load, progress);
  }

  @Override
  public QueryStats query(SqlRequest request, QuerySink sink) {
    List<String> behind = loader.catchUpWhereFree();
    QueryStats stats = sql.run(request, sink);
    for (String note : behind) {
      stats = stats.noting(note);
    }
    return stats;
  }

  @Override
  public Erasure erase(Erasure.Order order, Progress progress) {
    try {
      return eraser.run(order, progress);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public FlowPreview preview(FlowPreview.Wish wish) {
    return preview(wish, Rights.UNLIMITED);
  }

  public FlowPreview preview(FlowPreview.Wish wish, Rights rights) {
    return FlowPreview.of(wish, workers.parts(), rights);
  }

  @Override
  public Plan plan(Project project, boolean takeOver) {
    return plan(project, takeOver, Rights.UNLIMITED);
  }

  public Plan plan(Project project, boolean takeOver, Rights rights) {
    ProjectRights check = new ProjectRights(rights, project);
    check.requireToPlan();
    Live now = live.get();
    Intent intent = Intent.of(project, now, takeOver);
    intent.removed().forEach(handle -> ProjectRights.requireToSee(rights, handle));
    Plan plan = planner.plan(intent, now).plan();
    check.requireToSee(plan);
    return plan;
  }

  @Override
  public Applied apply(Project project, Consent consent, Progress progress) {
    return apply(project, consent, progress, Rights.UNLIMITED);
  }

  public synchronized Applied apply(
      Project project, Consent consent, Progress progress, Rights rights) {
    new ProjectRights(rights, project).requireToPlan();
    Plan plan =
        applier.apply(
            now -> Intent.of(project, now, consent.takeOver()), consent, progress, rights);
    return new Applied(plan, statusReport.backlogs(project.rules().keySet()));
  }

  @Override
  public Registry registry() {
    return registry(Rights.UNLIMITED);
  }

  public LocalRegistry registry(Rights rights) {
    return new LocalRegistry(new LocalRegistry.Parts(live, lake, planner, this::change), rights);
  }

  private synchronized Plan change(Function<Live, Intent> intent, Consent consent, Rights rights) {
    return applier.apply(intent, consent, Progress.NONE, rights);
  }

  private void unwatched(Runnable change) {
    if (serves) {
      orchestra.get().unwatched(change);
    } else {
      change.run();
    }
  }

  @Override
  public Status status() {
    loader.catchUpWhereFree();
    return statusReport.of(flows);
  }

  @Override
  public synchronized void close() {
    try (state;
        audit;
        scratch;
        storage;
        lake;
        queries) {
      try (streamer;
          upkeep) {
        orchestra.ifMade().ifPresent(Orchestra::close);
      } finally {
        athena.ifMade().ifPresent(made -> made.close(serves));
        engine.ifMade().ifPresent(Engine::close);
      }
    }
  }
}
