package io.firn.ingest.output;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableMap;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.core.store.Blob;
import io.firn.core.store.ObjectPath;
import io.firn.core.store.Storage;
import io.firn.ingest.files.Stamp;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/** Tells the files that Firn wrote into stores from all others. */
record PublishedFiles(StateDatabase state) {
  private record Noted(long bytes, String version, long checksum) {}

  /** A file as Firn wrote it. */
  record Written(Stamp stamp, long checksum) {
    static Written of(Path file) {
      return new Written(Stamp.of(file).orElseThrow(), PublishedFiles.checksum(file));
    }
  }

  private static final Pattern PART =
      Pattern.compile("firn-([0-9a-f]{32}-)?[0-9]{5,}\\.(parquet|(csv|json|txt)(\\.gz|\\.zst)?)");

  /**
   * The name of one of a folder's files. Without a token it is the same at each rerun, so that one
   * rename replaces it, and a load knows it for a changed file.
   */
  static String partName(@Nullable String token, int index, String extension) {
    return String.format(
        Locale.ROOT, "firn-%s%05d.%s", token == null ? "" : token + "-", index, extension);
  }

  static boolean wasAppended(Path file) {
    Matcher name = PART.matcher(String.valueOf(file.getFileName()));
    return name.matches() && name.group(1) != null;
  }

  static boolean isPart(Path file) {
    return PART.matcher(String.valueOf(file.getFileName())).matches();
  }

  /**
   * A file is known by its content, and a part with no record by its name, so that a restored copy
   * or a new home does not double its rows.
   */
  boolean isOwn(Path file) {
    return isOwn(file, noted("path = ?", file.toString()).get(file.toString()));
  }

  /** It may ask a store, so no transaction is open. */
  private boolean isOwn(Path path, @Nullable Noted noted) {
    Path file = Storage.pinned(path);
    Optional<Stamp> now = Files.isSymbolicLink(file) ? Optional.empty() : Stamp.of(file);
    if (now.isEmpty() || noted == null) {
      return now.isPresent() && isPart(file);
    }
    String version = versionOf(file, now.get());
    if (noted.bytes != now.get().bytes() || noted.version.equals(version)) {
      return noted.bytes == now.get().bytes();
    }
    boolean isSame = noted.checksum == checksum(file);
    if (isSame && file instanceof ObjectPath) {
      state.write(sql -> landed(sql, file, version));
    }
    return isSame;
  }

  private Map<String, Noted> noted(String condition, Object... values) {
    return ImmutableMap.copyOf(
        state.<List<Map.Entry<String, Noted>>>read(
            sql ->
                sql.list(
                    "SELECT path, bytes, modified, checksum FROM published_files WHERE "
                        + condition,
                    row ->
                        Map.entry(
                            row.getString(1),
                            new Noted(row.getLong(2), row.getString(3), row.getLong(4))),
                    values)));
  }

  /** An object's time is in whole seconds, so its ETag is kept in that place. */
  private static String versionOf(Path file, Stamp stamp) {
    return file instanceof ObjectPath object
        ? object.blob().map(Blob::version).orElse("")
        : stamp.modified().toString();
  }

  private static long checksum(Path file) {
    try (CheckedInputStream in = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
      in.transferTo(OutputStream.nullOutputStream());
      return in.getChecksum().getValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Those of some files that are Firn's. */
  Set<Path> among(List<Path> files, Path folder) {
    Map<String, Noted> noted = noted("path > ? AND path < ?", folder + "/", folder + "0");
    return files.stream()
        .filter(file -> isPart(file) || noted.containsKey(file.toString()))
        .filter(file -> isOwn(file, noted.get(file.toString())))
        .collect(toSet());
  }

  static void add(Statements sql, Path file, Written written) {
    sql.run(
        "INSERT INTO published_files (path, bytes, modified, checksum) VALUES (?, ?, ?, ?) ON"
            + " CONFLICT (path) DO UPDATE SET bytes = excluded.bytes, modified = excluded.modified,"
            + " checksum = excluded.checksum",
        file.toString(),
        written.stamp.bytes(),
        written.stamp.modified().toString(),
        written.checksum);
  }

  /** Until an object's version is noted, only its checksum tells that it is Firn's. */
  static void landed(Statements sql, Path file, String version) {
    sql.run("UPDATE published_files SET modified = ? WHERE path = ?", version, file.toString());
  }

  static void remove(Statements sql, Path file) {
    sql.run("DELETE FROM published_files WHERE path = ?", file.toString());
  }
}
