package io.firn.ingest.watch;

import static java.util.Objects.requireNonNull;

import io.firn.core.Glob;
import io.firn.core.project.RuleDefinition;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The files that a rule is about.
 *
 * @param glob rooted at the store's real path
 * @param reserved tells the files of Firn and of tables, which never count
 * @param filter what else the rule asks of a file
 */
public record Inbox(
    Glob glob, RuleDefinition rule, Predicate<Path> reserved, BiPredicate<Path, Stamp> filter) {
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

    return glob.matches(file)
        && !FileFinder.isPassedOver(file)
        && !reserved.test(file)
        && !(marker != null && isMarker(file, marker));
  }

  /**
   * Why a file waits for its marker, if it does. One from before its last change is an earlier
   * file's.
   */
  Optional<String> awaitedMarker(Path file, Function<Path, Optional<Instant>> changed) {
    List<Path> markers = markersOf(file);
    return markers.isEmpty()
            || markers.stream()
                .flatMap(marker -> changed.apply(marker).stream())
                .findFirst()
                .filter(time -> !time.isBefore(changed.apply(file).orElse(Instant.MAX)))
                .isPresent()
        ? Optional.empty()
        : Optional.of(
            "its marker " + markers.get(0).getFileName() + " has not come since it was written");
  }

  /** The folder of the nearest marker that there is for a file, or else the file's own. */
  public Path markedFolder(Path file) {
    return requireNonNull(
        markersOf(file).stream()
            .filter(marker -> Stamp.of(marker).isPresent())
            .findFirst()
            .orElse(file)
            .getParent());
  }

  /** The rule's files that belong with some, as they have the same markers. */
  public Set<Path> fellowsOf(Collection<Path> some) throws IOException {
    Set<Path> files = new TreeSet<>();
    Map<Path, Path> marked = new HashMap<>();
    UnaryOperator<Path> folderOf =
        file ->
            marked.computeIfAbsent(requireNonNull(file.getParent()), unused -> markedFolder(file));
    for (Path folder : some.stream().map(folderOf).distinct().toList()) {
      FileFinder.walk(
          glob,
          folder.startsWith(glob.base()) ? folder : glob.base(),
          unused -> {},
          file -> {
            if (stampOf(file).isPresent()
                && !Files.isSymbolicLink(file)
                && folderOf.apply(file).equals(folder)) {
              files.add(file);
            }
          });
    }
    return files;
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
}
