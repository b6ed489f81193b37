package io.firn.ingest;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.firn.core.store.ObjectPath;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.lake.LakeTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A request's files, divided among commits.
 *
 * @param skipped the objects that the table has in the very version, which need no download
 */
record Portions(List<Load> skipped, List<List<Arrival>> commits) {
  /** A commit's objects all lie on the local disk at once. */
  private static final long DOWNLOAD_BYTES = 4L << 30;

  static Portions of(LoadRequest request, Loader.Parts parts) {
    List<Arrival> files = request.files();
    if (request.options().overwrites()) {
      return new Portions(List.of(), Lists.partition(files, Integer.MAX_VALUE));
    }
    if (files.stream().noneMatch(file -> file.path() instanceof ObjectPath)) {
      return new Portions(List.of(), Lists.partition(files, Loader.FILES_PER_COMMIT));
    }
    Optional<LakeTable> table = parts.lake().find(request.table());
    // A held or failed version of a file is settled only by a round.
    Set<String> unresolved =
        parts.ledger().unresolved().stream().map(Load::source).collect(toSet());
    Portions portions = new Portions(new ArrayList<>(), new ArrayList<>());
    List<Arrival> commit = new ArrayList<>();
    long bytes = 0;
    for (Arrival file : files) {
      String source = file.path().toString();
      Optional<Stamp> stamp =
          Stamp.of(file.path()).filter(unused -> file.path() instanceof ObjectPath);
      Optional<Load> same =
          stamp
              .filter(version -> version.inode() != 0 && !unresolved.contains(source))
              .flatMap(
                  version ->
                      table
                          .flatMap(
                              found ->
                                  parts.ledger().past().loadedFrom(source, found).stream()
                                      .findFirst())
                          .filter(latest -> latest.origin().inode() == version.inode()));
      if (same.isPresent()) {
        portions.skipped.add(same.get().with(Outcome.SKIPPED, Load.Rows.NONE, null, null));
        continue;
      }
      long size = stamp.map(Stamp::bytes).orElse(0L);
      if (commit.isEmpty()
          || commit.size() == Loader.FILES_PER_COMMIT
          || bytes + size > DOWNLOAD_BYTES) {
        commit = new ArrayList<>();
        portions.commits.add(commit);
        bytes = 0;
      }
      commit.add(file);
      bytes += size;
    }
    return portions;
  }
}
