package io.firn.ingest.crawl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.firn.core.Names;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.CrawlJob;
import io.firn.core.project.Partitioning;
import io.firn.core.type.DataType;
import io.firn.core.type.Scalar;
import io.firn.ingest.files.KeyFolders;
import io.firn.ingest.read.FolderValue;
import io.firn.lake.LakeTable;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The {@code key=value} folders of one table's new files, and the columns that they make. */
final class FolderKeys {
  private final CrawlJob job;
  private final Map<Path, Map<String, Optional<String>>> byFolder = new TreeMap<>();
  private final List<String> names;
  private final Map<String, DataType> types = new HashMap<>();

  /** The keys whose type rests only on the look of their values. */
  private final Set<String> inferred = new HashSet<>();

  /** Throws unless all the folders have the same keys, and those of the table if there is one. */
  FolderKeys(CrawlJob job, Path top, Collection<FoundFile> files, Optional<LakeTable> table) {
    this.job = job;
    files.forEach(file -> byFolder.computeIfAbsent(file.folder(), folder -> read(top, file)));
    Optional<Path> first = byFolder.keySet().stream().findFirst();
    this.names =
        table
            .map(
                found ->
                    Lists.transform(
                        found.layout().definition().partitionBy(), Partitioning::column))
            .or(() -> first.map(byFolder::get).map(values -> List.copyOf(values.keySet())))
            .orElse(List.of());
    byFolder.forEach(
        (folder, values) -> {
          if (!values.keySet().equals(Set.copyOf(names))) {
            throw new FirnException(
                Code.COLUMNS_DIFFER,
                Place.of(folder),
                "its files are partitioned by "
                    + listed(values.keySet())
                    + ", and those of "
                    + table
                        .map(found -> found.name().toString())
                        .orElseGet(() -> first.orElseThrow().toString())
                    + " by "
                    + listed(names),
                "move the files, or leave them out with 'exclude'");
          }
        });
  }

  static boolean isKeyed(String folder) {
    return folder.indexOf('=') > 0;
  }

  private static String listed(Collection<String> keys) {
    return keys.isEmpty() ? "nothing" : Words.quoteAll(keys);
  }

  private static Map<String, Optional<String>> read(Path top, FoundFile file) {
    Map<String, Optional<String>> values = new LinkedHashMap<>();
    KeyFolders.of(top.relativize(file.path()))
        .forEach((key, value) -> values.put(Names.tidy(key), value));
    if (values.containsKey("")
        || values.size()
            < Streams.stream(top.relativize(file.folder()))
                .map(Path::toString)
                .filter(FolderKeys::isKeyed)
                .count()) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          Place.of(file.folder()),
          "one of its keys comes twice, or has no letter or digit",
          "rename the folder, or leave it out with 'exclude'");
    }
    return values;
  }

  List<String> names() {
    return names;
  }

  /**
   * Settles a key's type, and throws if a folder's value is not of it.
   *
   * @param stated the type that the table or the files have for it
   * @param isInFiles whether the files have the column too, and so vouch for that type
   * @param witness gives another file that has that type
   */
  DataType settle(
      String key, Optional<DataType> stated, boolean isInFiles, Supplier<String> witness) {
    Optional<DataType> given = job.typeOf(key);
    if (given
            .filter(
                type ->
                    !FolderValue.INFERRED.contains(type)
                        && type != Scalar.INT
                        && type != Scalar.STRING)
            .isPresent()
        && !isInFiles) {
      throw new FirnException(
          Code.BAD_DEFINITION,
          Place.of("types").inColumn(key),
          "a folder's key cannot be a " + given.get(),
          "make it a string, int, bigint, date or boolean");
    }
    if (given.isEmpty() && !isInFiles) {
      inferred.add(key);
    }
    DataType type = stated.or(() -> given).orElseGet(() -> infer(key));
    types.put(key, type);
    byFolder.forEach(
        (folder, values) ->
            requireNonNull(values.get(key))
                .filter(
                    text ->
                        inferred.contains(key)
                            ? !FolderValue.isPlainly(type, text)
                            : FolderValue.parse(type, text).isEmpty())
                .ifPresent(
                    text -> {
                      throw new FirnException(
                          Code.COLUMNS_DIFFER,
                          Place.of(folder).inColumn(key),
                          "the folder has the string "
                              + Words.quote(text)
                              + ", and the column is "
                              + type
                              + (given.isPresent()
                                  ? " by the job's 'types'"
                                  : " in " + witness.get()),
                          "rename the folder; or set 'types: {"
                              + key
                              + ": string}', drop the table if it is there, and crawl again");
                    }));
    return type;
  }

  private DataType infer(String key) {
    Set<String> texts =
        byFolder.values().stream()
            .flatMap(values -> requireNonNull(values.get(key)).stream())
            .collect(toSet());
    return FolderValue.infer(key, texts, job.file().allText());
  }

  /** A file's values, once each key is settled. */
  List<FolderValue> of(FoundFile file) {
    Map<String, Optional<String>> values = requireNonNull(byFolder.get(file.folder()));
    return names.stream()
        .map(
            key ->
                new FolderValue(
                    key,
                    requireNonNull(types.get(key)),
                    requireNonNull(values.get(key)).orElse(null)))
        .toList();
  }
}
