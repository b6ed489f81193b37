package io.firn.jobs.task;

import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Sets;
import io.firn.core.Glob;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.StoreDefinition;
import io.firn.core.project.StorePath;
import io.firn.core.state.Disk;
import io.firn.core.store.AtOnce;
import io.firn.core.store.ObjectPath;
import io.firn.core.store.Storage;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.output.Publications;
import io.firn.ingest.watch.Arrivals;
import io.firn.ingest.watch.Inbox;
import io.firn.ingest.watch.OpenFiles;
import io.firn.jobs.live.Live;
import io.firn.jobs.live.StoreKey;
import io.firn.jobs.live.Watch;
import io.firn.lake.Grounds;
import io.firn.lake.TableFolder;
import io.firn.workflow.rule.Trigger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the files that a job's run is to load, within what the job may read. */
public record LoadSources(
    Supplier<Live> live, Arrivals arrivals, Grounds grounds, Publications publications) {
  /**
   * What an order comes to.
   *
   * @param files each with whether it is provisional
   * @param problems why some sources give no file, which does not hold up the others
   * @param isWhole as for a {@link io.firn.ingest.LoadRequest}
   */
  record Found(Map<Path, Boolean> files, List<Problem> problems, boolean isWhole) {}

  /** Looks at the objects among some sources side by side. What fails is left for {@link #find}. */
  Map<String, Path> lookAhead(Collection<String> sources) {
    Map<String, Path> looked = new ConcurrentHashMap<>();
    try {
      if (sources.size() > 1
          && live.get().stores.values().stream().anyMatch(StoreDefinition::inObjectStore)) {
        AtOnce.forEach(
            sources,
            source -> {
              if (resolve(source) instanceof ObjectPath object && object.blob().isPresent()) {
                // The path keeps the answers that this takes, too.
                boolean unused = TableFolder.holds(object);
                looked.put(source, object);
              }
            });
      }
    } catch (IOException | FirnException e) {
      // It is met again, by the run that it concerns.
    }
    return looked;
  }

  /**
   * The files that are {@code done} are left out, and need not be there any more.
   *
   * @param rule the one that started the run
   * @param overwrites whether it needs all of its files
   */
  Found find(
      String bound,
      List<String> sources,
      @Nullable String rule,
      boolean overwrites,
      Set<Path> done,
      Map<String, Path> looked)
      throws IOException {
    StorePath from = StorePath.parse(bound);
    Glob written = Glob.within(live.get().root(from.store()), from.path());
    Glob allowed = written.at(Disk.real(written.base()));
    Set<Path> listed = new TreeSet<>();
    Set<Path> named = new LinkedHashSet<>();
    List<Problem> problems = new ArrayList<>();
    Predicate<Path> reserved = grounds.reserved();
    boolean isWhole = rule == null;
    if (sources.isEmpty()) {
      grounds.requireOpen(allowed, Place.of(from));
      list(allowed, allowed.base(), listed);
    }
    for (String source : sources) {
      Path path = requireNonNullElseGet(looked.get(source), () -> resolve(source));
      Optional<Set<Path>> marked = markedBy(path, rule);
      if (marked.isPresent()) {
        isWhole = true;
        named.addAll(Sets.filter(marked.get(), allowed::matches));
      } else if (!(Files.isDirectory(path)
          ? path.startsWith(allowed.base())
          : allowed.matches(path))) {
        problems.add(
            new Problem(
                Code.NOT_AUTHORIZED,
                Place.of(source),
                "it is outside " + from + ", which is all that the job may read",
                "name a file there, or widen the job's 'from'"));
      } else if (reserved.test(path)) {
        problems.add(Grounds.refusal(Place.of(source)));
      } else if (Files.isDirectory(path)) {
        list(allowed, path, listed);
      } else {
        named.add(path);
      }
    }
    for (Path file : unmarked(listed)) {
      listed.remove(file);
      if (overwrites) {
        problems.add(
            new Problem(
                Code.FILE_UNSTEADY,
                Place.of(file),
                "it waits for its marker, and an overwrite needs all of its files",
                "run the job again once the marker has come"));
      }
    }
    Map<Path, Boolean> files = new LinkedHashMap<>();
    for (Path file : Sets.difference(Sets.union(named, listed), done)) {
      Optional<Stamp> stamp = Stamp.of(file);
      if (stamp.isEmpty()) {
        problems.add(
            new Problem(
                Code.NOT_FOUND,
                Place.of(file),
                "there is no such file",
                "put it there, and retry the run"));
      } else if (!Files.isReadable(file)) {
        problems.add(
            new Problem(
                Code.NOT_AUTHORIZED,
                Place.of(file),
                "permission is denied",
                "give the user that runs Firn access to it, and retry the run"));
      } else {
        files.put(file, !(file instanceof ObjectPath) && arrivals.isProvisional(file, stamp.get()));
      }
    }
    for (Path file :
        OpenFiles.unfinished(
            Sets.filter(
                files.keySet(),
                file -> listed.contains(file) || files.getOrDefault(file, false)))) {
      files.remove(file);
      problems.add(OpenFiles.problemOf(file));
    }
    return new Found(files, problems, isWhole);
  }

  /** A file whose marker has yet to come may be half written. */
  private Set<Path> unmarked(Set<Path> listed) {
    Live now = live.get();
    Set<Path> unmarked = new TreeSet<>();
    for (Trigger rule : now.rules.values()) {
      if (!listed.isEmpty()
          && rule.definition().doneMarker() != null
          && !now.overwritesByFolder(rule)) {
        for (Watch watch : Watch.of(rule, now, grounds)) {
          unmarked.addAll(
              watch.files().unmarked(listed, files -> arrivals.seenBy(rule.name(), files)));
        }
      }
    }
    return unmarked;
  }

  /** The files of a marker's folder, if a rule has it overwrite as a whole. */
  private Optional<Set<Path>> markedBy(Path marker, @Nullable String rule) throws IOException {
    Live now = live.get();
    Trigger trigger = rule == null ? null : now.rules.get(rule);
    if (trigger != null && now.overwritesByFolder(trigger)) {
      for (Watch watch : Watch.of(trigger, now, grounds)) {
        if (watch.inbox().takes(marker)) {
          return Optional.of(watch.files().markedBy(marker));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * A key is a name as it stands, never a pattern. Links are resolved, so that none can lead out.
   */
  private Path resolve(String source) {
    Live now = live.get();
    StoreKey found = StoreKey.find(source, now).orElseGet(() -> StoreKey.named(source));
    try {
      return Storage.pinned(Disk.real(found.path(now).normalize()));
    } catch (InvalidPathException e) {
      throw new FirnException(
              Code.BAD_CALL, Place.of(source), "this is not a path", "write s3://STORE/KEY")
          .because(e);
    }
  }

  private void list(Glob allowed, Path folder, Set<Path> files) throws IOException {
    List<String> markers =
        live.get().rules.values().stream()
            .flatMap(rule -> Stream.ofNullable(rule.definition().doneMarker()))
            .toList();
    // The walk leaves out tables' folders.
    Predicate<Path> closed = grounds.privatePlaces();
    publications.settled(
        folder,
        () -> {
          FileFinder.walk(
              allowed,
              folder,
              unused -> {},
              file -> {
                if (!FileFinder.isPassedOver(file)
                    && !Files.isSymbolicLink(file)
                    && !closed.test(file)
                    && markers.stream().noneMatch(marker -> Inbox.isMarker(file, marker))) {
                  files.add(file);
                }
              });
          return files;
        });
  }
}
