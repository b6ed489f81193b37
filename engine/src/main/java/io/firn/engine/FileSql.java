package io.firn.engine;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.firn.lake.PlannedFile;
import io.firn.lake.StoredColumns;
import io.firn.sql.tree.DuckDbText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The SELECT of all the rows in some of a table's files, whatever columns each was written with.
 */
final class FileSql {
  private static final String INDEX = "CAST(file_index AS BIGINT)";

  record Written(StoredColumns columns, int spec) {}

  private FileSql() {}

  /**
   * Reads columns, each as f and its id, with their place: the index of their file as "task", and
   * their "pos".
   *
   * @param planned any file of the same plan
   */
  static String rows(
      List<Types.NestedField> columns, List<? extends ContentFile<?>> files, PlannedFile planned) {
    Map<Integer, PartitionSpec> specs = planned.version().metadata().specsById();
    // Told to read by field id, DuckDB would take every file for one row when it orders joins. So
    // files with just the same columns are read together, as they are.
    Map<Written, List<Integer>> groups = alike(files, planned);
    List<String> selects = new ArrayList<>();
    groups.forEach(
        (written, indexes) ->
            selects.add(
                select(
                    columns,
                    written.columns,
                    requireNonNull(specs.get(written.spec)),
                    Lists.transform(indexes, files::get),
                    planned,
                    groups.size() == 1 ? INDEX : pick(INDEX, indexes))));
    return String.join(" UNION ALL ", selects);
  }

  /** Reads files that Firn has written and not yet committed in the same way. */
  static String rows(List<Types.NestedField> columns, Stream<Path> files) {
    return "SELECT *, %s AS task, file_row_number AS pos FROM %s"
        .formatted(
            INDEX,
            DuckDb.readParquet(
                files,
                columns.stream()
                    .map(
                        column ->
                            "%1$s: {name: 'f%1$s', type: %2$s, default_value: NULL}"
                                .formatted(
                                    column.fieldId(),
                                    DuckDbText.string(IcebergText.duckDbType(column.type()))))
                    .collect(joining(", ", "schema = MAP {", "}"))));
  }

  /** The indexes of the files that were written alike. */
  static Map<Written, List<Integer>> alike(
      List<? extends ContentFile<?>> files, PlannedFile planned) {
    Map<Written, List<Integer>> groups = new LinkedHashMap<>();
    for (int i = 0; i < files.size(); i++) {
      groups
          .computeIfAbsent(
              new Written(planned.columnsOf(files.get(i)), files.get(i).specId()),
              unused -> new ArrayList<>())
          .add(i);
    }
    return groups;
  }

  /** One of some constants, by an index from 0. */
  static String pick(String index, List<?> constants) {
    return constants.stream()
        .map(String::valueOf)
        .collect(joining(", ", "([", "])[" + index + " + 1]"));
  }

  private static String select(
      List<Types.NestedField> columns,
      StoredColumns stored,
      PartitionSpec spec,
      List<ContentFile<?>> files,
      PlannedFile planned,
      String task) {
    FileShape shape = FileShape.of(columns, stored, spec);
    return ("SELECT %s, task, pos FROM (SELECT *, file_row_number AS pos, %s AS task%s FROM %s"
            + " t(%s))")
        .formatted(
            Streams.zip(
                    columns.stream(),
                    shape.values().stream(),
                    (column, value) -> value + " AS f" + column.fieldId())
                .collect(joining(", ")),
            task,
            shape.constants().stream()
                .map(
                    field ->
                        ", "
                            + pick(
                                INDEX,
                                Lists.transform(
                                    files,
                                    file ->
                                        IcebergText.constant(
                                            field.type(), partitionValue(file, spec, field))))
                            + " AS p"
                            + field.fieldId())
                .collect(joining()),
            DuckDb.readParquet(files.stream().map(planned::pathOf)),
            IntStream.range(0, stored.columns().size())
                .mapToObj(i -> "c" + i)
                .collect(joining(", ")));
  }

  static @Nullable Object partitionValue(
      ContentFile<?> file, PartitionSpec spec, Types.NestedField field) {
    int index =
        Iterables.indexOf(
            spec.fields(),
            part -> part.transform().isIdentity() && part.sourceId() == field.fieldId());
    return file.partition().get(index, Object.class);
  }
}
