package io.firn.lake;

import com.google.common.collect.Lists;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.StructLikeSet;

/** A table as it was at one moment. */
public final class LakeTable {
  private final TableName name;
  private final TableMetadata metadata;
  private final TableOperations operations;
  private final Layout layout;

  LakeTable(TableName name, TableMetadata metadata, TableOperations operations) {
    this.name = name;
    this.metadata = metadata;
    this.operations = operations;
    this.layout = Layout.of(metadata);
  }

  public TableName name() {
    return name;
  }

  /** Tells this table from an earlier one of the same name. */
  public String id() {
    return metadata.uuid();
  }

  public Layout layout() {
    return layout;
  }

  public Optional<Snapshot> snapshot() {
    return Optional.ofNullable(metadata.currentSnapshot());
  }

  /** Where a writer's last commit left it, if it has made one. */
  public Optional<Marker> marker(String writer) {
    return Marker.read(metadata, writer);
  }

  /** The files that may hold rows which pass a filter, each with its delete files. */
  public List<FileScanTask> plan(Expression filter) {
    return plan(filter, List.of());
  }

  /** Plans a scan whose files also give the bounds and counts of some columns. */
  public List<FileScanTask> plan(Expression filter, List<String> withStatistics) {
    return plan(
        scan ->
            withStatistics.isEmpty()
                ? scan.filter(filter)
                : scan.filter(filter).includeColumnStats(withStatistics));
  }

  /** The files of an earlier snapshot, if the table still has it. */
  public Optional<List<FileScanTask>> planAt(long snapshot) {
    return Optional.ofNullable(metadata.snapshot(snapshot))
        .map(unused -> plan(scan -> scan.useSnapshot(snapshot)));
  }

  /**
   * Whether a load made the table from its files, and neither a project nor another engine has had
   * a say in it.
   */
  public boolean isOnlyInferred() {
    return metadata.properties().containsKey(Layout.INFERRED_PROPERTY)
        && metadata.snapshots().stream()
            .allMatch(snapshot -> snapshot.summary().containsKey(Commit.BATCH_PROPERTY));
  }

  private List<FileScanTask> plan(UnaryOperator<TableScan> narrow) {
    NestedNames.findReused(metadata.schemas(), metadata.schema())
        .ifPresent(
            field -> {
              throw unreadable(
                  "its nested field " + Words.quote(field) + " was renamed or added again");
            });
    TableScan scan =
        new BaseTable(new StaticTableOperations(metadata, operations.io()), name.toString())
            .newScan();
    try (CloseableIterable<FileScanTask> tasks = narrow.apply(scan).planFiles()) {
      List<FileScanTask> files = Lists.newArrayList(tasks);
      if (files.stream()
          .flatMap(file -> file.deletes().stream())
          .anyMatch(deletes -> deletes.content() == FileContent.EQUALITY_DELETES)) {
        throw unreadable("another engine wrote equality deletes into it");
      }
      // Files come in no order of their own; this one gives a small table's rows as they were
      // loaded.
      files.sort(
          Comparator.comparing((FileScanTask task) -> task.file().dataSequenceNumber())
              .thenComparing(task -> task.file().location()));
      return files;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FirnException unreadable(String cause) {
    return new FirnException(
        Code.UNSUPPORTED,
        Place.of(name),
        "the table cannot be read: " + cause,
        "read it with the engine that changed it");
  }

  Path folder() {
    return SyncedFileIO.path(metadata.location());
  }

  TableMetadata metadata() {
    return metadata;
  }

  TableOperations operations() {
    return operations;
  }

  /** The live files that may share a partition with some new ones. */
  public List<FileScanTask> planPartitionsOf(List<NewFile> files) {
    PartitionSpec spec = layout().spec();
    StructLikeSet partitions = StructLikeSet.create(spec.partitionType());
    files.forEach(file -> partitions.add(file.partition()));
    return plan(Expressions.alwaysTrue()).stream()
        .filter(
            task -> task.spec().specId() != spec.specId() || partitions.contains(task.partition()))
        .toList();
  }
}
