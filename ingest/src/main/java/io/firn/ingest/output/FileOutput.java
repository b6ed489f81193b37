package io.firn.ingest.output;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.state.Disk;
import io.firn.core.store.ObjectPath;
import io.firn.core.store.Storage;
import io.firn.engine.Cancellation;
import io.firn.engine.Export;
import io.firn.engine.QueryRun;
import io.firn.engine.QueryStats;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.ledger.Deed;
import io.firn.lake.TableFolder;
import io.firn.sql.query.Statement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way to files in a store.
 *
 * @param shown the folder or the file as the user knows it
 * @param path its real path
 * @param sparesAppends whether to refuse rather than replace files that were appended
 */
public record FileOutput(
    String shown, Path path, Export export, Manner manner, boolean sparesAppends) {
  /** What becomes of the files that are there. */
  public enum Manner {
    APPEND,
    REPLACE_PARTITIONS,
    REPLACE_FOLDER,
    /** The path is that of one file, which keeps the rows' order. */
    REPLACE_FILE
  }

  Staged stage(
      QueryRun run, Statement rows, Path scratch, Outputs outputs, Cancellation cancellation)
      throws IOException {
    Statement stored = export.check(rows);
    Path written = scratch.resolve("files");
    long count;
    if (manner == Manner.REPLACE_FILE) {
      Path file = Files.createDirectory(written).resolve("file");
      count = export.writeOne(run, stored, file, scratch);
      Files.move(file, written.resolve(path.getFileName()));
    } else {
      count = export.write(run, stored, Files.createDirectory(written), scratch);
      StoreDisk.reveal(written);
      name(written, count);
    }
    return stage(written, run.stats(count, true), outputs, cancellation);
  }

  /**
   * Stages files that are already in the export's form, as the parts of a folder, in the order of
   * their names.
   */
  public Staged adopt(
      List<Path> files, long rows, Path scratch, Outputs outputs, Cancellation cancellation)
      throws IOException {
    Path written = Files.createDirectory(scratch.resolve("files"));
    for (Path file : files) {
      Files.move(file, written.resolve(file.getFileName()));
    }
    name(written, rows);
    return stage(
        written, new QueryStats(rows, true, 0, 0, 0, 0, 0, List.of()), outputs, cancellation);
  }

  private Staged stage(Path written, QueryStats stats, Outputs outputs, Cancellation cancellation)
      throws IOException {
    List<Path> files = Disk.filesBelow(written);
    Delivered outcome =
        Delivered.of(shown, stats, Lists.transform(files, file -> file.toFile().length()));
    Path staged = outputs.publications().stage(written, folder());
    Path local = staged instanceof ObjectPath ? written : staged;
    Staged ready =
        new Staged() {
          @Override
          public QueryStats stats() {
            return stats;
          }

          @Override
          public List<String> files() {
            return Lists.transform(files, file -> written.relativize(file).toString());
          }

          @Override
          public Delivered publish(@Nullable Deed deed) throws IOException {
            Set<Path> gone = new HashSet<>();
            Delivered published =
                outputs
                    .publications()
                    .settled(
                        folder(),
                        () -> {
                          Replaced replaced = replaced(local, outputs);
                          gone.addAll(replaced.files);
                          Delivered done =
                              outcome.replacing(replaced.files.size(), notesOn(replaced.foreign));
                          cancellation.throwIfCancelled();
                          outputs
                              .publications()
                              .decide(
                                  staged,
                                  local,
                                  folder(),
                                  replaced.files,
                                  deed == null ? null : deed.giving(done));
                          return done;
                        });
            return published.replacing(published.filesReplaced(), sweep(gone, outputs));
          }

          @Override
          public void close() throws IOException {
            outputs.publications().drop(staged);
          }
        };
    // What can be refused is refused now, before any other output of the job is published.
    try {
      outputs.publications().settled(folder(), () -> replaced(local, outputs));
    } catch (IOException | RuntimeException e) {
      ready.close();
      throw e;
    }
    return ready;
  }

  /** Gives a note if it fails, since the files are published and upkeep sweeps again. */
  private static List<String> sweep(Set<Path> replaced, Outputs outputs) {
    try {
      outputs.kept().sweep(replaced);
      return List.of();
    } catch (IOException | RuntimeException e) {
      return List.of(Problem.of(e).get(0).sentence());
    }
  }

  Path folder() {
    return manner == Manner.REPLACE_FILE ? requireNonNull(path.getParent()) : path;
  }

  /**
   * A result of no rows leaves a file of none where it replaces all, which still has its columns.
   */
  private void name(Path written, long rows) throws IOException {
    String token = manner == Manner.APPEND ? UUID.randomUUID().toString().replace("-", "") : null;
    Multiset<Path> folders = HashMultiset.create();
    for (Path file : Disk.filesBelow(written)) {
      if (rows == 0 && manner == Manner.APPEND) {
        Files.delete(file);
      } else {
        Files.move(
            file,
            file.resolveSibling(
                PublishedFiles.partName(
                    token, folders.add(requireNonNull(file.getParent()), 1), export.extension())));
      }
    }
  }

  private Replaced replaced(Path staged, Outputs outputs) {
    // One listing of an object store answers for all partitions. Without any, few names matter.
    boolean isWide = manner == Manner.REPLACE_FOLDER || !export.partitionBy().isEmpty();
    Path top = isWide ? Storage.listed(folder()) : Storage.pinned(folder());
    try {
      PublishedFiles published = new PublishedFiles(outputs.state());
      Replaced replaced = new Replaced(published);
      switch (manner) {
        case REPLACE_FILE ->
            Optional.of(top.resolve(path.getFileName()))
                .filter(published::isOwn)
                .ifPresent(replaced.files::add);
        case REPLACE_FOLDER -> replaced.addAllIn(top);
        case APPEND, REPLACE_PARTITIONS ->
            replaced.addPartitions(staged, top, export.partitionBy(), manner != Manner.APPEND);
      }
      if (sparesAppends && replaced.files.stream().anyMatch(PublishedFiles::wasAppended)) {
        throw new FirnException(
            Code.WOULD_LOSE_DATA,
            Place.of(shown),
            "it has files that were appended, and the job does not say what becomes of them",
            "give the job a 'mode': append or overwrite");
      }
      for (Path file : Disk.filesBelow(staged)) {
        requireWay(top.resolve(staged.relativize(file)), replaced.files);
      }
      for (Path file : replaced.files) {
        requireWay(file, replaced.files);
      }
      return replaced;
    } catch (BadText e) {
      throw e.at(Code.CONFLICT, Place.of(shown)).toException();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Once it is decided, a publication must be able to finish. */
  private void requireWay(Path file, Set<Path> going) throws IOException {
    // In an object store, only a file of the very name is in the way.
    boolean isObject = file instanceof ObjectPath;
    Path found = file;
    while (!isObject && !Files.exists(found, LinkOption.NOFOLLOW_LINKS)) {
      found = requireNonNull(found.getParent());
    }
    if (found.equals(file)
        ? !going.contains(file) && (!isObject || Stamp.of(file).isPresent())
        : !Files.isDirectory(found, LinkOption.NOFOLLOW_LINKS)) {
      throw new BadText(
          found + " is in the way, and Firn did not write it as it is",
          "move it away, or write somewhere else");
    }
    Path folder = found.equals(file) ? requireNonNull(file.getParent()) : found;
    if (!Files.isWritable(folder) || TableFolder.encloses(folder)) {
      throw new AccessDeniedException(folder.toString());
    }
  }

  private List<String> notesOn(List<Path> foreign) {
    return foreign.isEmpty()
        ? List.of()
        : List.of(
            "left "
                + Words.count(foreign.size(), "file")
                + " that Firn did not write, such as "
                + path.relativize(foreign.get(0)));
  }
}
