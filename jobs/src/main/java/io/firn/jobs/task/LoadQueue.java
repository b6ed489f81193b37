package io.firn.jobs.task;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.core.ExactJson;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.access.Grant;
import io.firn.core.access.Verb;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.Compute;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.StorePath;
import io.firn.core.settings.Binder;
import io.firn.core.state.Fence;
import io.firn.engine.Cancellation;
import io.firn.engine.KeyCounts;
import io.firn.engine.SparkCluster;
import io.firn.engine.SparkWork;
import io.firn.ingest.Arrival;
import io.firn.ingest.LoadRequest;
import io.firn.ingest.Loader;
import io.firn.ingest.Receipt;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.jobs.Activity;
import io.firn.jobs.live.LoadOrder;
import io.firn.workflow.run.Call;
import io.firn.workflow.run.Ending;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.Success;
import io.firn.workflow.run.Tasks;
import io.firn.workflow.run.Turn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Does the loads that runs ask for, one table's in the order that they came. Those that wait
 * together share a commit.
 */
public final class LoadQueue implements Service, AutoCloseable {
  private static final int TABLES_AT_ONCE = 4;

  private static final int LISTED = 100;

  private record Waiting(Run run, LoadOrder order, CompletableFuture<Ending> answer, Fence fence) {
    /** Once the fence is lost, another server may have gone on to later runs. */
    boolean isCalledOff() {
      return answer.isCancelled() || fence.isLost();
    }

    boolean overwrites() {
      return order.options().path("mode").asText().equals(LoadOptions.Mode.OVERWRITE.word());
    }

    /** Each run that overwrites does so by itself. */
    boolean canJoin(Waiting other) {
      return !overwrites()
          && run.target().equals(other.run.target())
          && Objects.equals(run.origin().rule(), other.run.origin().rule())
          && order.engine() == other.order.engine()
          && order.options().equals(other.order.options());
    }
  }

  /**
   * What a run has left to load.
   *
   * @param done what it committed before a crash or a retry
   */
  private record Share(
      Waiting waiting,
      Map<Path, Boolean> files,
      List<Problem> problems,
      List<Load> done,
      boolean isWhole) {}

  private final Loader loader;
  private final Ledger ledger;
  private final LoadSources sources;
  private final SparkCluster spark;
  private final Activity activity;
  private final ThreadPoolExecutor pool = Pools.of("load", TABLES_AT_ONCE);

  /** A table is here while a thread has it or is to have it. */
  private final Map<TableName, Deque<Waiting>> tables = new HashMap<>();

  public LoadQueue(
      Loader loader, Ledger ledger, LoadSources sources, SparkCluster spark, Activity activity) {
    this.spark = spark;
    this.loader = loader;
    this.ledger = ledger;
    this.sources = sources;
    this.activity = activity;
  }

  @Override
  public List<Grant> needs(Call call) {
    LoadOrder order = LoadOrder.of(call);
    return List.of(
        Grant.of(Verb.READ, StorePath.parse(order.from())), Grant.of(Verb.WRITE, order.into()));
  }

  @Override
  public Tasks.Begun begin(Tasks.Invocation invocation, Turn turn) {
    RunNews.ofTry(invocation.run(), LoadOrder.of(invocation.call()).failures(), turn);
    return new Tasks.Outside();
  }

  @Override
  public synchronized CompletableFuture<Ending> perform(Tasks.Invocation invocation) {
    Waiting waiting =
        new Waiting(
            invocation.run(),
            LoadOrder.of(invocation.call()),
            new CompletableFuture<>(),
            Fence.ofThread());
    TableName table = waiting.order.into();
    if (!tables.containsKey(table)) {
      pool.execute(() -> work(table));
    }
    tables.computeIfAbsent(table, unused -> new ArrayDeque<>()).add(waiting);
    return waiting.answer;
  }

  private void work(TableName table) {
    List<Share> shares = new ArrayList<>();
    try {
      gather(table, shares);
      if (!shares.isEmpty()) {
        load(table, shares);
      }
    } catch (CancellationException stopped) {
      // What Firn's own stop has cut off is begun again by the next to drive.
    } catch (RuntimeException | Error e) {
      activity.troubled(table.toString(), Problem.of(e).get(0));
      shares.forEach(share -> share.waiting.answer.complete(Failure.of(Problem.of(e))));
    }
    synchronized (this) {
      if (queue(table).isEmpty() || pool.isShutdown()) {
        tables.remove(table);
      } else {
        pool.execute(() -> work(table));
      }
    }
  }

  /** Takes runs from the head of a table's queue, for as long as they can share a commit. */
  private void gather(TableName table, List<Share> shares) {
    Set<Path> taken = new HashSet<>();
    Map<String, Path> looked = sources.lookAhead(nextSources(table));
    for (Waiting next = head(table);
        next != null && taken.size() < Loader.FILES_PER_COMMIT;
        next = head(table)) {
      if (!shares.isEmpty() && !next.canJoin(shares.get(0).waiting)) {
        return;
      }
      try {
        if (!next.isCalledOff()) {
          Share share = share(next, shares.isEmpty(), looked);
          if (!Collections.disjoint(taken, share.files.keySet())) {
            return;
          }
          shares.add(share);
          taken.addAll(share.files.keySet());
        }
      } catch (IOException | RuntimeException e) {
        next.answer.complete(Failure.of(Problem.of(e)));
      }
      synchronized (this) {
        queue(table).remove();
      }
    }
  }

  private Share share(Waiting waiting, boolean isFirst, Map<String, Path> looked)
      throws IOException {
    if (isFirst) {
      loader.catchUp();
    }
    List<Load> done = ledger.committedBy(waiting.run.id());
    LoadSources.Found found =
        sources.find(
            waiting.order.from(),
            waiting.order.sources(),
            waiting.run.origin().rule(),
            waiting.overwrites(),
            done.stream()
                .map(load -> sources.arrivals().storage().path(load.source()))
                .collect(toSet()),
            looked);
    // An overwrite is of all its files or none.
    boolean isOff = waiting.overwrites() && !(done.isEmpty() && found.problems().isEmpty());
    return new Share(
        waiting, isOff ? Map.of() : found.files(), found.problems(), done, found.isWhole());
  }

  private void load(TableName table, List<Share> shares) {
    Waiting first = shares.get(0).waiting;
    LoadOptions options = Binder.bind(first.order.options(), LoadOptions.class, Place::of);
    List<Arrival> files =
        shares.stream()
            .flatMap(
                share ->
                    share.files.entrySet().stream()
                        .map(
                            file ->
                                new Arrival(
                                    file.getKey(),
                                    file.getValue(),
                                    share.waiting.run.id(),
                                    share.waiting::isCalledOff)))
            .toList();
    LoadRequest request =
        new LoadRequest(
            files,
            table,
            options,
            false,
            false,
            shares.get(0).isWhole,
            first.run.origin().rule(),
            first.run.target());
    Set<String> remarks = new LinkedHashSet<>();
    Receipt receipt =
        first.order.engine() == Compute.SPARK && !files.isEmpty()
            ? loadOnSpark(request, shares, remarks::add)
            : loader.load(request, Progress.NONE);
    if (!files.isEmpty()) {
      activity.loaded(first.run.target(), receipt);
    }
    Map<Path, Load> bySource =
        receipt.loads().stream()
            .collect(
                toMap(
                    load -> sources.arrivals().storage().path(load.source()),
                    load -> load,
                    (earlier, later) -> later));
    for (Share share : shares) {
      List<Load> loads =
          Stream.concat(
                  share.done.stream(),
                  share.files.keySet().stream().map(bySource::get).filter(Objects::nonNull))
              .toList();
      List<String> notes =
          receipt.notes().stream()
              .filter(
                  note ->
                      shares.size() == 1
                          || loads.stream().anyMatch(load -> note.startsWith(load.source())))
              .limit(LISTED)
              .toList();
      share.waiting.answer.complete(
          ending(
              table,
              loads,
              share.problems,
              List.copyOf(Sets.union(remarks, ImmutableSet.copyOf(notes)))));
    }
  }

  /** The cluster stops once no run wants its work, or when Firn does. */
  private Receipt loadOnSpark(LoadRequest request, List<Share> shares, Consumer<String> log) {
    Cancellation cancellation = new Cancellation();
    cancellation.cancelWhen(
        () ->
            pool.isShutdown()
                || shares.stream().allMatch(share -> share.waiting.answer.isCancelled()),
        Cancellation.because("the load was stopped"));
    try (SparkWork session = spark.open(cancellation, log)) {
      return loader.on(session).load(request, Progress.NONE);
    } catch (FirnException e) {
      if (!cancellation.isCancelled()) {
        throw e;
      }
      throw new CancellationException();
    }
  }

  private static Ending ending(
      TableName table, List<Load> loads, List<Problem> unread, List<String> notes) {
    // The first names the error. One that is held comes last, as it has an alert of its own.
    List<Problem> problems =
        Stream.concat(
                unread.stream(),
                loads.stream()
                    .sorted(Comparator.comparing(load -> load.outcome() == Outcome.HELD))
                    .flatMap(load -> Stream.ofNullable(load.problem())))
            .toList();
    if (!problems.isEmpty()) {
      return Failure.of(problems);
    }
    List<Load> loaded = loads.stream().filter(load -> load.outcome() != Outcome.SKIPPED).toList();
    ObjectNode result =
        ExactJson.object()
            .put("table", table.toString())
            .put("files", loaded.size())
            .put("skipped-files", loads.size() - loaded.size())
            .put("rows", loaded.stream().mapToLong(load -> load.rows().loaded()).sum())
            .put("rejected-rows", loaded.stream().mapToLong(load -> load.rows().rejected()).sum())
            .put("padded-rows", loaded.stream().mapToLong(load -> load.rows().padded()).sum());
    loaded.stream()
        .filter(load -> load.origin().byKey())
        .map(load -> load.rows().byKey())
        .reduce(KeyCounts::plus)
        .ifPresent(
            byKey ->
                result
                    .put("superseded-rows", byKey.superseded())
                    .put("replaced-rows", byKey.replaced()));
    loaded.stream().limit(LISTED).map(Load::id).forEach(result.putArray("loads")::add);
    notes.forEach(result.putArray("notes")::add);
    return Success.of(result);
  }

  /** What the runs name that could share the next commit. */
  private synchronized Set<String> nextSources(TableName table) {
    Waiting first = queue(table).peek();
    return queue(table).stream()
        .takeWhile(each -> each.equals(first) || each.canJoin(requireNonNull(first)))
        .limit(Loader.FILES_PER_COMMIT)
        .flatMap(each -> each.order.sources().stream())
        .collect(toSet());
  }

  private synchronized @Nullable Waiting head(TableName table) {
    return pool.isShutdown() ? null : queue(table).peek();
  }

  private Deque<Waiting> queue(TableName table) {
    return requireNonNull(tables.get(table));
  }

  /**
   * Waits for the loads in hand. They are never interrupted, as that would close the files that
   * they are using.
   */
  @Override
  public void close() {
    synchronized (this) {
      pool.shutdown();
    }
    Uninterruptibles.awaitTerminationUninterruptibly(pool);
  }
}
