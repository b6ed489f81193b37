package io.firn.ingest.watch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.firn.core.Glob;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.RuleDefinition;
import io.firn.core.store.ObjectPath;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The files that a rule is about.
 *
 * @param glob rooted at the store's real path
 * @param reserved tells the files of Firn and of tables, which never count
 * @param filter what else the rule asks of a file
 * @param isOfMarkers whether it is of their markers instead
 */
public record Inbox(
    Glob glob,
    RuleDefinition rule,
    Predicate<Path> reserved,
    BiPredicate<Path, Stamp> filter,
    boolean isOfMarkers) {
  public Inbox markers() {
    return new Inbox(Glob.under(glob.base(), ""), rule, reserved, (file, stamp) -> true, true);
  }

  /** The files that are there now. */
  public Map<Path, Stamp> list() throws IOException {
    Map<Path, Stamp> files = new TreeMap<>();
    FileFinder.walk(
        glob, folder -> {}, file -> stampOf(file).ifPresent(stamp -> files.put(file, stamp)));
    return files;
  }

  /** Empty unless the file is there, and is one of the rule's. */
  Optional<Stamp> stampOf(Path file) {
    return takes(file)
        ? Stamp.of(file).filter(stamp -> filter.test(file, stamp))
        : Optional.empty();
  }

  public boolean takes(Path file) {
    String marker = rule.doneMarker();
    boolean isMarker = marker != null && isMarker(file, marker);
    return glob.matches(file)
        && (isOfMarkers ? isMarker : !isMarker && !FileFinder.isPassedOver(file))
        && !reserved.test(file);
  }

  /**
   * Why a file waits for its marker, if it does. One from before its last change is an earlier
   * file's.
   */
  Optional<String> awaitedMarker(Path file) {
    List<Path> markers = markersOf(file);
    boolean hasCome =
        nearestMarker(file)
            .flatMap(Inbox::changed)
            .filter(time -> !time.isBefore(changed(file).orElse(Instant.MAX)))
            .isPresent();
    return hasCome || markers.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "its marker " + markers.get(0).getFileName() + " has not come since it was written");
  }

  /** Those of some files that are new to the rule and still wait for their markers. */
  public Set<Path> unmarked(Set<Path> files, Function<Collection<Path>, Map<Path, String>> seen) {
    List<Path> waiting =
        files.stream().filter(file -> takes(file) && awaitedMarker(file).isPresent()).toList();
    Map<Path, String> stamps = seen.apply(waiting);
    return waiting.stream()
        .filter(
            file ->
                stampOf(file).filter(stamp -> !stamp.text().equals(stamps.get(file))).isPresent())
        .collect(toSet());
  }

  /** The files whose nearest marker this is. Throws unless it holds for all of them. */
  public Set<Path> markedBy(Path marker) throws IOException {
    if (Stamp.of(marker).isEmpty()) {
      throw unsteady(marker, "the marker has gone");
    }
    Set<Path> files = new TreeSet<>();
    FileFinder.walk(
        glob,
        requireNonNull(marker.getParent()),
        unused -> {},
        file -> {
          if (stampOf(file).isPresent() && nearestMarker(file).filter(marker::equals).isPresent()) {
            if (Files.isSymbolicLink(file)) {
              throw unsteady(file, "it is a link, which could lead out of the store");
            }
            awaitedMarker(file)
                .ifPresent(
                    why -> {
                      throw unsteady(file, why);
                    });
            files.add(file);
          }
        });
    return files;
  }

  private static FirnException unsteady(Path file, String cause) {
    return new FirnException(
        Code.FILE_UNSTEADY,
        Place.of(file),
        cause,
        "write the marker again once the folder's own files are whole");
  }

  private Optional<Path> nearestMarker(Path file) {
    return markersOf(file).stream().filter(marker -> Stamp.of(marker).isPresent()).findFirst();
  }

  /** The nearest first. Spark marks only the folder above its key=value folders. */
  private List<Path> markersOf(Path file) {
    String marker = rule.doneMarker();
    if (marker == null || isSuffix(marker)) {
      return marker == null ? List.of() : List.of(file.resolveSibling(file.getFileName() + marker));
    }
    List<Path> markers = new ArrayList<>(List.of(file.resolveSibling(marker)));
    for (Path folder = file.getParent();
        folder != null
            && !folder.equals(glob.base())
            && String.valueOf(folder.getFileName()).contains("=");
        folder = folder.getParent()) {
      markers.add(folder.resolveSibling(marker));
    }
    return markers;
  }

  public static boolean isMarker(Path file, String marker) {
    String name = String.valueOf(file.getFileName());
    return isSuffix(marker) ? name.endsWith(marker) : name.equals(marker);
  }

  private static boolean isSuffix(String marker) {
    return marker.startsWith(".");
  }

  /**
   * When a file was last written or renamed. Unlike its time of modification, a copy cannot carry
   * it over.
   */
  static Optional<Instant> changed(Path file) {
    if (file instanceof ObjectPath) {
      return Stamp.of(file).map(Stamp::modified);
    }
    try {
      return Optional.of(((FileTime) Files.getAttribute(file, "unix:ctime")).toInstant());
    } catch (IOException gone) {
      return Optional.empty();
    }
  }
}
