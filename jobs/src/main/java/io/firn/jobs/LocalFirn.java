package io.firn.jobs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.project.Definitions;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.core.settings.Settings;
import io.firn.core.state.Home;
import io.firn.core.state.Scratch;
import io.firn.core.state.StateDatabase;
import io.firn.engine.Engine;
import io.firn.engine.Queries;
import io.firn.engine.QuerySink;
import io.firn.engine.QueryStats;
import io.firn.ingest.Arrival;
import io.firn.ingest.LoadRequest;
import io.firn.ingest.Loader;
import io.firn.ingest.Receipt;
import io.firn.ingest.Replayed;
import io.firn.ingest.Undone;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.LoadsTable;
import io.firn.ingest.write.Workshop;
import io.firn.jobs.live.LiveSource;
import io.firn.jobs.live.Watch;
import io.firn.lake.Lake;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One Firn on one home. All the parts are wired here, for the server and the command alike. */
public final class LocalFirn implements Firn {
  private final Home home;
  private final StateDatabase state;
  private final Scratch scratch;
  private final Lake lake;
  private final LiveSource live;
  private final Loader loader;
  private final Queries queries;
  private final Planner planner;
  private final Applier applier;
  private final StatusReport statusReport;
  private final Flows flows;
  private final StateMachines stateMachines;
  private final Lazy<Engine> engine;
  private final Lazy<Orchestra> orchestra;
  private volatile Activity activity = Activity.UNHEARD;
  private volatile boolean serves;

  public LocalFirn(Home home, Seams seams) {
    InstantSource clock = seams.clock();
    this.home = home;
    this.state = StateDatabase.open(home);
    this.scratch = Scratch.open(home);
    this.lake = new Lake(home, state, seams.catalog());
    this.live = new LiveSource(state);
    this.engine = new Lazy<>(() -> new Engine(scratch));
    Ledger ledger = new Ledger(state, lake, clock);
    Lanes lanes = new Lanes(home, lake, ledger, seams.points());
    this.queries = new Queries(lake, List.of(new LoadsTable(ledger)), scratch, clock);
    this.loader =
        new Loader(
            new Loader.Parts(
                home,
                lake,
                lanes,
                ledger,
                scratch,
                new Workshop.Parts(engine, queries, clock, seams.directFromBytes())));
    this.planner = new Planner(lake, () -> Settings.read(home.settings(), seams.variables()));
    this.applier = new Applier(home, state, planner, lanes, clock);
    Orchestra.Parts parts = new Orchestra.Parts(home, state, seams, live, loader, ledger);
    this.orchestra = new Lazy<>(() -> new Orchestra(parts, activity));
    this.statusReport =
        new StatusReport(parts, lake, () -> orchestra.ifMade().filter(unused -> serves));
    this.flows = new LocalFlows(home, state, live, clock, orchestra, statusReport::rule);
    this.stateMachines = new StateMachines(home, state, clock);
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
    loader.catchUp();
    orchestra.get().serve();
    serves = true;
  }

  public Orchestra orchestra() {
    return orchestra.get();
  }

  public StateMachines stateMachines() {
    return stateMachines;
  }

  @Override
  public Flows flows() {
    return flows;
  }

  @Override
  public Receipt load(LoadFiles request, Progress progress) {
    List<Arrival> arrivals =
        request.files().stream()
            .map(file -> FileFinder.real(Path.of(file)))
            .distinct()
            .map(Arrival::of)
            .toList();
    return loader.load(
        new LoadRequest(
            arrivals,
            request.into(),
            request.options(),
            request.force(),
            request.dryRun(),
            null,
            null),
        progress);
  }

  /**
   * A job's load is replayed with that job as it is now, since its checks may be what was mended.
   */
  @Override
  public Replayed replay(TableName table, ObjectNode options, Progress progress) {
    Map<String, JobDefinition> jobs = live.get().jobs;
    return loader.replay(
        table,
        (load, then) ->
            Optional.ofNullable(load.origin().job())
                .map(jobs::get)
                .map(job -> job.load().options())
                .orElse(then)
                .with(options),
        progress);
  }

  @Override
  public Undone undo(long load, Progress progress) {
    return loader.undo(load, progress);
  }

  @Override
  public QueryStats query(String sql, QuerySink sink) {
    loader.catchUp();
    return queries.run(sql, sink);
  }

  @Override
  public Plan plan(Project project) {
    return planner.plan(project, state.read(Definitions::all));
  }

  @Override
  public synchronized Applied apply(
      Project project, List<String> allowedLosses, Progress progress) {
    // No rule may see files under definitions that are half changed.
    if (serves) {
      orchestra.get().watchers().close();
    }
    Plan plan;
    try {
      plan = applier.apply(project, allowedLosses, progress);
    } finally {

      if (serves) {
        orchestra.get().watchers().start(Watch.all(live.get(), home));
      }
    }
    return new Applied(plan, statusReport.backlogs(project.rules().keySet()));
  }

  @Override
  public Status status() {
    loader.catchUp();
    return statusReport.of(flows);
  }

  @Override
  public synchronized void close() {
    try (state;
        scratch;
        lake) {
      orchestra.ifMade().ifPresent(Orchestra::close);
      engine.ifMade().ifPresent(Engine::close);
    }
  }
}
