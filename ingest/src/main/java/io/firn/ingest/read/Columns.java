package io.firn.ingest.read;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.type.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The columns of a table or the fields of a struct, and the way to them from the names in a file.
 */
public final class Columns {
  static final int NONE = -1;

  private final String owner;
  private final List<Field> fields;
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byEssence = new HashMap<>();
  private final Map<String, Integer> found = new HashMap<>();

  /** Takes the words for what has the columns, such as "the table sales.orders". */
  public Columns(String owner, List<Field> fields) {
    this.owner = owner;
    this.fields = fields;
    for (Field field : fields) {
      byEssence.merge(Names.essence(field.name()), byName.size(), (first, second) -> NONE);
      byName.put(field.name().toLowerCase(Locale.ROOT), byName.size());
    }
  }

  List<Field> fields() {
    return fields;
  }

  public int size() {
    return fields.size();
  }

  /** The column that a name means, whatever its case, spaces and punctuation; or {@link #NONE}. */
  int indexOf(String name) {
    return found.computeIfAbsent(
        name,
        unused ->
            byName.getOrDefault(
                name.toLowerCase(Locale.ROOT),
                byName.getOrDefault(
                    Names.tidy(name), byEssence.getOrDefault(Names.essence(name), NONE))));
  }

  /**
   * For each cell of a header, its column. A cell without a name, for which the table has none,
   * gives {@link #NONE}.
   *
   * @throws FirnException if the header has a name that the table lacks, or the other way round
   */
  int[] match(List<String> header, Place place) {
    List<String> distinct = Names.distinct(header);
    int[] columns = new int[header.size()];
    List<String> missing = new ArrayList<>(fields.stream().map(Field::name).toList());
    List<String> unknown = new ArrayList<>();
    BitSet taken = new BitSet();
    for (int i = 0; i < columns.length; i++) {
      int column = header.get(i).isBlank() ? NONE : indexOf(header.get(i));
      if (column == NONE || taken.get(column)) {
        column = byName.getOrDefault(distinct.get(i), NONE);
      }
      columns[i] = column == NONE || taken.get(column) ? NONE : column;
      if (columns[i] != NONE) {
        taken.set(column);
        missing.remove(fields.get(column).name());
      } else if (!header.get(i).isBlank()) {
        unknown.add(header.get(i));
      }
    }
    if (!unknown.isEmpty() || !missing.isEmpty()) {
      throw differ(place, unknown, missing);
    }
    return columns;
  }

  /** For each column, its cell. */
  List<Integer> invert(int[] columnOfCell) {
    Integer[] cells = new Integer[size()];
    IntStream.range(0, columnOfCell.length)
        .filter(cell -> columnOfCell[cell] != NONE)
        .forEach(cell -> cells[columnOfCell[cell]] = cell);
    return List.of(cells);
  }

  FirnException unknownKey(Place place, String key) {
    return new FirnException(
        Code.COLUMNS_DIFFER,
        place,
        "the record has the key " + Words.quote(key) + ", which " + owner + " lacks",
        Words.didYouMean(key, byName.keySet(), "remove the key, or add it to the table"));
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
                                    + ", rename it")
                        .stream())
            .findFirst()
            .orElse("give the file the table's columns, or change the table");
    return new FirnException(Code.COLUMNS_DIFFER, place, String.join("; ", causes), fix);
  }
}
