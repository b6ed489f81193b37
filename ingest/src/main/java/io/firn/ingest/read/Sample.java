package io.firn.ingest.read;

import static io.firn.core.type.Scalar.STRING;
import static java.util.stream.Collectors.toSet;

import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.sql.convert.ValueRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a look at one file suggests for a new table.
 *
 * @param hasHeader whether the file names all its columns, as JSON records need not
 * @param whole whether every row was seen
 */
public record Sample(Map<String, Guess> columns, boolean hasHeader, boolean whole) {
  /** How many rows are enough for a first guess. */
  static final int ROWS = 2_000;

  /** The columns that files suggest together. Where headers differ, the commonest wins. */
  public static List<Field> columnsOf(List<Sample> samples, boolean allText) {
    Map<Set<String>, List<Sample>> byHeader = new LinkedHashMap<>();
    samples.stream()
        .filter(sample -> !sample.columns.isEmpty())
        .forEach(
            sample ->
                byHeader
                    .computeIfAbsent(
                        sample.hasHeader
                            ? sample.columns.keySet().stream().map(Names::essence).collect(toSet())
                            : Set.of(),
                        unused -> new ArrayList<>())
                    .add(sample));
    Guess row = new Guess();
    byHeader.values().stream()
        .max(Comparator.comparingInt(List::size))
        .orElse(List.of())
        .forEach(sample -> row.mergeFields(sample.columns));
    return row.fields().entrySet().stream()
        .map(
            column -> {
              DataType type = column.getValue().type();
              return new Field(
                  column.getKey(),
                  allText && ValueRules.canConvert(column.getValue().declaredOr(STRING), STRING)
                      ? STRING
                      : type);
            })
        .toList();
  }
}
