package io.firn.lake;

import com.google.common.base.Suppliers;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.collect.Streams;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A table's rows at one snapshot, under the columns that they had then. */
public final class TableVersion {
  private final TableName name;
  private final TableMetadata metadata;
  private final FileIO io;
  private final @Nullable Snapshot snapshot;
  private final Schema schema;
  private final Supplier<Optional<NameMapping>> nameMapping;

  /** The table as it is now. */
  TableVersion(TableName name, TableMetadata metadata, FileIO io) {
    this(name, metadata, io, metadata.currentSnapshot(), metadata.schema());
  }

  private TableVersion(
      TableName name,
      TableMetadata metadata,
      FileIO io,
      @Nullable Snapshot snapshot,
      Schema schema) {
    this.name = name;
    this.metadata = metadata;
    this.io = io;
    this.snapshot = snapshot;
    this.schema = schema;
    this.nameMapping =
        Suppliers.memoize(
            () ->
                Optional.ofNullable(metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                    .map(NameMappingParser::fromJson));
  }

  public TableName name() {
    return name;
  }

  /** All that is known of the table, whatever the version. */
  public TableMetadata metadata() {
    return metadata;
  }

  public Optional<Snapshot> snapshot() {
    return Optional.ofNullable(snapshot);
  }

  /** The schema, with its columns' names in lower case. */
  public Schema schema() {
    return IcebergTypes.inLowerCase(schema);
  }

  /** The columns as a query sees them. */
  public List<Field> columns() {
    return ((StructType) IcebergTypes.toAthena(schema().asStruct())).fields();
  }

  /** Another version, if the table still has its snapshot. */
  public Optional<TableVersion> at(long id) {
    return Optional.ofNullable(metadata.snapshot(id))
        .map(
            then ->
                new TableVersion(
                    name,
                    metadata,
                    io,
                    then,
                    then.schemaId() == null
                        ? metadata.schema()
                        : metadata.schemasById().getOrDefault(then.schemaId(), metadata.schema())));
  }

  /** The version that a branch or a tag names. */
  public Optional<TableVersion> at(String ref) {
    return Optional.ofNullable(metadata.ref(ref)).map(SnapshotRef::snapshotId).flatMap(this::at);
  }

  /** The version that was current at a time, if the table's log reaches back that far. */
  public Optional<TableVersion> loggedAt(long millis) {
    return Lists.reverse(metadata.snapshotLog()).stream()
        .filter(entry -> entry.timestampMillis() <= millis)
        .findFirst()
        .map(HistoryEntry::snapshotId)
        .flatMap(this::at);
  }

  /** The latest tagged version that was committed by a time. */
  public Optional<TableVersion> taggedBy(long millis) {
    return metadata.refs().values().stream()
        .filter(SnapshotRef::isTag)
        .map(tag -> metadata.snapshot(tag.snapshotId()))
        .filter(tagged -> tagged.timestampMillis() <= millis)
        .max(
            Comparator.comparingLong(Snapshot::timestampMillis)
                .thenComparingLong(Snapshot::sequenceNumber))
        .flatMap(tagged -> at(tagged.snapshotId()));
  }

  public List<ManifestFile> manifests() {
    return snapshot == null ? List.of() : snapshot.allManifests(io);
  }

  /**
   * The files that may hold rows which pass a filter, each with its delete files.
   *
   * @param withStatistics the columns whose bounds and counts the files must give; null for all
   */
  public List<FileScanTask> plan(Expression filter, @Nullable List<String> withStatistics) {
    return snapshot == null ? List.of() : own(scan(snapshot, filter, withStatistics));
  }

  /** The same without statistics. Those of the whole table are remembered. */
  public List<FileScanTask> planQuery(Expression filter) {
    String file = metadata.metadataFileLocation();
    Snapshot read = snapshot;
    return read == null || file == null || filter != Expressions.alwaysTrue()
        ? plan(filter, List.of())
        : own(io().plans().of(file, read.snapshotId(), () -> scan(read, filter, List.of())));
  }

  private List<FileScanTask> own(List<FileScanTask> tasks) {
    return tasks.stream().<FileScanTask>map(task -> new PlannedFile(task, this, Map.of())).toList();
  }

  private List<FileScanTask> scan(
      Snapshot snapshot, Expression filter, @Nullable List<String> withStatistics) {
    TableScan scan =
        new BaseTable(new StaticTableOperations(metadata, io), name.toString())
            .newScan()
            // So that a filter never passes over an equality delete for the values that it does not
            // compare.
            .ignoreResiduals()
            .filter(ScanFilter.of(filter, schema, metadata.schema()));
    if (!snapshot.equals(metadata.currentSnapshot())) {
      scan = scan.useSnapshot(snapshot.snapshotId());
    }
    if (withStatistics == null) {
      scan = scan.includeColumnStats();
    } else if (!withStatistics.isEmpty()) {
      scan = scan.includeColumnStats(withStatistics);
    }
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      // Files come in no order of their own; this one gives a small table's rows as they were
      // loaded.
      return Streams.stream(tasks)
          .sorted(
              Comparator.comparing((FileScanTask task) -> task.file().dataSequenceNumber())
                  .thenComparing(task -> task.file().location()))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (NotFoundException e) {
      throw lost(e);
    }
  }

  /** Gives field ids to the columns of files that have none. */
  Optional<NameMapping> nameMapping() {
    return nameMapping.get();
  }

  TableFileIO io() {
    return (TableFileIO) io;
  }

  FirnException lost(Exception cause) {
    return new FirnException(
            Code.IO_FAILED,
            Place.of(name),
            "a file of the table cannot be read: " + cause.getMessage(),
            "restore the file, or read a version of the table that does not need it")
        .because(cause);
  }

  /** The refusal of something that another engine has put into the table. */
  public FirnException unreadable(String cause, String fix) {
    return new FirnException(
        Code.UNSUPPORTED, Place.of(name), "the table cannot be read: " + cause, fix);
  }

  /** The earlier names of the columns and nested fields, by the ones that they have now. */
  public Multimap<String, String> formerNames() {
    Multimap<String, String> names = LinkedHashMultimap.create();
    for (Schema earlier : metadata().schemas()) {
      TypeUtil.indexById(earlier.asStruct())
          .forEach(
              (id, then) -> {
                Types.NestedField now = metadata().schema().findField(id);
                if (now != null && !now.name().equals(then.name())) {
                  names.put(now.name(), then.name());
                }
              });
    }
    return names;
  }

  /** The columns that the table had and has no more, though it may have others of their names. */
  public List<String> droppedColumns() {
    return metadata().schemas().stream()
        .flatMap(earlier -> earlier.columns().stream())
        .filter(column -> metadata().schema().findField(column.fieldId()) == null)
        .map(Types.NestedField::name)
        .distinct()
        .toList();
  }
}
