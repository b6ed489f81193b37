package io.firn.ingest.output;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.firn.core.Json;
import io.firn.core.Names;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.ColumnDefinition;
import io.firn.core.project.FileSource;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.settings.Binder;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.engine.EngineException;
import io.firn.engine.FileTable;
import io.firn.engine.ParquetColumn;
import io.firn.ingest.Loader;
import io.firn.ingest.files.KeyFolders;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.FolderValue;
import io.firn.ingest.read.SourceFile;
import io.firn.ingest.read.Unpacker;
import io.firn.ingest.write.Workshop;
import io.firn.lake.NewFile;
import io.firn.sql.query.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Makes a table of some files in a store, with their key=value folders as more columns. Parquet
 * files that agree are read in place. All others are first converted, as a load would.
 *
 * @param name what the job calls the files
 * @param zone that of the table that the rows are for
 * @param top the store's folder
 * @param scratch a folder that stays while the table is read
 */
public record StoreTable(
    Loader.Parts parts,
    String name,
    FileSource source,
    ZoneId zone,
    Path top,
    Path scratch,
    Consumer<String> notes) {
  private record Converted(
      Workshop.Batch batch, List<DataReader> readers, Columns declared, List<String> notes) {
    List<Field> columns() {
      return batch.layout().map(layout -> layout.definition().fields()).orElse(List.of());
    }

    /** For each file, those of some columns that it does not have itself. */
    List<Set<String>> lacking(Set<String> columns) throws IOException {
      List<Set<String>> all = new ArrayList<>();
      for (DataReader reader : readers) {
        List<String> own = Lists.transform(reader.sample(declared, true).names(), Names::essence);
        all.add(
            columns.stream()
                .filter(column -> !own.contains(Names.essence(column)))
                .collect(toSet()));
      }
      return all;
    }
  }

  public FileTable of(List<KeptFiles.Listed> files) throws IOException {
    Map<Boolean, List<KeptFiles.Listed>> byFormat =
        files.stream().collect(Collectors.partitioningBy(StoreTable::isParquet));
    List<KeptFiles.Listed> texts = requireNonNull(byFormat.get(false));
    if (!texts.isEmpty() && texts.size() < files.size()) {
      throw mixed(texts.get(0).path(), requireNonNull(byFormat.get(true)).get(0).path());
    }
    Optional<List<List<Field>>> inPlace = texts.isEmpty() ? storedColumns(files) : Optional.empty();
    if (inPlace.isPresent()) {
      return table(files, inPlace.get(), Collections.nCopies(files.size(), Set.of()), List.of());
    }
    Set<String> keys =
        files.stream().flatMap(file -> keysOf(file).keySet().stream()).collect(toSet());
    Converted converted = convert(files, keys);
    Set<String> inBoth =
        Sets.intersection(keys, Set.copyOf(Lists.transform(converted.columns(), Field::name)));
    List<Set<String>> lacking =
        inBoth.isEmpty() ? Collections.nCopies(files.size(), Set.of()) : converted.lacking(inBoth);
    if (!Collections.disjoint(inBoth, source.columns().keySet())) {
      // Only now is it known that a declared key is also a column of some file.
      converted = convert(files, Sets.difference(keys, inBoth));
    }
    converted.notes().forEach(notes);
    List<Path> written = Lists.transform(converted.batch().written().files(), NewFile::path);
    FileTable table =
        table(files, Collections.nCopies(files.size(), converted.columns()), lacking, written);
    return written.isEmpty() ? new FileTable(table.columns(), List.of(), List.of()) : table;
  }

  private static boolean isParquet(KeptFiles.Listed file) {
    try {
      return SourceFile.isParquet(file.path().toString(), file.content());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each file's columns, unless a value would have to change on its way to a query. */
  private Optional<List<List<Field>>> storedColumns(List<KeptFiles.Listed> files) {
    Map<String, DataType> types =
        new HashMap<>(Maps.transformValues(source.columns(), ColumnDefinition::dataType));
    List<List<ParquetColumn>> described;
    try {
      described =
          files.isEmpty()
              ? List.of()
              : parts
                  .workshop()
                  .engine()
                  .get()
                  .describeParquet(Lists.transform(files, KeptFiles.Listed::content));
    } catch (BadText | EngineException whichFile) {
      // The conversion says what is wrong, and where.
      return Optional.empty();
    }
    Map<List<ParquetColumn>, List<Field>> shapes = new HashMap<>();
    for (List<ParquetColumn> shape : Set.copyOf(described)) {
      List<String> names = Names.distinct(Lists.transform(shape, ParquetColumn::name), List.of());
      List<Field> fields =
          Streams.zip(
                  names.stream(),
                  shape.stream(),
                  (tidy, column) -> new Field(tidy, column.readAs()))
              .toList();
      if (shape.stream().anyMatch(column -> !column.type().equals(column.readAs()))
          || fields.stream()
              .anyMatch(
                  field ->
                      !types
                          .computeIfAbsent(field.name(), unused -> field.type())
                          .equals(field.type()))) {
        return Optional.empty();
      }
      shapes.put(shape, fields);
    }
    boolean hasRules =
        source.options().allText()
            || source.columns().values().stream()
                .anyMatch(column -> column.required() || !column.aliases().isEmpty());
    // The engine reads files of the same columns together, and matches those by their own names.
    boolean areSpeltAlike = Set.copyOf(shapes.values()).size() == shapes.size();
    return (hasRules && !files.isEmpty()) || !areSpeltAlike
        ? Optional.empty()
        : Optional.of(described.stream().map(shape -> requireNonNull(shapes.get(shape))).toList());
  }

  /**
   * Each row gets the number of its file, from 1, as its load.
   *
   * @param keys the columns that are left to the folders
   */
  private Converted convert(List<KeptFiles.Listed> files, Set<String> keys) throws IOException {
    TableDefinition declared =
        TableDefinition.empty()
            .in(zone)
            .with(Maps.filterKeys(source.columns(), column -> !keys.contains(column)));
    LoadOptions options =
        Binder.bind(
            Json.MAPPER
                .<ObjectNode>valueToTree(source.options())
                .put("new-columns", "add")
                .put("missing-columns", "null")
                .put("on-rename", "load"),
            LoadOptions.class,
            Place::of);
    TableName table = new TableName(Session.FILES, name);
    Workshop workshop =
        Workshop.ofRecords(
            parts.workshop(),
            table,
            options,
            Workshop.Effect.ADDS,
            Files.createTempDirectory(scratch, "rows"));
    Map<Path, Optional<Stamp>> stamps =
        Maps.toMap(Lists.transform(files, KeptFiles.Listed::content), Stamp::of);
    List<DataReader> readers = new ArrayList<>();
    for (KeptFiles.Listed file : files) {
      Path content = workshop.newPath();
      Unpacker.place(file.content(), content);
      DataReader reader =
          new SourceFile(readers.size() + 1, Place.of(file.path()), content, Files.size(content))
              .open(source.options(), Columns.of(table, declared, options), workshop.engine());
      if (!readers.isEmpty() && reader.getClass() != readers.get(0).getClass()) {
        throw mixed(file.path(), files.get(0).path());
      }
      readers.add(reader);
    }
    Workshop.Batch batch = workshop.writeFor(declared, readers);
    for (KeptFiles.Listed file : files) {
      if (!Stamp.of(file.content()).equals(stamps.get(file.content()))) {
        throw new FirnException(
            Code.FILE_UNSTEADY,
            Place.of(file.path()),
            "the file changed while it was being read",
            "run the job again once it is whole");
      }
    }
    if (!batch.written().failures().isEmpty()) {
      throw new FirnException(
          new TreeMap<>(batch.written().failures()).values().stream().limit(10).toList());
    }
    return new Converted(
        batch,
        readers,
        Columns.of(table, declared, options),
        batch.notes(table, readers).stream().limit(10).toList());
  }

  /** Takes each file's stored columns, and those among them that only other files gave it. */
  private FileTable table(
      List<KeptFiles.Listed> files,
      List<List<Field>> stored,
      List<Set<String>> lacking,
      List<Path> converted) {
    Map<String, DataType> columns = new LinkedHashMap<>();
    stored.stream()
        .distinct()
        .flatMap(List::stream)
        .forEach(field -> columns.put(field.name(), field.type()));
    List<FileTable.File> all = new ArrayList<>();
    for (KeptFiles.Listed file : files) {
      List<Field> own = stored.get(all.size());
      Map<String, Optional<String>> keys = keysOf(file);
      own.stream()
          .map(Field::name)
          .filter(column -> !lacking.get(all.size()).contains(column))
          .forEach(keys::remove);
      all.add(new FileTable.File(file.content(), file.content().toFile().length(), own, keys));
    }
    source
        .columns()
        .forEach((column, declared) -> columns.putIfAbsent(column, declared.dataType()));
    for (String key :
        all.stream().flatMap(file -> file.keys().keySet().stream()).distinct().toList()) {
      List<String> values =
          all.stream()
              .flatMap(file -> file.keys().getOrDefault(key, Optional.empty()).stream())
              .distinct()
              .toList();
      DataType type =
          columns.computeIfAbsent(
              key, unused -> FolderValue.infer(key, values, source.options().allText()));
      for (String value : values) {
        if (FolderValue.parse(type, value).isEmpty()) {
          throw new FirnException(
              Code.BAD_VALUE,
              Place.of(source.from()).inColumn(key),
              "the folder "
                  + Words.quote(key + "=" + value)
                  + " does not name a value of type "
                  + type,
              "rename it, or give the column another type");
        }
      }
    }
    if (columns.isEmpty()) {
      throw new FirnException(
          Code.NOT_FOUND,
          Place.of(source.from()),
          "no file with columns is here, to be read as " + Words.quote(name),
          "check the path; or declare its 'columns', if there may be none");
    }
    return new FileTable(
        columns.entrySet().stream()
            .map(column -> new Field(column.getKey(), column.getValue()))
            .toList(),
        all,
        converted);
  }

  private Map<String, Optional<String>> keysOf(KeptFiles.Listed file) {
    Map<String, Optional<String>> keys = new LinkedHashMap<>();
    KeyFolders.of(top.relativize(file.path()))
        .forEach((key, value) -> keys.put(Names.distinct(List.of(key), List.of()).get(0), value));
    return keys;
  }

  private FirnException mixed(Path file, Path other) {
    return new FirnException(
        Code.BAD_FILE,
        Place.of(file),
        "it is in another format than "
            + other
            + ", and both are to be read as "
            + Words.quote(name),
        "choose the files with a pattern, such as **/*.parquet");
  }
}
