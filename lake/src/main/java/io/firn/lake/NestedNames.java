package io.firn.lake;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * The engine finds columns by id but nested fields by name, so a nested name must keep its meaning.
 */
final class NestedNames {
  private NestedNames() {}

  /** A nested field of the current schema whose name and id did not always go together. */
  static Optional<String> findReused(List<Schema> history, Schema current) {
    if (current.columns().stream().allMatch(column -> column.type().isPrimitiveType())) {
      return Optional.empty();
    }
    Map<Integer, Integer> parents = TypeUtil.indexParents(current.asStruct());
    for (Schema earlier : history) {
      for (Map.Entry<Integer, Integer> child : parents.entrySet()) {
        String name = current.findField(child.getKey()).name();
        if (earlier.findType(child.getValue()) instanceof Types.StructType struct
            && !Objects.equals(struct.field(name), struct.field(child.getKey()))) {
          return Optional.of(current.findColumnName(child.getKey()));
        }
      }
    }
    return Optional.empty();
  }
}
