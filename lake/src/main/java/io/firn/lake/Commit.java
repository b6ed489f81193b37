package io.firn.lake;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.MoreExecutors;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.state.Disk;
import io.firn.core.store.AtOnce;
import io.firn.core.store.ObjectPath;
import io.firn.core.store.Transfers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.util.ContentFileUtil;

/** One numbered batch on its way into a table. It lands at most once, however often it is tried. */
public final class Commit {
  static final String BATCH_PROPERTY = "firn.batch";
  static final String TIME_PROPERTY = "firn.at";

  private final LakeTable base;
  private final Marker marker;
  private final Table table;
  private final Runnable update;
  private final Set<String> unused = new HashSet<>();
  private final List<NewFile> published = new ArrayList<>();

  /**
   * Moves the new files into the table's folder, durably. No reader sees them before {@link #land}.
   */
  public Commit(LakeTable base, Changes changes, Marker marker, Instant now) {
    if (base.catalog().address().isPresent() && base.metadata().formatVersion() == 1) {
      throw new FirnException(
          Code.UNSUPPORTED,
          Place.of(base.name()),
          "it has Iceberg's format version 1, in which an outside catalog cannot refuse a late"
              + " commit",
          "set its property 'format-version' to 2 with the engine that made it");
    }
    this.base = base;
    this.marker = marker;
    this.table =
        new BaseTable(
            new MarkingOperations(
                base.operations(),
                marker,
                new AtomicInteger(),
                changes.rollsBackTo() == null ? null : base.snapshot().orElseThrow()),
            base.name().toString());
    this.update =
        changes.rollsBackTo() == null
            ? snapshot(changes, now)::commit
            : rollback(changes.rollsBackTo(), now);
  }

  /**
   * In an outside catalog, a rollback that came late could find its snapshot current again, and
   * move the marker back. So it brings an empty snapshot on no branch, for that one's sequence
   * number.
   */
  private Runnable rollback(long snapshot, Instant now) {
    Transaction transaction = table.newTransaction();
    return () -> {
      if (base.catalog().address().isPresent()) {
        transaction
            .newFastAppend()
            .set(BATCH_PROPERTY, "with " + marker.token())
            .set(TIME_PROPERTY, Long.toString(now.toEpochMilli()))
            .stageOnly()
            .commit();
      }
      transaction.manageSnapshots().rollbackTo(snapshot).commit();
      transaction.commitTransaction();
    };
  }

  private SnapshotUpdate<?> snapshot(Changes changes, Instant now) {
    List<NewFile> files = publish(changes.added());
    boolean onlyAppends =
        changes.premise() == null
            && changes.dropped().isEmpty()
            && files.stream().allMatch(file -> file.deletesFrom() == null);
    SnapshotUpdate<?> snapshot =
        changes.compaction() != null
            ? rewrite(files, changes.dropped(), changes.compaction())
            : onlyAppends ? append(files) : rowDelta(files, changes);
    snapshot.set(BATCH_PROPERTY, marker.token());
    if (Crawled.isInPlace(base)) {
      Crawled.noteLatest(snapshot, base, files);
    }
    snapshot.set(TIME_PROPERTY, Long.toString(now.toEpochMilli()));
    // Iceberg waits for its thread pool in sleeps of 10 ms, which would be most of a small commit.
    ExecutorService thisThread = MoreExecutors.newDirectExecutorService();
    snapshot.deleteWith(unused::add);
    snapshot.scanManifestsWith(thisThread);
    snapshot.writeManifestsWith(thisThread, 1);
    return snapshot;
  }

  /** The snapshot that a batch made, if the table still has it. */
  public static Optional<Long> snapshotOf(LakeTable table, String token) {
    return Lists.reverse(table.metadata().snapshots()).stream()
        .filter(snapshot -> token.equals(Lineage.summaryOf(snapshot).get(BATCH_PROPERTY)))
        .findFirst()
        .map(Snapshot::snapshotId);
  }

  /** Tries to commit. An exception says nothing of the outcome: only the table's marker does. */
  public void land() {
    update.run();
    // Only now is it certain that no earlier try landed. These are its manifests that were merged
    // away, or were of such a try.
    unused.stream()
        .filter(file -> OwnFiles.nameOf(file).startsWith(marker.token()))
        .forEach(this::deleteIfPossible);
  }

  /** Deletes the new files, once it is certain that the commit can never land. */
  public void abandon() {
    published.stream()
        .filter(file -> !file.inPlace())
        .forEach(file -> deleteIfPossible(file.path().toString()));
  }

  /** A new data file as the commit with a token will have it, given its place among the added. */
  public static DataFile onceLanded(LakeTable table, String token, int index, NewFile file) {
    return dataFile(
        table,
        new NewFile(
            table.folder().resolve("data").resolve(OwnFiles.data(token, index, false)),
            file.bytes(),
            file.partition(),
            file.metrics(),
            null));
  }

  /** Whether a snapshot only rewrote files. */
  public static boolean isRewrite(LakeTable table, long snapshot) {
    return Lineage.isRewrite(table.metadata().snapshot(snapshot));
  }

  /** Version 1 has no delete files, and version 3 has another kind. */
  public static boolean takesDeletes(LakeTable table) {
    return table.metadata().formatVersion() == 2;
  }

  /** Refuses to change the rows of a table that takes no deletes. */
  public static void requireTakesDeletes(LakeTable table, Place place) {
    if (!takesDeletes(table)) {
      throw new FirnException(
          Code.UNSUPPORTED,
          place,
          "Firn can change rows only in a table of Iceberg's format version 2",
          "use the engine that made it, or copy it with CREATE TABLE AS");
    }
  }

  /** The snapshot before another, if the table still has that. */
  public static Optional<Long> parentOf(LakeTable table, long snapshot) {
    return Optional.ofNullable(table.metadata().snapshot(snapshot)).map(Snapshot::parentId);
  }

  private List<NewFile> publish(List<NewFile> files) {
    Map<Path, Path> moves = new LinkedHashMap<>();
    Path folder = base.io().require(base.metadata().location()).resolve("data");
    for (NewFile file : files) {
      if (file.inPlace()) {
        published.add(file);
        continue;
      }
      Path target =
          folder.resolve(
              OwnFiles.data(marker.token(), published.size(), file.deletesFrom() != null));
      moves.put(file.path(), target);
      published.add(
          new NewFile(
              target,
              file.bytes(),
              file.partition(),
              file.metrics(),
              file.deletesFrom(),
              file.absorbs()));
    }
    try {
      Disk.createFolders(folder);
      AtOnce.forEach(moves.entrySet(), move -> move(move.getKey(), move.getValue()));
      Disk.sync(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return published;
  }

  private void move(Path file, Path target) throws IOException {
    if (file instanceof ObjectPath) {
      // Spark has staged it, and its session deletes it.
      Transfers.copy(file, target);
      Disk.sync(target);
    } else if (target instanceof ObjectPath object) {
      base.io().storage().cache().upload(file, object);
    } else {
      Disk.sync(Files.move(file, target));
    }
  }

  private AppendFiles append(List<NewFile> files) {
    AppendFiles append = table.newAppend();
    files.forEach(file -> append.appendFile(dataFile(base, file)));
    return append;
  }

  private RowDelta rowDelta(List<NewFile> files, Changes changes) {
    RowDelta delta = table.newRowDelta().validateDeletedFiles();
    Set<String> touched = new HashSet<>();
    files.stream()
        .map(NewFile::deletesFrom)
        .filter(Objects::nonNull)
        .forEach(target -> touched.add(target.location()));
    changes.dropped().forEach(task -> touched.add(task.file().location()));
    Premise premise = changes.premise();
    if (premise == null) {
      delta.validateFromSnapshot(base.snapshot().orElseThrow().snapshotId());
    } else {
      premise.validFrom(base, touched).ifPresent(delta::validateFromSnapshot);
      delta
          .conflictDetectionFilter(premise.filter())
          .validateNoConflictingDataFiles()
          .validateNoConflictingDeleteFiles()
          .set(Premise.READ_PROPERTY, "true");
      touched.addAll(premise.files());
    }
    for (NewFile file : files) {
      DataFile target = file.deletesFrom();
      if (target == null) {
        delta.addRows(dataFile(base, file));
      } else {
        file.absorbs().forEach(delta::removeDeletes);
        delta.addDeletes(deleteFile(file, target));
      }
    }
    for (FileScanTask task : changes.dropped()) {
      touched.remove(task.file().location());
      delta.removeRows(task.file());
      task.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(delta::removeDeletes);
    }
    // If another engine has meanwhile compacted these files, the deletes would miss their rows.
    return delta.validateDataFilesExist(touched);
  }

  private SnapshotUpdate<?> rewrite(
      List<NewFile> files, List<FileScanTask> dropped, Compaction compaction) {
    if (dropped.isEmpty() && compaction.spentDeletes().isEmpty()) {
      return Compaction.ofManifests((BaseTable) table);
    }
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(base.snapshot().orElseThrow().snapshotId());
    Optional.ofNullable(compaction.sequence()).ifPresent(rewrite::dataSequenceNumber);
    dropped.forEach(task -> rewrite.deleteFile(task.file()));
    compaction.spentDeletes().forEach(rewrite::deleteFile);
    for (NewFile file : files) {
      if (file.deletesFrom() == null) {
        rewrite.addFile(dataFile(base, file));
      } else {
        rewrite.addFile(deleteFile(file, file.deletesFrom()));
      }
    }
    return rewrite;
  }

  private DeleteFile deleteFile(NewFile file, DataFile target) {
    PartitionSpec spec = base.metadata().spec(target.specId());
    FormerPartitions.requireTakesDeletes(base, spec);
    return FileMetadata.deleteFileBuilder(spec)
        .ofPositionDeletes()
        .withPath(file.path().toString())
        .withPartition(file.partition())
        .withFileSizeInBytes(file.bytes())
        .withMetrics(file.metrics())
        .withReferencedDataFile(target.location())
        .build();
  }

  private static DataFile dataFile(LakeTable base, NewFile file) {
    return DataFiles.builder(base.layout().spec())
        .withFormat(FileFormat.PARQUET)
        .withPath(file.path().toString())
        .withPartition(file.partition())
        .withFileSizeInBytes(file.bytes())
        .withMetrics(file.metrics())
        .build();
  }

  private void deleteIfPossible(String file) {
    try {
      if (!base.catalog().doesUpkeep()) {
        base.io().deleteFile(file);
      }
    } catch (FirnException | UncheckedIOException e) {
      // What stays is swept as an orphan.
    }
  }
}
