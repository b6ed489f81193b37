package io.firn.lake;

import io.firn.core.store.ObjectPath;
import io.firn.core.store.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsBulkOperations;

/**
 * The files of tables, on a disk or in an object store. Only those on the grounds can be reached.
 */
final class TableFileIO implements SupportsBulkOperations {
  private static final long serialVersionUID = 1;

  private final transient Grounds grounds;
  private final transient MetadataObjects objects;
  private final transient RecentPlans plans;
  private final transient Function<String, Optional<Path>> find;
  private final transient Predicate<Path> mayDelete;

  TableFileIO(Grounds grounds) {
    this(grounds, new MetadataObjects(), new RecentPlans(), grounds::find, file -> true);
  }

  private TableFileIO(
      Grounds grounds,
      MetadataObjects objects,
      RecentPlans plans,
      Function<String, Optional<Path>> find,
      Predicate<Path> mayDelete) {
    this.grounds = grounds;
    this.objects = objects;
    this.plans = plans;
    this.find = find;
    this.mayDelete = mayDelete;
  }

  /**
   * A commit that Iceberg takes for failed may have landed, so its clean-up must delete nothing.
   */
  FileIO deletingNothing() {
    return new TableFileIO(grounds, objects, plans, find, file -> false);
  }

  /** A table's metadata can name any file, another table's too. */
  TableFileIO deletingOnlyIn(Supplier<String> folder) {
    return new TableFileIO(
        grounds,
        objects,
        plans,
        find,
        file -> find.apply(folder.get()).filter(file::startsWith).isPresent());
  }

  /** Also reaches the folder that an outside catalog has chosen, with the keys that it lends. */
  TableFileIO ofOutsideTable(Supplier<String> folder, Supplier<Storage> storage) {
    return new TableFileIO(
            grounds,
            objects,
            plans,
            location ->
                grounds
                    .findWithin(folder.get(), location, storage.get())
                    .or(() -> find.apply(location)),
            mayDelete)
        .deletingOnlyIn(folder);
  }

  /** The file or the folder at a location, as that spells it, if it is within reach. */
  Path require(String location) {
    Path found = find.apply(location).orElseThrow(() -> grounds.beyond(location));
    return found instanceof ObjectPath ? found : grounds.path(location);
  }

  /** The same for a location that need not be within reach. */
  Path path(String location) {
    Path path = grounds.path(location);
    return path instanceof ObjectPath ? find.apply(location).orElse(path) : path;
  }

  RecentPlans plans() {
    return plans;
  }

  Storage storage() {
    return grounds.storage();
  }

  @Override
  public InputFile newInputFile(String location) {
    // The catalog checked these when it took them. A table whose store is gone can so be dropped.
    return at(location, location.endsWith(".metadata.json") ? path(location) : require(location))
        .toInputFile();
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return at(location, require(location));
  }

  /** A file keeps its location as it was written, since the catalog compares locations as text. */
  private OutputFile at(String location, Path file) {
    return file instanceof ObjectPath object
        ? objects.at(location, object)
        : new SyncedFile(location, file);
  }

  @Override
  public void deleteFile(String location) {
    try {
      if (find.apply(location).filter(mayDelete).isPresent()) {
        Path file = path(location);
        Files.deleteIfExists(file);
        if (file instanceof ObjectPath object) {
          objects.forget(object);
        } else {
          // Hadoop's checksum is part of its file.
          Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Spares each commit a wait for Iceberg's thread pool. */
  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  /** In the wording of Iceberg's other file systems, which clients go by. */
  static NotFoundException missing(String location, Exception cause) {
    return new NotFoundException(cause, "Failed to open input stream for file: %s", location);
  }

  /** Reads a metadata file into memory, if it is an object and is there. */
  void prefetch(String location) {
    try {
      newInputFile(location).getLength();
    } catch (NotFoundException lost) {
      // Its next reader reports that.
    }
  }
}
