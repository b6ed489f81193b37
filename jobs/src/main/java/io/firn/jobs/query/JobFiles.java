package io.firn.jobs.query;

import com.google.common.base.Suppliers;
import com.google.common.collect.Streams;
import com.google.common.io.Closer;
import io.firn.core.Glob;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.FileSource;
import io.firn.core.project.StorePath;
import io.firn.core.state.Disk;
import io.firn.core.state.Scratch;
import io.firn.core.store.ObjectPath;
import io.firn.core.store.Origin;
import io.firn.engine.FileTable;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.TableLogs;
import io.firn.ingest.output.KeptFiles;
import io.firn.ingest.output.StoreTable;
import io.firn.ingest.watch.OpenFiles;
import io.firn.jobs.batch.Attempt;
import io.firn.jobs.batch.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The files that one go at a job reads as tables. Each set is listed when a statement first names
 * it, and stays as it was then.
 */
final class JobFiles implements AutoCloseable {
  private final Workers.Parts parts;
  private final Attempt attempt;
  private final @Nullable TableName into;
  private final Closer held = Closer.create();

  JobFiles(Workers.Parts parts, Attempt attempt, @Nullable TableName into) {
    this.parts = parts;
    this.into = into;
    this.attempt = attempt;
  }

  Map<String, Supplier<FileTable>> tables(Map<String, FileSource> sources) {
    Map<String, Supplier<FileTable>> tables = new HashMap<>();
    sources.forEach(
        (name, source) ->
            tables.put(name.toLowerCase(Locale.ROOT), Suppliers.memoize(() -> open(name, source))));
    return tables;
  }

  private FileTable open(String name, FileSource written) {
    try {
      StorePath path = attempt.properties().pattern(written.from());
      Path top = Disk.real(attempt.live().root(path.store()));
      Glob glob = Glob.within(top, path.path());
      if (!Disk.real(glob.base()).equals(glob.base())) {
        throw new FirnException(
            Code.NOT_AUTHORIZED,
            Place.of(path),
            "this leads through a link",
            "declare the folder that it leads to as a store, and name that");
      }
      parts.loading().lake().grounds().requireOpen(glob, Place.of(path));
      held.register(parts.loading().lake().reads().begin());
      Scratch.Folder scratch = parts.loading().scratch().newFolder();
      held.register(scratch::close);
      List<KeptFiles.Listed> files =
          top instanceof ObjectPath
              ? fetch(glob, top, scratch.path())
              : parts.outputs().kept().list(glob.base(), () -> walk(glob, top));
      requireFinished(files);
      FileTable table =
          new StoreTable(
                  parts.loading().on(attempt.spark()),
                  name,
                  new FileSource(path, written.columns(), written.options()),
                  zone(),
                  top,
                  scratch.path(),
                  attempt.log())
              .of(files);
      attempt.log().accept(name + " is " + Words.count(files.size(), "file") + " of " + path);
      return table;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ZoneId zone() {
    return Optional.ofNullable(into)
        .flatMap(parts.loading().lake()::find)
        .map(table -> table.layout().definition().zone())
        .orElse(ZoneOffset.UTC);
  }

  /** Local copies outlast a replacement, as second names would. */
  private List<KeptFiles.Listed> fetch(Glob glob, Path top, Path scratch) throws IOException {
    List<Path> files = parts.outputs().publications().settled(glob.base(), () -> walk(glob, top));
    List<Path> copies = parts.loading().lake().storage().cache().fetch(files, scratch);
    for (int i = 0; attempt.spark() != null && i < files.size(); i++) {
      Origin.note(copies.get(i), (ObjectPath) files.get(i));
    }
    return Streams.zip(files.stream(), copies.stream(), KeptFiles.Listed::new).toList();
  }

  /** As Athena does, it passes over names that start with an underscore, unless one is named. */
  private List<Path> walk(Glob glob, Path top) throws IOException {
    List<Path> found = new ArrayList<>();
    FileFinder.walk(glob, folder -> {}, found::add);
    List<Path> files = new ArrayList<>();
    List<Path> left = new ArrayList<>();
    Predicate<Path> closed = parts.loading().lake().grounds().privatePlaces();
    for (Path file : found) {
      FileFinder.requireTextName(file);
      boolean isMarker = Files.size(file) == 0 && !file.toString().endsWith(".parquet");
      if (!FileFinder.isPassedOver(file) && !isMarker && !closed.test(file)) {
        boolean isHidden =
            !glob.names(file)
                && Streams.stream(glob.base().relativize(file))
                    .anyMatch(part -> part.toString().matches("_[^=]*"));
        (isHidden || Files.isSymbolicLink(file) ? left : files).add(file);
      }
    }
    if (!left.isEmpty()) {
      attempt
          .log()
          .accept(
              "passed over "
                  + Words.count(left.size(), "file")
                  + " behind a link or an underscore, such as "
                  + Collections.min(left));
    }
    Collections.sort(files);
    TableLogs.requireNone(files.stream().filter(file -> !glob.names(file)).toList(), top);
    return files;
  }

  private static void requireFinished(List<KeptFiles.Listed> files) {
    for (Path file :
        OpenFiles.unfinished(
            files.stream()
                .map(KeptFiles.Listed::content)
                .filter(path -> path.toString().matches("(?is).*\\.([ct]sv|txt|(nd)?jsonl?)"))
                .toList())) {
      throw OpenFiles.problemOf(file).toException();
    }
  }

  @Override
  public void close() throws IOException {
    held.close();
  }
}
