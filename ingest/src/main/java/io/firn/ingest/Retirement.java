package io.firn.ingest;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.Partitioning;
import io.firn.core.project.TableDefinition;
import io.firn.engine.Engine;
import io.firn.engine.RowObserver;
import io.firn.engine.RowRemoval;
import io.firn.engine.RowSource;
import io.firn.ingest.ledger.BatchSums;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.lake.Changes;
import io.firn.lake.Commit;
import io.firn.lake.LakeTable;
import io.firn.lake.NewFile;
import io.firn.lake.Premise;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/**
 * The earlier loads that one commit takes out of a table or brings back, and the changes to its
 * files that do so.
 */
public final class Retirement {
  private final Engine engine;
  private final Ledger ledger;
  private final Map<Long, Outcome> outcomes = new HashMap<>();
  private final Map<Long, Load> removed = new HashMap<>();
  private final Map<Long, List<FileScanTask>> restored = new HashMap<>();
  private final Set<Long> swept = new HashSet<>();
  private Changes overwritten = Changes.NONE;

  public Retirement(Engine engine, Ledger ledger) {
    this.engine = engine;
    this.ledger = ledger;
  }

  public void remove(Load load, Outcome outcome) {
    outcomes.put(load.id(), outcome);
    removed.put(load.id(), load);
  }

  /**
   * Takes out the start of a file that did not load, and brings back the load that this start had
   * replaced.
   */
  void withdraw(Load start, Candidate file, LakeTable table) {
    remove(start, Outcome.WITHDRAWN);
    Load first = start;
    Optional<Load> earlier = replacedBy(first);
    while (earlier
        .filter(load -> load.origin().provisional() && file.startsWith(load.content()))
        .isPresent()) {
      first = earlier.get();
      earlier = replacedBy(first);
    }
    // Its rows come back as they last were, with what SQL or a replay had done to them.
    Optional<List<FileScanTask>> files =
        Optional.ofNullable(first.snapshot())
            .flatMap(snapshot -> Commit.parentOf(table, snapshot))
            .flatMap(table::planAt);
    earlier
        .filter(
            load ->
                load.outcome() == Outcome.REPLACED && load.snapshot() != null && files.isPresent())
        .ifPresent(
            load -> {
              outcomes.put(load.id(), Outcome.LOADED);
              restored.put(load.id(), files.orElseThrow());
            });
  }

  private Optional<Load> replacedBy(Load load) {
    return Optional.ofNullable(load.replaces()).flatMap(ledger::find);
  }

  /** Takes out what an overwrite replaces: the partitions of its files, or all. */
  public Changes overwrite(LakeTable table, List<NewFile> files, LoadOptions.OverwriteScope scope) {
    List<FileScanTask> live = table.plan(Expressions.alwaysTrue());
    PartitionSpec spec = table.layout().spec();
    boolean all = scope == LoadOptions.OverwriteScope.TABLE || spec.isUnpartitioned();
    if (!all && live.stream().anyMatch(task -> task.spec().specId() != spec.specId())) {
      throw new FirnException(
          Code.UNSUPPORTED,
          Place.of(table.name()),
          "some of its rows were partitioned another way, so partitions cannot be overwritten",
          "first move them with: OPTIMIZE " + table.name() + " REWRITE DATA USING BIN_PACK");
    }
    if (!all) {
      requireLocalPartitions(table);
    }
    List<FileScanTask> dropped = all ? live : table.planPartitionsOf(files);
    overwritten =
        Changes.of(List.of(), dropped)
            .restingOn(Premise.of(table, Expressions.alwaysTrue(), List.of()));
    Map<Long, Long> lost =
        all || dropped.isEmpty() || !table.layout().definition().trace()
            ? Map.of()
            : engine.rowsByLoad(table, dropped);
    ledger.loadedInto(table).stream()
        .filter(
            load ->
                all
                    || (!BatchSums.isSum(load)
                        && Objects.equals(lost.get(load.id()), load.rows().loaded())))
        .forEach(load -> outcomes.put(load.id(), Outcome.OVERWRITTEN));
    return overwritten;
  }

  /** Iceberg cuts instants into periods in UTC, so one local day's rows would replace another's. */
  private static void requireLocalPartitions(LakeTable table) {
    TableDefinition definition = table.layout().definition();
    ZoneRules clocks = definition.zone().getRules();
    for (Partitioning field : definition.partitionBy()) {
      boolean isCutElsewhere =
          switch (field.transform()) {
            case YEAR, MONTH, DAY -> !clocks.equals(ZoneOffset.UTC.getRules());
            case HOUR -> clocks.getStandardOffset(Instant.MAX).getTotalSeconds() % 3600 != 0;
            default -> false;
          };
      if (isCutElsewhere
          && Types.TimestampType.withZone()
              .equals(table.layout().schema().findType(field.column()))) {
        throw new FirnException(
            Code.WOULD_LOSE_DATA,
            Place.of(table.name()),
            "its partitions by "
                + field
                + " begin and end in UTC, so replacing them would take out rows of another "
                + field.transform().word()
                + " in "
                + definition.zone(),
            "partition by a date or a timestamp, which is local; set the table's 'zone' to UTC; or"
                + " use 'overwrite-scope: table'");
      }
    }
  }

  /** Whether a load's rows would come into a partition that was overwritten after it. */
  boolean meetsLaterOverwrite(LakeTable table, Load load, List<NewFile> files) {
    List<FileScanTask> met = table.planPartitionsOf(files);
    if (met.isEmpty() || !table.layout().definition().trace()) {
      return !met.isEmpty();
    }
    return engine.rowsByLoad(table, met).keySet().stream()
        .flatMap(id -> ledger.find(id).stream())
        .anyMatch(other -> other.overwritesAfter(load));
  }

  /**
   * Takes out the rows of a file's earlier loads once more, since another engine's rollback may
   * have brought them back.
   */
  void sweep(Candidate file, boolean replaces, LakeTable table) {
    List<Load> earlier = ledger.past().takenOutFrom(file.source(), table);
    if (!earlier.isEmpty()
        && (replaces
            || earlier.get(0).content().equals(file.content())
            || file.startsWith(earlier.get(0).content()))) {
      earlier.stream()
          .filter(load -> load.rows().loaded() > 0 && load.isTracedIn(table.layout()))
          .forEach(load -> swept.add(load.id()));
    }
  }

  public Map<Long, Outcome> outcomes() {
    return outcomes;
  }

  /** The loads whose rejects go with them. */
  Set<Long> withRejects() {
    return Maps.filterValues(removed, load -> load.rows().rejected() > 0).keySet();
  }

  public RowRemoval changes(LakeTable table, Supplier<Path> newFolder) {
    Set<Long> loads =
        Sets.union(Maps.filterValues(removed, load -> load.rows().loaded() > 0).keySet(), swept);
    RowRemoval removal =
        loads.isEmpty()
            ? new RowRemoval(overwritten, 0)
            : engine.removeLoads(table, loads, newFolder.get());
    Changes changes = removal.changes();
    for (Map.Entry<Long, List<FileScanTask>> load : restored.entrySet()) {
      RowSource rows = new RowSource.Earlier(table.layout(), load.getValue(), load.getKey());
      changes =
          changes.plus(
              engine.write(
                  table.layout(),
                  List.of(Engine.Input.plain(rows, table.layout().definition())),
                  RowObserver.TRUSTING,
                  newFolder.get()));
    }
    return new RowRemoval(changes, removal.rows());
  }
}
