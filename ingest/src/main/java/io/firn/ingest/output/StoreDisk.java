package io.firn.ingest.output;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import io.firn.core.state.Disk;
import io.firn.core.store.AtOnce;
import io.firn.core.store.ObjectPath;
import io.firn.ingest.files.FileFinder;
import io.firn.lake.Grounds;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** All that publishing does to the files of a store. */
final class StoreDisk {
  /** Holds what is staged or kept. Rules, loads and crawls pass over it. */
  private static final String HIDDEN = ".firn-files";

  private StoreDisk() {}

  /**
   * A new hidden name from which a rename or a link reaches a folder. It lies as near the store's
   * top as it can, where no program that reads the folder meets it.
   */
  static Path hiddenFor(Path folder, Grounds grounds) throws IOException {
    Path top = folder;
    while (!(top instanceof ObjectPath) && !Files.exists(top)) {
      top = requireNonNull(top.getParent());
    }
    if (!grounds.isInStore(top)) {
      Disk.createFolders(folder);
      return hiddenFor(folder, grounds);
    }
    for (Path above = top.getParent();
        above != null
            && grounds.isInStore(above)
            && Files.isWritable(above)
            && device(above).equals(device(top));
        above = above.getParent()) {
      top = above;
    }
    return top.resolve(HIDDEN).resolve(UUID.randomUUID().toString());
  }

  static boolean isHidden(Path file) {
    return file.getParent() != null && file.getParent().endsWith(HIDDEN);
  }

  private static Object device(Path path) throws IOException {
    return path instanceof ObjectPath object
        ? object.getRoot()
        : Files.getAttribute(path, "unix:dev");
  }

  /** Moves a tree durably over an empty folder, on another disk if need be. */
  static void carry(Path from, Path to) throws IOException {
    try {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    } catch (AtomicMoveNotSupportedException otherDisk) {
      PathUtils.copyDirectory(from, to);
    }
    try (Stream<Path> all = Files.walk(to)) {
      AtOnce.forEach(
          Stream.concat(all, Stream.of(requireNonNull(to.getParent()))).toList(), Disk::sync);
    }
  }

  /** Gives a file a second name, or a copy where the store has no links. */
  static void link(Path file, Path second) throws IOException {
    if (file instanceof ObjectPath) {
      Files.copy(file, second);
      return;
    }
    try {
      Files.createLink(second, file);
    } catch (FileSystemException | UnsupportedOperationException noLinks) {
      Path draft = second.resolveSibling(second.getFileName() + ".part");
      Disk.sync(Files.copy(file, draft, StandardCopyOption.REPLACE_EXISTING));
      Files.move(draft, second, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /**
   * Renames what is staged into its place: a new folder as a whole, and a file over the one of its
   * name. It can be repeated after a crash.
   */
  static void merge(Path staged, Path folder, Runnable afterEach) throws IOException {
    Set<Path> changed = new HashSet<>();
    merge(staged, folder, afterEach, changed);
    AtOnce.forEach(changed, Disk::sync);
  }

  private static void merge(Path staged, Path target, Runnable afterEach, Set<Path> changed)
      throws IOException {
    // It may hold a rename that a crash kept from being synced.
    changed.add(requireNonNull(target.getParent()));
    if (Files.isDirectory(staged) && Files.isDirectory(target)) {
      changed.add(target);
      for (Path entry : entries(staged)) {
        merge(entry, target.resolve(entry.getFileName()), afterEach, changed);
      }
    } else {
      Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
      afterEach.run();
    }
  }

  /** Deletes a file, and the folders below a top that this empties. */
  static void remove(Path file, Path top) throws IOException {
    Files.deleteIfExists(file);
    if (file instanceof ObjectPath) {
      return;
    }
    Path folder = requireNonNull(file.getParent());
    while (!folder.equals(top) && entries(folder).isEmpty()) {
      Files.deleteIfExists(folder);
      folder = requireNonNull(folder.getParent());
    }
    if (Files.exists(folder)) {
      Disk.sync(folder);
    }
  }

  /** Deletes what has a hidden name, and the folder of those if it is the last. */
  static void discard(Path hidden) throws IOException {
    if (hidden instanceof ObjectPath object) {
      if (object.blob().isPresent()) {
        Files.delete(hidden);
      } else {
        Disk.deleteTree(hidden);
      }
      return;
    }
    AtOnce.forEach(entries(hidden), Disk::deleteTree);
    Files.deleteIfExists(hidden);
    try {
      Files.deleteIfExists(hidden.getParent());
    } catch (DirectoryNotEmptyException inUse) {
      // The last to leave deletes it.
    }
  }

  /** What a folder holds, in the order of names. Nothing, if it is none. */
  static List<Path> entries(Path folder) throws IOException {
    return folder instanceof ObjectPath || Files.isDirectory(folder)
        ? MoreFiles.listFiles(folder).stream().sorted().toList()
        : List.of();
  }

  /**
   * Renames the new folders that would be taken for unfinished ones, such as {@code
   * sensor=room.temp}.
   */
  static void reveal(Path folder) throws IOException {
    for (Path entry : entries(folder)) {
      if (Files.isDirectory(entry)) {
        reveal(entry);
        if (FileFinder.isPassedOver(entry)) {
          Files.move(
              entry,
              folder.resolve(
                  String.valueOf(entry.getFileName()).replace(".", "%2E").replace("~", "%7E")));
        }
      }
    }
  }
}
