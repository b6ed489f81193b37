package io.firn.jobs.dataflow;

import static java.util.Objects.requireNonNullElse;

import io.firn.core.Glob;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.FileOptions;
import io.firn.core.project.SourceBinding;
import io.firn.core.project.StorePath;
import io.firn.core.state.Disk;
import io.firn.dataflow.flow.FlowDialect;
import io.firn.dataflow.flow.FlowSource;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.files.TableLogs;
import io.firn.ingest.read.FileRows;
import io.firn.ingest.watch.OpenFiles;
import io.firn.jobs.batch.Workers;
import io.firn.lake.Grounds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The files of one source, as they were when they were listed. */
record SourceFiles(StorePath path, Map<Path, Stamp> stamps) {
  static SourceFiles find(
      Workers.Parts parts, Path root, StorePath path, List<String> patterns, FlowSource source)
      throws IOException {
    // The script's patterns apply within a folder, and give way to a binding's own file or pattern.
    boolean isFolder =
        path.path().isEmpty()
            || path.path().endsWith("/")
            || (!patterns.isEmpty() && Files.isDirectory(root.resolve(path.path())));
    List<StorePath> wanted =
        patterns.isEmpty() || !isFolder
            ? List.of(path)
            : patterns.stream()
                .map(pattern -> FlowValues.within(path, pattern.replaceFirst("^/", "")))
                .toList();
    Map<Path, Stamp> stamps = new LinkedHashMap<>();
    Grounds grounds = parts.loading().lake().grounds();
    Predicate<Path> reserved = grounds.reserved();
    for (StorePath each : wanted) {
      Glob glob = Glob.within(root, each.path());
      grounds.requireOpen(glob, Place.of(each));
      List<Path> found =
          parts.outputs().publications().settled(Disk.real(glob.base()), () -> list(glob, each));
      TableLogs.requireNone(
          found.stream().filter(file -> !glob.names(file)).toList(), root.normalize());
      for (Path file : found) {
        Path real = Disk.real(file);
        if (!real.startsWith(Disk.real(root))) {
          throw new FirnException(
              Code.NOT_AUTHORIZED,
              Place.of(file),
              "it is a link that leads out of the store " + path.store(),
              "copy the file there, or make a store of its folder");
        }
        Stamp.of(real)
            .filter(stamp -> isInPeriod(stamp.modified(), source) && !reserved.test(real))
            .ifPresent(stamp -> stamps.put(real, stamp));
      }
    }
    for (Path file : OpenFiles.unfinished(stamps.keySet())) {
      throw OpenFiles.problemOf(file).toException();
    }
    return new SourceFiles(wanted.get(0), stamps);
  }

  /** How to read them: as the binding says, and else as the script does. */
  static FileRows.Request request(
      FlowSource source, SourceBinding binding, long directFromBytes, boolean isOnSpark) {
    FlowDialect script = source.dialect();
    FileOptions given = binding.options();
    Integer headerLine = given.headerLine();
    if (headerLine == null && Boolean.FALSE.equals(script.header())) {
      if (source.skipLines() > 0) {
        throw new BadText(
            "skipLines is not supported for files with no header", "remove those lines");
      }
      headerLine = 0;
    } else if (headerLine == null && (script.header() != null || source.skipLines() > 0)) {
      headerLine = Math.toIntExact(source.skipLines() + 1);
    }
    return new FileRows.Request(
        source.declared(),
        source.drifts()
            ? (source.infersTypes() ? FileRows.Others.TYPED : FileRows.Others.KEPT)
            : (source.validates() ? FileRows.Others.REFUSED : FileRows.Others.DROPPED),
        new FileOptions(
            given.encoding() == null ? script.encoding() : given.encoding(),
            given.delimiter() == null ? script.delimiter() : given.delimiter(),
            given.unquoted(),
            headerLine,
            given.sheet(),
            given.dateFormat(),
            given.decimalMark(),
            given.epochUnit(),
            given.allText() || !source.infersTypes()),
        FlowDialect.escape(binding.escape() == null ? script.escape() : binding.escape()),
        directFromBytes,
        isOnSpark
            ? Optional.empty()
            : Optional.of(
                nullValue(source, binding).isEmpty() ? source.isUnformatted() : any -> false));
  }

  /** The text that stands for null in CSV, as an empty field does. */
  static String nullValue(FlowSource source, SourceBinding binding) {
    return requireNonNullElse(
        binding.nullValue(), requireNonNullElse(source.dialect().nullValue(), ""));
  }

  List<Path> files() {
    return List.copyOf(stamps.keySet());
  }

  void requireUnchanged() {
    stamps.forEach(
        (file, stamp) -> {
          if (!Stamp.of(file).equals(Optional.of(stamp))) {
            throw unsteady(file, "the file changed while it was being read");
          }
        });
  }

  private static List<Path> list(Glob glob, StorePath path) throws IOException {
    List<Path> files = new ArrayList<>();
    FileFinder.walk(glob, folder -> {}, files::add);
    files.removeIf(
        file ->
            FileFinder.isPassedOver(file) && !path.toString().endsWith("/" + file.getFileName()));
    Collections.sort(files);
    return files;
  }

  private static boolean isInPeriod(Instant modified, FlowSource source) {
    return (source.modifiedAfter() == null || !modified.isBefore(source.modifiedAfter()))
        && (source.modifiedBefore() == null || modified.isBefore(source.modifiedBefore()));
  }

  private static FirnException unsteady(Path file, String cause) {
    return new FirnException(
        Code.FILE_UNSTEADY, Place.of(file), cause, "retry the run once it is whole");
  }
}
