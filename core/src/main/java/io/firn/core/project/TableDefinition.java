package io.firn.core.project;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.quality.Check;
import io.firn.core.settings.Binder;
import io.firn.core.settings.Setting;
import io.firn.core.settings.Span;
import io.firn.core.type.Field;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table as a project declares it. */
public record TableDefinition(
    @Setting("Each column's name with its Athena type, such as 'bigint not null'.")
        Map<String, ColumnDefinition> columns,
    @Setting(
            "Columns or transforms: year(c), month(c), day(c), hour(c), bucket(N, c), truncate(N,"
                + " c).")
        List<Partitioning> partitionBy,
    @Setting("The columns by which upserts and deletes find a row. They are 'not null'.")
        List<String> key,
    @Setting(
            "The column whose greatest value wins among the records of a key. Otherwise the last"
                + " does.")
        @Nullable String orderBy,
    @Setting(
            value = "The zone of times that name none. Times with an offset are moved to it.",
            otherwise = "UTC")
        ZoneId zone,
    @Setting(
            value = "Whether rows carry their load in _load, which undo and replace need.",
            otherwise = "true")
        boolean trace,
    @Setting("Quality rules in DQDL, for every load into the table.") List<Check> checks,
    @Setting("Alert when no rows have arrived for this long.") @Nullable Span expectEvery,
    @Setting("The name that the table had. It keeps its rows, and this may stay.")
        @Nullable TableName renamedFrom,
    @Setting(
            "Old columns and nested fields, such as who.name, each with its new name. They keep"
                + " their values, and this may stay.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, String> renamedColumns) {

  /** The column that holds the number of each row's load. */
  public static final String LOAD_COLUMN = "_load";

  /** Each Firn that writes to a table numbers its loads within a range of this size. */
  public static final long LOADS_PER_WRITER = 1_000_000_000;

  public static final int MAX_COLUMNS = 2000;

  public TableDefinition {
    Map<String, ColumnDefinition> lowered = new LinkedHashMap<>();
    columns.forEach(
        (name, column) -> {
          if (lowered.put(name.toLowerCase(Locale.ROOT), column) != null) {
            throw new BadText(
                "two columns are named " + Words.quote(name) + " but for their case",
                "rename one of them");
          }
        });
    key = Keying.names(key);
    orderBy = Keying.name(orderBy);
    // Iceberg's identifier fields must be required.
    key.forEach(
        name ->
            lowered.computeIfPresent(
                name,
                (unused, column) ->
                    new ColumnDefinition(
                        new ColumnType(column.dataType(), true), column.aliases())));
    columns = Collections.unmodifiableMap(lowered);
    Map<String, String> renames = new LinkedHashMap<>();
    renamedColumns.forEach(
        (old, name) -> renames.put(old.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT)));
    renamedColumns = Collections.unmodifiableMap(renames);
  }

  /** A table that nothing renames. */
  public TableDefinition(
      Map<String, ColumnDefinition> columns,
      List<Partitioning> partitionBy,
      List<String> key,
      @Nullable String orderBy,
      ZoneId zone,
      boolean trace,
      List<Check> checks,
      @Nullable Span expectEvery) {
    this(columns, partitionBy, key, orderBy, zone, trace, checks, expectEvery, null, Map.of());
  }

  /** A table with no columns yet, and every setting at its default. */
  public static TableDefinition empty() {
    return Binder.defaults(TableDefinition.class);
  }

  public TableDefinition with(Map<String, ColumnDefinition> others) {
    return new TableDefinition(others, partitionBy, key, orderBy, zone, trace, checks, expectEvery);
  }

  /** This table with other columns, all optional. */
  public TableDefinition with(List<Field> fields) {
    Map<String, ColumnDefinition> others = new LinkedHashMap<>();
    fields.forEach(
        field ->
            others.put(
                field.name(),
                new ColumnDefinition(new ColumnType(field.type(), false), List.of())));
    return with(others);
  }

  public List<Field> fields() {
    return columns.entrySet().stream()
        .map(column -> new Field(column.getKey(), column.getValue().dataType()))
        .toList();
  }

  /** A table with no columns yet, whose rows carry no load. */
  public static TableDefinition untraced() {
    return new TableDefinition(
        Map.of(), List.of(), List.of(), null, ZoneId.of("UTC"), false, List.of(), null);
  }

  public TableDefinition in(ZoneId other) {
    return new TableDefinition(
        columns, partitionBy, key, orderBy, other, trace, checks, expectEvery);
  }

  public TableDefinition partitionedBy(List<Partitioning> fields) {
    return new TableDefinition(columns, fields, key, orderBy, zone, trace, checks, expectEvery);
  }

  /** Throws {@link BadText} unless a column may have this name. */
  public static void checkColumnName(String name) {
    if (name.equalsIgnoreCase(LOAD_COLUMN)
        || !name.matches("[^\\p{Cntrl}.`]+")
        || !name.equals(name.strip())) {
      throw new BadText(
          Words.quote(name) + " cannot be a column's name",
          "use a name other than _load, without dots, backticks or outer spaces");
    }
  }

  /** Throws {@link BadText} unless the table can be partitioned by a field, after some others. */
  public void checkPartitioning(Partitioning field, List<Partitioning> earlier) {
    ColumnDefinition column = columns.get(field.column());
    if (column == null) {
      throw new BadText(
          "the table has no column " + Words.quote(field.column()),
          Words.didYouMean(field.column(), columns.keySet(), "name one of its columns"));
    }
    if (!field.transform().accepts(column.dataType())) {
      throw new BadText(
          field + " does not apply to the type " + column.dataType(),
          "choose another transform or column");
    }
    if (earlier.stream().anyMatch(field::repeats)) {
      throw new BadText(field + " repeats an earlier entry for that column", "keep the finer one");
    }
  }

  /** This table with the key and the order that a load names. */
  public TableDefinition keyedAs(LoadOptions options) {
    return new TableDefinition(
        columns, partitionBy, options.key(), options.orderBy(), zone, trace, checks, expectEvery);
  }

  /** Throws {@link BadText} unless the key suits the columns. */
  public void checkKey() {
    new Keying(key, orderBy).checkKey(this);
  }

  /** Throws {@link BadText} unless the order suits the columns. */
  public void checkOrder() {
    new Keying(key, orderBy).checkOrder(this);
  }

  /** Throws {@link BadText} unless an old column's renames lead to one that the table has. */
  void checkRename(String old) {
    String parent = old.substring(0, old.lastIndexOf('.') + 1);
    checkColumnName(old.substring(parent.length()));
    Set<String> seen = new HashSet<>(Set.of(old));
    String last = old;
    for (String name = renamedColumns.get(old); name != null; name = renamedColumns.get(last)) {
      if (name.contains(".")) {
        throw new BadText(
            Words.quote(name) + " is a path, and a field cannot leave its struct",
            "give only its new name, as in 'who.name: full_name'");
      }
      checkColumnName(name);
      last = parent + name;
      if (!seen.add(last)) {
        throw new BadText(
            "the renames of "
                + Words.quote(old)
                + " lead in a circle, so nothing tells whether they were made",
            "apply them one at a time, and remove each once it is made");
      }
    }
    if (parent.isEmpty() && !columns.containsKey(last)) {
      throw new BadText(
          "the table has no column " + Words.quote(last),
          Words.didYouMean(last, columns.keySet(), "write 'OLD: NEW', or remove this line"));
    }
  }
}
