package io.firn.ingest.watch;

import io.firn.core.Glob;
import io.firn.core.project.RuleDefinition;
import io.firn.core.project.StoreDefinition;
import io.firn.core.state.Home;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The files that a rule is about.
 *
 * @param glob rooted at the store's real path
 * @param home Firn's own folder, whose files never count
 */
public record Inbox(Glob glob, RuleDefinition rule, Path home) {
  public static Inbox of(StoreDefinition store, RuleDefinition rule, Home home) {
    String path = rule.files().path();
    Path root = Path.of(store.url());
    Glob glob =
        Glob.under(
            root,
            Files.isDirectory(root.resolve(path)) && !path.isEmpty() && !path.endsWith("/")
                ? path + "/"
                : path);
    return new Inbox(glob.at(FileFinder.real(glob.base())), rule, home.root());
  }

  /** The files that are there now. */
  public Map<Path, Stamp> list() throws IOException {
    Map<Path, Stamp> files = new TreeMap<>();
    FileFinder.walk(
        glob,
        folder -> {},
        file ->
            Stamp.of(file)
                .filter(unused -> takes(file))
                .ifPresent(stamp -> files.put(file, stamp)));
    return files;
  }

  boolean takes(Path file) {
    String marker = rule.doneMarker();
    String name = String.valueOf(file.getFileName());
    return glob.matches(file)
        && !FileFinder.isPassedOver(file)
        && !file.startsWith(home)
        && !(marker != null && (isSuffix(marker) ? name.endsWith(marker) : name.equals(marker)));
  }

  /** The file whose coming says that this one is whole, if the rule has markers. */
  Optional<Path> markerOf(Path file) {
    return Optional.ofNullable(rule.doneMarker())
        .map(
            marker -> file.resolveSibling(isSuffix(marker) ? file.getFileName() + marker : marker));
  }

  private static boolean isSuffix(String marker) {
    return marker.startsWith(".");
  }
}
