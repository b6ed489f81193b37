package io.firn.ingest.read;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import io.firn.core.Names;
import io.firn.core.project.FileOptions;
import io.firn.core.type.DataType;
import io.firn.core.type.Scalar;
import io.firn.ingest.files.KeyFolders;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Exprs;
import io.firn.sql.tree.Op;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * The columns that {@code key=value} folders give to some files. A column that a file has itself is
 * left to it.
 */
public final class FolderColumns {
  /** Hive escapes other signs, so a name like a mount's {@code smb-share:server=nas} is no key. */
  private static final Pattern KEY = Pattern.compile("[\\p{L}\\p{M}\\p{N}_ .-]+");

  private final Columns table;
  private final boolean adds;
  private final Map<String, DataType> inferred = new HashMap<>();
  private final Set<String> leftOut = new LinkedHashSet<>();

  /** With {@code adds}, a key that is no column of the table becomes one. */
  public FolderColumns(List<Path> files, Columns table, boolean adds, FileOptions options) {
    this.table = table;
    this.adds = adds;
    Multimap<String, String> texts = HashMultimap.create();
    files.forEach(
        file ->
            keysOf(file)
                .forEach(
                    (key, value) -> value.ifPresent(text -> texts.put(Names.tidy(key), text))));
    texts
        .asMap()
        .forEach((key, all) -> inferred.put(key, FolderValue.infer(key, all, options.allText())));
  }

  /** The columns by which to look for a file's header. */
  public Columns expectedIn(Path file) {
    return table.excusing(keysOf(file).keySet());
  }

  public DataReader addTo(DataReader reader, Path file) throws IOException {
    Map<String, Optional<String>> keys = keysOf(file);
    if (keys.isEmpty()) {
      return reader;
    }
    // Each record of JSON has keys of its own.
    Optional<Sample> header =
        reader instanceof TextReader ? reader.header() : Optional.of(reader.sample(table, false));
    Set<String> own =
        header.stream()
            .flatMap(sample -> sample.names().stream())
            .map(name -> Names.essence(columnFor(name)))
            .collect(toSet());
    List<FolderValue> values = new ArrayList<>();
    keys.forEach(
        (column, text) -> {
          boolean isNew = table.indexOf(column) == Columns.NONE;
          if (own.contains(Names.essence(column))) {
            return;
          }
          if (isNew && !adds) {
            leftOut.add(column);
          } else {
            DataType type =
                isNew ? inferred.getOrDefault(Names.tidy(column), Scalar.STRING) : Scalar.UNKNOWN;
            values.add(new FolderValue(column, type, text.orElse(null)));
          }
        });
    if (values.isEmpty()) {
      return reader;
    }
    return reader instanceof TextReader text
        ? new FolderText(text, values)
        : new FolderReader(reader, values);
  }

  /** The keys that have had no column to go to. */
  public Set<String> leftOut() {
    return leftOut;
  }

  /** Looks up each row's value by its load, so that files of any partition are read together. */
  public static Expr valueOf(String column, List<DataReader> files) {
    TreeMap<Long, Expr> values = new TreeMap<>();
    for (DataReader file : files) {
      file.constant(column).ifPresent(value -> values.put(file.file().load(), Exprs.text(value)));
    }
    if (values.isEmpty()) {
      return Exprs.nullOf(Scalar.UNKNOWN);
    }
    long before = files.stream().mapToLong(file -> file.file().load()).min().orElseThrow() - 1;
    return Exprs.call(
        Op.ELEMENT,
        Scalar.STRING,
        Exprs.array(
            Scalar.STRING,
            LongStream.rangeClosed(before + 1, values.lastKey())
                .mapToObj(load -> values.getOrDefault(load, Exprs.nullOf(Scalar.STRING)))
                .toList()),
        Exprs.call(
            Op.SUBTRACT,
            Scalar.BIGINT,
            new Expr.Column("load", Scalar.BIGINT),
            Exprs.number(before)));
  }

  /** By the name of each key's column. Of two keys for one column, the inner counts. */
  private Map<String, Optional<String>> keysOf(Path file) {
    Map<String, Optional<String>> keys = new LinkedHashMap<>();
    KeyFolders.asSpelt(file)
        .forEach(
            (key, value) -> {
              if (KEY.matcher(key).matches() && !Names.essence(key).isEmpty()) {
                String column = columnFor(key);
                keys.keySet().removeIf(outer -> Names.essence(outer).equals(Names.essence(column)));
                keys.put(column, value);
              }
            });
    return keys;
  }

  private String columnFor(String name) {
    int column = table.indexOf(name);
    return column == Columns.NONE ? name : table.fields().get(column).name();
  }
}
