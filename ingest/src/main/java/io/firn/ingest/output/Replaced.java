package io.firn.ingest.output;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.state.Disk;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.KeyFolders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the files of a folder that an overwrite takes away: Firn's own parts, in the folder or in
 * its key=value folders. Any other folder within it may be another job's.
 */
final class Replaced {
  final Set<Path> files = new HashSet<>();

  /** Other people's files among those, which stay. */
  final List<Path> foreign = new ArrayList<>();

  private final PublishedFiles published;

  Replaced(PublishedFiles published) {
    this.published = published;
  }

  void addAllIn(Path folder) throws IOException {
    for (Path entry : StoreDisk.entries(folder)) {
      if (keyOf(entry).isPresent()) {
        addAllIn(entry);
      } else if (PublishedFiles.isPart(entry) && published.isOwn(entry)) {
        files.add(entry);
      } else if (Files.isRegularFile(entry)
          && !FileFinder.isPassedOver(entry)
          && !published.isOwn(entry)) {
        foreign.add(entry);
      }
    }
  }

  /**
   * Walks the partitions that are staged. Throws {@link BadText} if the folder has Firn's rows in
   * other kinds of partitions, which might be the same rows.
   */
  void addPartitions(Path staged, Path folder, List<String> keys, boolean overwrites)
      throws IOException {
    if (keys.isEmpty()) {
      if (overwrites) {
        addAllIn(folder);
      }
      return;
    }
    for (Path entry : StoreDisk.entries(folder)) {
      if (keyOf(entry)
          .map(key -> !key.equalsIgnoreCase(keys.get(0)) && holdsParts(entry))
          .orElse(PublishedFiles.isPart(entry))) {
        throw new BadText(
            "the folder is not partitioned by "
                + Words.quote(keys.get(0))
                + ": it holds "
                + Words.quote(String.valueOf(entry.getFileName())),
            "replace all of it with 'overwrite-scope: table', or write to another folder");
      }
    }
    for (Path partition : StoreDisk.entries(staged)) {
      addPartitions(
          partition,
          folder.resolve(partition.getFileName()),
          keys.subList(1, keys.size()),
          overwrites);
    }
  }

  private static boolean holdsParts(Path folder) {
    try {
      return Disk.filesBelow(folder).stream().anyMatch(PublishedFiles::isPart);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Optional<String> keyOf(Path entry) {
    String name = String.valueOf(entry.getFileName());
    return name.contains("=") && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
        ? Optional.of(KeyFolders.decode(name.substring(0, name.indexOf('='))))
        : Optional.empty();
  }
}
