package io.firn.core.type;

import static java.util.stream.Collectors.joining;

import io.firn.core.Names;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A fixed set of named fields. */
public record StructType(List<Field> fields) implements DataType {
  public StructType {
    fields = List.copyOf(fields);
  }

  public List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  /** Finds a field whatever the case of its name. */
  public Optional<Field> find(String name) {
    return fields.stream().filter(field -> field.name().equalsIgnoreCase(name)).findFirst();
  }

  /** Finds a field by a file's spelling of its name, whatever its case, spaces and punctuation. */
  public Optional<Field> match(String name) {
    return find(name)
        .or(
            () ->
                fields.stream()
                    .filter(field -> Names.essence(field.name()).equals(Names.essence(name)))
                    .findFirst());
  }

  @Override
  public Stream<DataType> leaves() {
    return fields.stream().flatMap(field -> field.type().leaves());
  }

  @Override
  public String toString() {
    return fields.stream()
        .map(field -> quoted(field.name()) + ":" + field.type())
        .collect(joining(",", "struct<", ">"));
  }

  private static String quoted(String name) {
    return name.matches("[\\p{L}\\p{N}_]+") ? name : "`" + name + "`";
  }

  @Override
  public int listDepth() {
    return fields.stream().mapToInt(field -> field.type().listDepth()).max().orElse(0);
  }
}
