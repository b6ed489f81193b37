package io.firn.lake;

import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;

/**
 * Guards the files that were partitioned by a column's own values. Once that column is dropped,
 * Iceberg writes their partitions as null, and refuses a table in which a delete's does not match.
 */
final class FormerPartitions {
  private FormerPartitions() {}

  /** Throws {@link BadText} if a schema lacks such a column while the table has such files. */
  static void requireKept(LakeTable table, Schema next) {
    for (PartitionSpec spec : table.metadata().specs()) {
      Optional<String> column =
          lostIn(next, spec)
              .flatMap(id -> Stream.ofNullable(table.metadata().schema().findColumnName(id)))
              .findFirst();
      if (column.isPresent()
          && table.plan(Expressions.alwaysTrue()).stream()
              .anyMatch(task -> task.spec().specId() == spec.specId())) {
        throw new BadText(
            "the column "
                + Words.quote(column.get())
                + " cannot go while rows are in files that it partitions",
            "take it out of the partitioning first, and " + optimize(table));
      }
    }
  }

  static void requireTakesDeletes(LakeTable table, PartitionSpec spec) {
    if (lostIn(table.metadata().schema(), spec).findAny().isPresent()) {
      throw new FirnException(
          Code.UNSUPPORTED,
          Place.of(table.name()),
          "no row can be deleted from its files that are partitioned by a dropped column",
          "first " + optimize(table));
    }
  }

  private static Stream<Integer> lostIn(Schema schema, PartitionSpec spec) {
    return spec.fields().stream()
        .filter(
            field ->
                field.transform().isIdentity()
                    || field.transform().toString().startsWith("truncate"))
        .map(PartitionField::sourceId)
        .filter(id -> schema.findField(id) == null);
  }

  private static String optimize(LakeTable table) {
    return "run: OPTIMIZE " + table.name() + " REWRITE DATA USING BIN_PACK";
  }
}
