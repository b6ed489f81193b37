package io.firn.bench;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.SoftAssertions;

/** Holds a data file's metrics against the library's, and against the values in the file. */
record FileCheck(SoftAssertions softly, Schema schema, DataFile file, Metrics library) {
  void struct(Types.StructType struct, List<?> rows) {
    for (Types.NestedField field : struct.fields()) {
      List<?> values =
          rows.stream()
              .map(row -> row == null ? null : ((Map<?, ?>) row).get(field.name()))
              .toList();
      if (field.type().isStructType()) {
        struct(field.type().asStructType(), values);
      } else if (field.type().isPrimitiveType()) {
        counts(field, values);
        bounds(field, values);
      } else {
        // Readers assume nothing of a field that has no metrics.
        Set<Integer> inner = TypeUtil.indexById(Types.StructType.of(field)).keySet();
        Stream.of(
                file.valueCounts(), file.nullValueCounts(), file.lowerBounds(), file.upperBounds())
            .forEach(
                metric ->
                    softly
                        .assertThat(metric.keySet())
                        .as(label("metrics", field))
                        .doesNotContainAnyElementsOf(inner));
      }
    }
  }

  private void counts(Types.NestedField field, List<?> values) {
    int id = field.fieldId();
    softly
        .assertThat(file.valueCounts().get(id))
        .as(label("values", field))
        .isEqualTo(values.size());
    softly
        .assertThat(file.nullValueCounts().get(id))
        .as(label("nulls", field))
        .isEqualTo(Collections.frequency(values, null));
    // The library gives up on a column when a row group lacks statistics.
    if (library.nullValueCounts().containsKey(id)) {
      softly
          .assertThat(file.valueCounts().get(id))
          .as(label("values, by the library,", field))
          .isEqualTo(library.valueCounts().get(id));
      softly
          .assertThat(file.nullValueCounts().get(id))
          .as(label("nulls, by the library,", field))
          .isEqualTo(library.nullValueCounts().get(id));
    }
    if (file.nanValueCounts() != null && file.nanValueCounts().containsKey(id)) {
      softly
          .assertThat(file.nanValueCounts().get(id))
          .as(label("NaNs", field))
          .isEqualTo(values.stream().filter(FileCheck::isNaN).count());
    }
  }

  private void bounds(Types.NestedField field, List<?> values) {
    Comparator<Object> order = Comparators.forType(field.type().asPrimitiveType());
    List<Object> ordered =
        values.stream()
            .filter(value -> value != null && !isNaN(value))
            .map(Values::toIceberg)
            .toList();
    bound("lower bound", field, file.lowerBounds(), library.lowerBounds(), ordered, order);
    bound(
        "upper bound", field, file.upperBounds(), library.upperBounds(), ordered, order.reversed());
  }

  private void bound(
      String side,
      Types.NestedField field,
      Map<Integer, ByteBuffer> firns,
      Map<Integer, ByteBuffer> librarys,
      List<Object> values,
      Comparator<Object> inwards) {
    Object bound = Conversions.fromByteBuffer(field.type(), firns.get(field.fieldId()));
    Object expected = Conversions.fromByteBuffer(field.type(), librarys.get(field.fieldId()));
    if (bound != null) {
      softly.assertThat(isNaN(bound)).as(label(side + " is NaN", field)).isFalse();
      softly
          .assertThat(values.stream().filter(value -> inwards.compare(value, bound) < 0).limit(3))
          .as(label("values beyond the " + side, field))
          .isEmpty();
    }
    // Firn widens a bound of zero to take in both signs.
    if (expected != null && !(isZero(expected) && isZero(bound))) {
      softly.assertThat(bound).as(label(side, field)).isEqualTo(expected);
    }
  }

  private String label(String metric, Types.NestedField field) {
    return metric + " of " + schema.findColumnName(field.fieldId()) + " in " + file.partition();
  }

  private static boolean isNaN(Object value) {
    return value instanceof Number number && Double.isNaN(number.doubleValue());
  }

  private static boolean isZero(Object value) {
    return (value instanceof Float || value instanceof Double)
        && ((Number) value).doubleValue() == 0;
  }
}
