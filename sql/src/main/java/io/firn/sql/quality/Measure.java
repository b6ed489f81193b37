package io.firn.sql.quality;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.quality.Condition;
import io.firn.core.quality.Rule;
import io.firn.core.quality.RuleType;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A rule about all of a load's rows together.
 *
 * @param sql gives a load and its measure on each row, from the table {@code primary}; for
 *     CustomSql, just the measure of the one load in view
 * @param ofNoRows the measure of a load for which the query gives none; without one, the rule has
 *     nothing to object to
 * @param repeats for a rule against repeated keys, gives each load's commonest one: the load, the
 *     count, and the key's columns
 */
public record Measure(
    String sql,
    boolean isPerLoad,
    Optional<BigDecimal> ofNoRows,
    Condition condition,
    Optional<String> repeats) {
  static Measure of(Rule.Single rule, RowConditions conditions) {
    List<String> arguments = rule.arguments();
    Supplier<List<String>> columns =
        () ->
            arguments.stream()
                .map(name -> RowConditions.name(conditions.column(name).name()))
                .toList();
    String rows =
        "(SELECT *, _load AS firn_load FROM primary"
            + (rule.where() == null ? ")" : " WHERE (" + rule.where() + "\n))");
    UnaryOperator<String> each =
        measure -> "SELECT firn_load, " + measure + " FROM " + rows + " GROUP BY 1";
    UnaryOperator<String> ofFirst =
        function -> each.apply(function.formatted(columns.get().get(0)));
    Set<String> names = conditions.table().columns().keySet();
    String sql =
        switch (rule.type()) {
          case ROW_COUNT -> each.apply("count(*)");
          case COLUMN_COUNT -> "SELECT " + names.size();
          case COLUMN_EXISTS ->
              names.stream().anyMatch(arguments.get(0)::equalsIgnoreCase) ? "SELECT 1" : "SELECT 0";
          case COLUMN_NAMES_MATCH_PATTERN ->
              "SELECT "
                  + share(
                      "regexp_like(name, "
                          + RowConditions.string("^(?:" + arguments.get(0) + ")$")
                          + ")")
                  + names.stream()
                      .map(RowConditions::string)
                      .collect(joining(", ", " FROM (VALUES ", ") AS columns(name)"));
          case CUSTOM_SQL -> arguments.get(0);
          case IS_COMPLETE, COLUMN_VALUES, COLUMN_LENGTH, COLUMN_DATA_TYPE, DATA_FRESHNESS ->
              each.apply(share(conditions.passes(rule)));
          case COMPLETENESS -> ofFirst.apply(share("%s IS NOT NULL"));
          case IS_UNIQUE, UNIQUENESS ->
              overKeys(
                  "count_if(n = 1 AND NOT absent) * 1.0 / nullif(sum(if(absent, 0, n)), 0)",
                  columns.get(),
                  rows);
          case IS_PRIMARY_KEY ->
              overKeys("count_if(n = 1 AND NOT partial) * 1.0 / sum(n)", columns.get(), rows);
          case UNIQUE_VALUE_RATIO ->
              overKeys(
                  "count_if(n = 1 AND NOT absent) * 1.0 / nullif(count_if(NOT absent), 0)",
                  columns.get(),
                  rows);
          case DISTINCT_VALUES_COUNT -> ofFirst.apply("count(DISTINCT %s)");
          case ENTROPY ->
              overKeys(
                  "ln(sum(if(NOT absent, n))) - sum(if(NOT absent, n * ln(n))) / sum(if(NOT absent,"
                      + " n))",
                  columns.get(),
                  rows);
          case MEAN -> ofFirst.apply("CAST(sum(%1$s) AS double) / count(%1$s)");
          case SUM -> ofFirst.apply("sum(%s)");
          case STANDARD_DEVIATION -> ofFirst.apply("stddev_pop(%s)");
          case VARIANCE -> ofFirst.apply("var_pop(%s)");
          case COLUMN_CORRELATION ->
              each.apply(correlation(columns.get().get(0), columns.get().get(1)));
          case REFERENTIAL_INTEGRITY -> referential(arguments, conditions, rows);
        };
    boolean isPerLoad =
        !EnumSet.of(
                RuleType.COLUMN_COUNT,
                RuleType.COLUMN_EXISTS,
                RuleType.COLUMN_NAMES_MATCH_PATTERN,
                RuleType.CUSTOM_SQL)
            .contains(rule.type());
    if (!isPerLoad && rule.where() != null) {
      throw new BadText(rule.type() + " cannot have 'where'", "leave it out");
    }
    boolean counts =
        EnumSet.of(RuleType.ROW_COUNT, RuleType.DISTINCT_VALUES_COUNT, RuleType.SUM)
            .contains(rule.type());
    Condition condition = rule.type().isAboutEachRow() ? rule.threshold() : rule.condition();
    return new Measure(
        sql,
        isPerLoad,
        counts ? Optional.of(BigDecimal.ZERO) : Optional.empty(),
        requireNonNullElse(condition, Condition.ALL),
        Optional.of(rule)
            .filter(
                unused ->
                    rule.type() == RuleType.IS_UNIQUE || rule.type() == RuleType.IS_PRIMARY_KEY)
            .filter(
                unused ->
                    arguments.stream().noneMatch(name -> conditions.column(name).type().isNested()))
            .map(unused -> commonest(columns.get(), rows)));
  }

  private static String commonest(List<String> key, String rows) {
    return ("SELECT firn_load, firn_count, %1$s FROM (SELECT firn_load, %1$s, count(*) AS"
            + " firn_count, row_number() OVER (PARTITION BY firn_load ORDER BY count(*) DESC,"
            + " %1$s) AS firn_rank FROM %2$s WHERE %3$s GROUP BY firn_load, %1$s HAVING"
            + " count(*) > 1) WHERE firn_rank = 1")
        .formatted(
            String.join(", ", key), rows, String.join(" IS NOT NULL OR ", key) + " IS NOT NULL");
  }

  private static String share(String condition) {
    return "count_if(" + condition + ") * 1.0 / nullif(count(*), 0)";
  }

  /**
   * A measure over each distinct key, which has {@code n} rows and may be partly or wholly null.
   */
  private static String overKeys(String measure, List<String> key, String rows) {
    List<String> nulls = key.stream().map(column -> column + " IS NULL").toList();
    return "SELECT firn_load, %s FROM (SELECT firn_load, count(*) AS n, %s AS absent, %s AS partial FROM %s GROUP BY firn_load, %s) GROUP BY 1"
        .formatted(
            measure,
            String.join(" AND ", nulls),
            String.join(" OR ", nulls),
            rows,
            String.join(", ", key));
  }

  /** Pearson's, from the variances of the columns and of their sum over the rows that have both. */
  private static String correlation(String first, String second) {
    String x = "var_pop(if(%2$s IS NOT NULL, %1$s))".formatted(first, second);
    String y = "var_pop(if(%1$s IS NOT NULL, %2$s))".formatted(first, second);
    return "round((var_pop(CAST(%s AS double) + %s) - %s - %s) / nullif(2 * sqrt(%3$s * %4$s), 0), 12)"
        .formatted(first, second, x, y);
  }

  /**
   * The share of keys found in another table. As with a foreign key, one with a null refers to
   * nothing.
   */
  private static String referential(List<String> arguments, RowConditions conditions, String rows) {
    Splitter commas = Splitter.on(',').trimResults();
    List<String> key =
        commas
            .splitToStream(arguments.get(0))
            .map(name -> "mine." + RowConditions.name(conditions.column(name).name()))
            .toList();
    Matcher target =
        Pattern.compile("([^.]+)\\.([^.]+)\\.\\{?([^{}]+)}?").matcher(arguments.get(1));
    List<String> others =
        target.matches()
            ? commas.splitToStream(target.group(3)).map(RowConditions::name).toList()
            : List.of();
    if (others.size() != key.size()) {
      throw new BadText(
          Words.quote(arguments.get(1))
              + " does not name "
              + Words.count(key.size(), "column")
              + " of a table",
          "write \"db.table.column\", or \"db.table.{a,b}\" for \"a,b\"");
    }
    return "SELECT firn_load, %s FROM %s AS mine LEFT JOIN (SELECT DISTINCT %s FROM %s.%s) AS theirs ON %s WHERE %s GROUP BY 1"
        .formatted(
            share("theirs." + others.get(0) + " IS NOT NULL"),
            rows,
            String.join(", ", others),
            RowConditions.name(target.group(1)),
            RowConditions.name(target.group(2)),
            IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i) + " = theirs." + others.get(i))
                .collect(joining(" AND ")),
            key.stream().map(column -> column + " IS NOT NULL").collect(joining(" AND ")));
  }
}
