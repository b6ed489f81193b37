package io.firn.ingest.read;

import com.google.common.collect.Iterables;
import io.firn.core.Names;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.ColumnDefinition;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The columns of a table or the fields of a struct, and the way to them from the names in a file.
 */
public final class Columns {
  public static final int NONE = -1;

  private final String owner;
  private final List<Field> fields;
  private final LoadOptions options;
  private final List<List<String>> aliases;
  private final Map<String, Integer> byAlias = new HashMap<>();
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byEssence = new HashMap<>();
  private final Map<String, Integer> found = new HashMap<>();
  private final Set<String> optional = new HashSet<>();

  private Columns(
      String owner, List<Field> fields, List<List<String>> aliases, LoadOptions options) {
    this.owner = owner;
    this.fields = fields;
    this.aliases = aliases;
    this.options = options;
    for (int i = 0; i < fields.size(); i++) {
      byName.put(fields.get(i).name().toLowerCase(Locale.ROOT), i);
      for (String name : Iterables.concat(List.of(fields.get(i).name()), aliases.get(i))) {
        byAlias.put(name, i);
        byEssence.merge(
            Names.essence(name), i, (first, second) -> first.equals(second) ? first : NONE);
      }
    }
    byEssence.remove("");
  }

  public static Columns of(TableName name, TableDefinition table, LoadOptions options) {
    return new Columns(
        "the table " + name,
        table.fields(),
        table.columns().values().stream().map(ColumnDefinition::aliases).toList(),
        options);
  }

  static Columns of(String owner, List<Field> fields, LoadOptions options) {
    return new Columns(owner, fields, Collections.nCopies(fields.size(), List.of()), options);
  }

  /** These columns, of which a file may lack some whatever the options say. */
  public Columns excusing(Collection<String> names) {
    if (optional.containsAll(names)) {
      return this;
    }
    Columns excusing = new Columns(owner, fields, aliases, options);
    excusing.optional.addAll(optional);
    names.stream()
        .map(this::indexOf)
        .filter(column -> column != NONE)
        .forEach(column -> excusing.optional.add(fields.get(column).name()));
    return excusing;
  }

  /** The names of those that are not excused. */
  List<String> expected() {
    return fields.stream().map(Field::name).filter(name -> !optional.contains(name)).toList();
  }

  /** These columns but for some. */
  public Columns without(List<String> names) {
    List<Integer> gone = names.stream().map(this::indexOf).toList();
    List<Integer> left = IntStream.range(0, size()).filter(i -> !gone.contains(i)).boxed().toList();
    return new Columns(
            owner,
            left.stream().map(fields::get).toList(),
            left.stream().map(aliases::get).toList(),
            options)
        .excusing(optional);
  }

  /** The fields of a struct within these columns. */
  Columns within(String path, StructType struct) {
    return of("the column " + path, struct.fields(), options);
  }

  public List<Field> fields() {
    return fields;
  }

  public int size() {
    return fields.size();
  }

  boolean ignoresUnknown() {
    return options.newColumns() == LoadOptions.NewColumns.IGNORE;
  }

  /** The column that a name means, whatever its case, spaces and punctuation; or {@link #NONE}. */
  int indexOf(String name) {
    Integer known = found.get(name);
    return known != null
        ? known
        : found.computeIfAbsent(
            name,
            unused -> {
              int column =
                  byAlias.getOrDefault(
                      name,
                      byName.getOrDefault(
                          name.toLowerCase(Locale.ROOT),
                          byName.getOrDefault(
                              Names.tidy(name),
                              byEssence.getOrDefault(Names.essence(name), NONE))));
              // "Price (¥)" is not the column that was made from "Price ($)".
              List<String> units =
                  column == NONE
                      ? List.of()
                      : aliases.get(column).stream()
                          .map(Names::unit)
                          .filter(unit -> !unit.isEmpty())
                          .toList();
              return Names.unit(name).isEmpty()
                      || units.isEmpty()
                      || units.contains(Names.unit(name))
                  ? column
                  : NONE;
            });
  }

  /** Whether a cell is a column's name. Unlike {@link #indexOf}, it does not remember the cell. */
  boolean isNameOf(String cell) {
    return byAlias.containsKey(cell) || byEssence.containsKey(Names.essence(cell));
  }

  /**
   * For each cell of a header, its column or {@link #NONE}. Only cells that are alike to the letter
   * go by their position.
   */
  int[] find(List<String> header) {
    List<String> numbered = Names.distinct(header, List.of());
    int[] columns = new int[header.size()];
    Arrays.fill(columns, NONE);
    BitSet taken = new BitSet();
    for (boolean exactly : List.of(true, false)) {
      for (int i = 0; i < columns.length; i++) {
        String name = header.get(i);
        int column =
            exactly ? byAlias.getOrDefault(name, NONE) : name.isBlank() ? NONE : indexOf(name);
        if (!exactly
            && (column == NONE || taken.get(column))
            && (name.isBlank() || header.indexOf(name) < i)) {
          column = byName.getOrDefault(numbered.get(i), NONE);
        }
        if (columns[i] == NONE && column != NONE && !taken.get(column)) {
          columns[i] = column;
          taken.set(column);
        }
      }
    }
    return columns;
  }

  /** Like {@link #find}, but refuses a header with more or fewer columns than the options allow. */
  int[] match(List<String> header, Place place) {
    int[] columns = find(header);
    List<String> unknown = unknown(header, columns);
    List<String> missing = missing(columns);
    boolean repeats = unknown.stream().anyMatch(name -> indexOf(name) != NONE);
    if ((!unknown.isEmpty() && (!ignoresUnknown() || repeats))
        || (!missing.isEmpty() && options.missingColumns() == LoadOptions.MissingColumns.FAIL)) {
      throw differ(place, unknown, missing);
    }
    new Gap(this, unknown, missing).refuseIfRename(place);
    return columns;
  }

  static List<String> unknown(List<String> header, int[] columns) {
    return IntStream.range(0, columns.length)
        .filter(cell -> columns[cell] == NONE && !header.get(cell).isBlank())
        .mapToObj(header::get)
        .toList();
  }

  List<String> missing(int[] columns) {
    List<Integer> cells = invert(columns);
    return IntStream.range(0, size())
        .filter(column -> cells.get(column) == NONE)
        .mapToObj(column -> fields.get(column).name())
        .filter(name -> !optional.contains(name))
        .toList();
  }

  /** For each column, its cell or {@link #NONE}. */
  List<Integer> invert(int[] columnOfCell) {
    List<Integer> cells = new ArrayList<>(Collections.nCopies(size(), NONE));
    IntStream.range(0, columnOfCell.length)
        .filter(cell -> columnOfCell[cell] != NONE)
        .forEach(cell -> cells.set(columnOfCell[cell], cell));
    return cells;
  }

  FirnException unknownKey(Place place, String key) {
    return new FirnException(
        Code.COLUMNS_DIFFER,
        place,
        "the record has the key " + Words.quote(key) + ", which " + owner + " lacks",
        Words.didYouMean(
            key, byName.keySet(), "set 'new-columns' to add or ignore, or remove the key"));
  }

  /** What a file has that some columns lack, and the reverse. */
  record Gap(Columns of, List<String> unknown, List<String> missing) {
    /** Whether a new name, if one came, would be taken for a missing column's. */
    boolean mayHideRename() {
      return !missing.isEmpty() && of.options.onRename() == LoadOptions.OnRename.FAIL;
    }

    void refuseIfRename(Place place) {
      if (mayHideRename() && !unknown.isEmpty()) {
        throw new FirnException(
            Code.COLUMNS_DIFFER,
            place,
            "a column may have been renamed: the file has "
                + Words.quoteAll(unknown)
                + " and lacks "
                + Words.quoteAll(missing)
                + ", which "
                + of.owner
                + " has",
            "if so, add the new name to the column's 'aliases'; if not, set 'on-rename' to load");
      }
    }
  }

  /** The gap between some names and these columns, and those within each struct. */
  Stream<Gap> gaps(List<String> names, List<Guess> guesses) {
    int[] columns = find(names);
    return Stream.concat(
        Stream.of(new Gap(this, unknown(names, columns), missing(columns))),
        IntStream.range(0, columns.length)
            .filter(cell -> columns[cell] != NONE)
            .boxed()
            .flatMap(
                cell ->
                    gaps(
                        fields.get(columns[cell]).name(),
                        fields.get(columns[cell]).type(),
                        guesses.get(cell))));
  }

  private Stream<Gap> gaps(String column, DataType type, Guess values) {
    if (type instanceof StructType struct) {
      return within(column, struct).gaps(values.keys(), values.parts());
    }
    return type instanceof ArrayType array
        ? gaps(column, array.element(), values.element())
        : type instanceof MapType map
            ? gaps(column, map.value(), values.element())
            : Stream.empty();
  }

  private FirnException differ(Place place, List<String> unknown, List<String> missing) {
    List<String> causes = new ArrayList<>();
    if (!unknown.isEmpty()) {
      boolean repeated = unknown.stream().allMatch(name -> indexOf(name) != NONE);
      causes.add(
          "the file has "
              + Words.quoteAll(unknown)
              + (repeated ? " more often than " + owner + " has" : ", which " + owner + " lacks"));
    }
    if (!missing.isEmpty()) {
      causes.add("the file lacks " + Words.quoteAll(missing) + ", which " + owner + " has");
    }
    String setting =
        missing.isEmpty()
            ? "set 'new-columns' to add or ignore"
            : unknown.isEmpty()
                ? "set 'missing-columns' to null"
                : "if a column was renamed, add its new name to its 'aliases'";
    String fix =
        unknown.stream()
            .flatMap(
                name ->
                    Words.nearest(name, missing)
                        .map(
                            near ->
                                "if "
                                    + Words.quote(name)
                                    + " is "
                                    + Words.quote(near)
                                    + " renamed, add it to that column's 'aliases'")
                        .stream())
            .findFirst()
            .orElse("give the file the table's columns, or " + setting);
    return new FirnException(Code.COLUMNS_DIFFER, place, String.join("; ", causes), fix);
  }
}
