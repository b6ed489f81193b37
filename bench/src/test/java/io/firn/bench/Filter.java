package io.firn.bench;

import static org.apache.spark.sql.functions.col;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** One condition in both dialects, and the ids of a sample's rows that meet it. */
record Filter(String athena, org.apache.spark.sql.Column spark, IntPredicate ids) {
  /**
   * A sample's values ascend, so their indexes say what each filter must find. Every range has an
   * upper end and none ends at zero, since Spark and Athena order NaN and -0.0 differently.
   */
  static List<Filter> on(Sample sample) {
    String name = sample.column().name();
    List<?> values =
        sample.values().stream().filter(value -> !value.toString().equals("NaN")).toList();
    List<String> athena = Lists.transform(values, Values::toAthena);
    List<Object> spark = Lists.transform(values, Values::toSpark);
    int last = values.size() - 1;
    int middle = values.size() / 2;
    List<Filter> filters = new ArrayList<>();
    for (int at : new int[] {0, middle, last}) {
      filters.add(
          new Filter(
              name + " = " + athena.get(at), col(name).equalTo(spark.get(at)), id -> id == at));
    }
    for (int at : new int[] {1, middle}) {
      filters.add(
          new Filter(name + " < " + athena.get(at), col(name).lt(spark.get(at)), id -> id < at));
      filters.add(
          new Filter(
              "%s BETWEEN %s AND %s".formatted(name, athena.get(at), athena.get(last)),
              col(name).between(spark.get(at), spark.get(last)),
              id -> id >= at && id <= last));
    }
    filters.add(
        new Filter(
            "%s IN (%s, %s)".formatted(name, athena.get(1), athena.get(last - 1)),
            col(name).isin(spark.get(1), spark.get(last - 1)),
            id -> id == 1 || id == last - 1));
    filters.add(
        new Filter(name + " IS NULL", col(name).isNull(), id -> id >= sample.values().size()));
    return filters;
  }
}
