package io.firn.ingest;

import io.firn.core.Names;
import io.firn.lake.LakeTable;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The names that a table's columns and nested fields had before they were renamed. */
record FormerNames(Set<String> essences) {
  private static final Pattern KEY = Pattern.compile("\"([^\"]*+)\"\\s*+:");

  static FormerNames of(LakeTable table) {
    TableMetadata metadata = table.version().metadata();
    Set<String> essences = new HashSet<>();
    for (Schema earlier : metadata.schemas()) {
      TypeUtil.indexById(earlier.asStruct())
          .forEach(
              (id, then) -> {
                Types.NestedField now = metadata.schema().findField(id);
                if (now != null && !now.name().equals(then.name())) {
                  essences.add(Names.essence(then.name()));
                }
              });
    }
    return new FormerNames(essences);
  }

  boolean areKeysIn(String json) {
    return !essences.isEmpty()
        && KEY.matcher(json)
            .results()
            .anyMatch(key -> essences.contains(Names.essence(key.group(1))));
  }
}
