package io.firn.lake;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.MoreExecutors;
import io.firn.core.state.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;

/** One numbered batch on its way into a table. It lands at most once, however often it is tried. */
public final class Commit {
  static final String BATCH_PROPERTY = "firn.batch";

  private final LakeTable base;
  private final Marker marker;
  private final Table table;
  private final PendingUpdate<?> update;

  /**
   * Moves the new files into the table's folder, durably. No reader sees them before {@link #land}.
   */
  public Commit(LakeTable base, Changes changes, Marker marker) {
    this.base = base;
    this.marker = marker;
    this.table =
        new BaseTable(new MarkingOperations(base.operations(), marker), base.name().toString());
    this.update =
        changes.rollsBackTo() == null
            ? snapshot(changes)
            : table.manageSnapshots().rollbackTo(changes.rollsBackTo());
  }

  private SnapshotUpdate<?> snapshot(Changes changes) {
    List<NewFile> files = publish(changes.added());
    boolean onlyAppends =
        changes.dropped().isEmpty() && files.stream().allMatch(file -> file.deletesFrom() == null);
    SnapshotUpdate<?> snapshot = onlyAppends ? append(files) : rowDelta(files, changes);
    snapshot.set(BATCH_PROPERTY, marker.token());
    // Iceberg waits for its thread pool in sleeps of 10 ms, which would be most of a small commit.
    ExecutorService thisThread = MoreExecutors.newDirectExecutorService();
    snapshot.scanManifestsWith(thisThread);
    snapshot.writeManifestsWith(thisThread, 1);
    return snapshot;
  }

  /** The snapshot that a batch made, if the table still has it. */
  public static Optional<Long> snapshotOf(LakeTable table, String token) {
    return Lists.reverse(table.metadata().snapshots()).stream()
        .filter(snapshot -> token.equals(snapshot.summary().get(BATCH_PROPERTY)))
        .findFirst()
        .map(Snapshot::snapshotId);
  }

  /** Tries to commit. An exception says nothing of the outcome: only the table's marker does. */
  public void land() {
    update.commit();
  }

  private List<NewFile> publish(List<NewFile> files) {
    Path folder = base.folder().resolve("data");
    List<NewFile> published = new ArrayList<>();
    try {
      Disk.createFolders(folder);
      for (NewFile file : files) {
        Path target =
            folder.resolve(
                String.format(
                    Locale.ROOT,
                    "%s-%05d%s.parquet",
                    marker.token(),
                    published.size(),
                    file.deletesFrom() == null ? "" : "-deletes"));
        Disk.sync(Files.move(file.path(), target));
        published.add(
            new NewFile(
                target, file.bytes(), file.partition(), file.metrics(), file.deletesFrom()));
      }
      Disk.sync(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return published;
  }

  private AppendFiles append(List<NewFile> files) {
    AppendFiles append = table.newAppend();
    files.forEach(file -> append.appendFile(dataFile(file)));
    return append;
  }

  private RowDelta rowDelta(List<NewFile> files, Changes changes) {
    RowDelta delta =
        table
            .newRowDelta()
            .validateFromSnapshot(base.snapshot().orElseThrow().snapshotId())
            .validateDeletedFiles();
    if (changes.claimsTable()) {
      delta.validateNoConflictingDataFiles();
    }
    List<String> touched = new ArrayList<>();
    for (NewFile file : files) {
      DataFile target = file.deletesFrom();
      if (target == null) {
        delta.addRows(dataFile(file));
      } else {
        touched.add(target.location());
        delta.addDeletes(
            FileMetadata.deleteFileBuilder(base.metadata().spec(target.specId()))
                .ofPositionDeletes()
                .withPath(file.path().toString())
                .withPartition(file.partition())
                .withFileSizeInBytes(file.bytes())
                .withMetrics(file.metrics())
                .withReferencedDataFile(target.location())
                .build());
      }
    }
    for (FileScanTask task : changes.dropped()) {
      delta.removeRows(task.file());
      task.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(delta::removeDeletes);
    }
    // If another engine has meanwhile compacted these files, the deletes would miss their rows.
    return delta.validateDataFilesExist(touched);
  }

  private DataFile dataFile(NewFile file) {
    return DataFiles.builder(base.layout().spec())
        .withPath(file.path().toString())
        .withPartition(file.partition())
        .withFileSizeInBytes(file.bytes())
        .withMetrics(file.metrics())
        .build();
  }
}
