package io.firn.jobs;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.project.Definitions;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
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
import io.firn.ingest.watch.Arrivals;
import io.firn.ingest.watch.RuleWatcher;
import io.firn.ingest.write.Workshop;
import io.firn.lake.Lake;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One Firn on one home. All the parts are wired here, for the server and the command alike. */
public final class LocalFirn implements Firn {
  private final Home home;
  private final InstantSource clock;
  private final StateDatabase state;
  private final Scratch scratch;
  private final Lake lake;
  private final Loader loader;
  private final Queries queries;
  private final Applier applier;
  private final StatusReport statusReport;

  private final Object engineLock = new Object();
  private @Nullable Engine engine;
  private volatile @Nullable Watchers watchers;

  public LocalFirn(Home home, Seams seams) {
    this.home = home;
    this.clock = seams.clock();
    this.state = StateDatabase.open(home);
    this.scratch = Scratch.open(home);
    this.lake = new Lake(home, seams.catalog());
    Ledger ledger = new Ledger(state, lake);
    Lanes lanes = new Lanes(home, lake, ledger, seams.steps());
    this.queries = new Queries(lake, List.of(new LoadsTable(ledger)), scratch, clock);
    this.loader =
        new Loader(
            new Loader.Parts(
                home,
                lake,
                lanes,
                ledger,
                scratch,
                new Workshop.Parts(this::engine, queries, clock, seams.directFromBytes())));
    this.applier = new Applier(home, state, lake, lanes);
    this.statusReport = new StatusReport(lake, ledger, new Arrivals(state));
  }

  /** From now on, loads the files that rules see arrive. */
  public synchronized void watch(RuleWatcher.Listener listener) {
    engine();
    loader.catchUp();
    Watchers started =
        new Watchers(new RuleWatcher.Parts(loader, new Arrivals(state), clock, listener));
    watchers = started;
    started.start(rules());
  }

  @Override
  public Receipt load(LoadFiles request, Progress progress) {
    List<Arrival> arrivals =
        request.files().stream()
            .map(file -> FileFinder.real(Path.of(file)))
            .distinct()
            .map(file -> new Arrival(file, false))
            .toList();
    return loader.load(
        new LoadRequest(
            arrivals, request.into(), request.options(), request.force(), request.dryRun(), null),
        progress);
  }

  /**
   * A load that a rule started is replayed with its job as that is now, since the job's checks may
   * be what was mended.
   */
  @Override
  public Replayed replay(TableName table, ObjectNode options, Progress progress) {
    Map<String, LoadOptions> ofRules =
        rules().stream()
            .filter(rule -> rule.job().into().equals(table))
            .collect(toMap(LiveRule::name, rule -> rule.job().options()));
    return loader.replay(
        table,
        (load, then) -> ofRules.getOrDefault(load.origin().rule(), then).with(options),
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
    return new Planner(lake).plan(project, new Definitions(state).all());
  }

  @Override
  public synchronized Applied apply(
      Project project, List<String> allowedLosses, Progress progress) {
    // No rule may run on definitions that are half changed.
    Watchers paused = watchers;
    if (paused != null) {
      paused.close();
    }
    try {
      Plan plan = applier.apply(project, allowedLosses, progress);
      return new Applied(
          plan,
          statusReport.backlogs(
              rules().stream().filter(rule -> project.rules().containsKey(rule.name())).toList()));
    } finally {
      if (paused != null) {
        paused.start(rules());
      }
    }
  }

  @Override
  public Status status() {
    loader.catchUp();
    return statusReport.of(rules(), watchers);
  }

  private List<LiveRule> rules() {
    return LiveRule.of(new Definitions(state).all(), home);
  }

  private Engine engine() {
    synchronized (engineLock) {
      if (engine == null) {
        engine = new Engine(scratch);
      }
      return engine;
    }
  }

  @Override
  public synchronized void close() {
    try (state;
        scratch;
        lake) {
      Optional.ofNullable(watchers).ifPresent(Watchers::close);
      synchronized (engineLock) {
        Optional.ofNullable(engine).ifPresent(Engine::close);
      }
    }
  }
}
