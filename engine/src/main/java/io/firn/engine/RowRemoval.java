package io.firn.engine;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.firn.core.project.TableDefinition;
import io.firn.lake.Changes;
import io.firn.lake.LakeTable;
import io.firn.lake.NewFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** The changes that take rows out of a table, and how many rows that is. */
public record RowRemoval(Changes changes, long rows) {
  private static final Schema DELETES =
      new Schema(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);

  /** A file that holds only these loads is dropped unread. The others get position deletes. */
  static RowRemoval ofLoads(DuckDb db, LakeTable table, Set<Long> loads, Path folder) {
    Types.NestedField trace = table.layout().schema().findField(TableDefinition.LOAD_COLUMN);
    List<FileScanTask> dropped = new ArrayList<>();
    List<FileScanTask> shared = new ArrayList<>();
    for (FileScanTask task :
        table.plan(
            Expressions.and(
                Expressions.in(trace.name(), loads),
                Expressions.and(
                    // Iceberg ignores a long IN list when it prunes.
                    Expressions.greaterThanOrEqual(trace.name(), Collections.min(loads)),
                    Expressions.lessThanOrEqual(trace.name(), Collections.max(loads)))),
            List.of(trace.name()))) {
      (task.deletes().isEmpty() && holdsOnly(task.file(), trace.fieldId(), loads)
              ? dropped
              : shared)
          .add(task);
    }
    String condition =
        loads.stream()
            .map(String::valueOf)
            .collect(joining(", ", "f" + trace.fieldId() + " IN (", ")"));
    List<NewFile> deletes =
        shared.isEmpty()
            ? List.of()
            : positionDeletes(db, shared, List.of(trace), condition, folder);
    return new RowRemoval(
        Changes.of(deletes, dropped),
        dropped.stream().mapToLong(task -> task.file().recordCount()).sum()
            + deletes.stream().mapToLong(file -> file.metrics().recordCount()).sum());
  }

  /**
   * One sorted delete file for each data file that has live rows which meet a condition on some
   * columns.
   */
  private static List<NewFile> positionDeletes(
      DuckDb db,
      List<FileScanTask> tasks,
      List<Types.NestedField> columns,
      String condition,
      Path folder) {
    String select =
        "SELECT location AS file_path, pos, task FROM (FROM (%s) WHERE %s) JOIN (%s) USING (task)"
            .formatted(ScanSql.liveRows(columns, tasks), condition, ScanSql.locations(tasks));
    return ParquetWriter.write(db, select, DELETES, List.of("task"), "pos", folder).stream()
        .map(
            written -> {
              DataFile target =
                  tasks
                      .get(Integer.parseInt((String) requireNonNull(written.keys().get("task"))))
                      .file();
              // Older readers match a delete file to its data file by these bounds, uncut.
              int path = MetadataColumns.DELETE_FILE_PATH.fieldId();
              Map<Integer, ByteBuffer> bounds =
                  Map.of(path, Conversions.toByteBuffer(Types.StringType.get(), target.location()));
              return new NewFile(
                  written.path(),
                  written.bytes(),
                  target.partition(),
                  new Metrics(
                      written.metrics().recordCount(), null, null, null, null, bounds, bounds),
                  target);
            })
        .toList();
  }

  private static boolean holdsOnly(DataFile file, int field, Set<Long> loads) {
    if (file.lowerBounds() == null
        || file.nullValueCounts() == null
        || !file.lowerBounds().containsKey(field)
        || file.nullValueCounts().getOrDefault(field, 1L) > 0) {
      return false;
    }
    long lowest =
        Conversions.<Long>fromByteBuffer(Types.LongType.get(), file.lowerBounds().get(field));
    long highest =
        Conversions.<Long>fromByteBuffer(Types.LongType.get(), file.upperBounds().get(field));
    return LongStream.rangeClosed(lowest, highest).allMatch(loads::contains);
  }
}
