package io.firn.ingest.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.quality.Rule;
import io.firn.core.quality.RuleType;
import io.firn.engine.Queries;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.quality.Measure;
import io.firn.sql.quality.Quality;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks the rules that are about a load's rows together, on the files that were written for it.
 */
final class Inspection {
  private final Workshop workshop;
  private final Quality quality;
  private final Layout layout;
  private final List<NewFile> files;
  private final Map<String, Map<Long, JsonNode>> measured = new HashMap<>();
  private final Map<String, Map<Long, List<JsonNode>>> repeats = new HashMap<>();

  Inspection(Workshop workshop, Quality quality, Layout layout, List<NewFile> files) {
    this.workshop = workshop;
    this.quality = quality;
    this.layout = layout;
    this.files = files;
  }

  /**
   * For each load that breaks a rule, how. The files of an overwrite are one set of rows, and stand
   * or fall together.
   */
  Map<Long, String> brokenBy(Set<Long> loads) {
    return brokenBy(loads, workshop.options().overwrites() || !layout.definition().trace());
  }

  Map<Long, String> brokenBy(Set<Long> loads, boolean asOne) {
    Map<Long, String> broken = new LinkedHashMap<>();
    for (long load : loads) {
      List<String> causes =
          quality.together().stream()
              .flatMap(rule -> objections(rule, asOne ? 0 : load, asOne).stream())
              .toList();
      if (!causes.isEmpty()) {
        broken.put(load, String.join("; ", causes));
      }
    }
    return broken;
  }

  private List<String> objections(Rule rule, long load, boolean asOne) {
    if (rule instanceof Rule.Combined combined) {
      List<List<String>> parts =
          combined.parts().stream().map(part -> objections(part, load, asOne)).toList();
      return !combined.all() && parts.contains(List.<String>of())
          ? List.of()
          : parts.stream().flatMap(List::stream).toList();
    }
    Rule.Single single = (Rule.Single) rule;
    Measure measure = requireNonNull(quality.measures().get(single));
    JsonNode value =
        measured
            .computeIfAbsent(
                measure.sql() + (measure.isPerLoad() ? "" : " of " + load),
                unused -> run(single, measure, load, asOne))
            .get(load);
    if (value != null && value.asText().matches("NaN|-?Infinity")) {
      return List.of("the rule " + single.text() + " is broken: it measures " + value.asText());
    }
    // A mean or a share of no values is null, and breaks no rule.
    Optional<BigDecimal> number =
        value == null || value.isNull()
            ? measure.ofNoRows()
            : Optional.of(new BigDecimal(value.asText()));
    if (number.isEmpty() && single.type() == RuleType.CUSTOM_SQL) {
      return List.of("the rule " + single.text() + " is broken: it gives no number");
    }
    return number.filter(found -> !measure.condition().isMetBy(found)).stream()
        .map(
            found ->
                "the rule "
                    + single.text()
                    + " is broken: it measures "
                    + found.stripTrailingZeros().toPlainString()
                    + measure.repeats().map(sql -> repeatedIn(sql, load, asOne)).orElse(""))
        .toList();
  }

  private String repeatedIn(String sql, long load, boolean asOne) {
    List<JsonNode> row =
        repeats
            .computeIfAbsent(
                sql,
                unused -> Maps.uniqueIndex(rows(sql, null, asOne), each -> each.get(0).asLong()))
            .get(load);
    return row == null
        ? ""
        : ", and "
            + Words.count(row.get(1).asLong(), "row")
            + " have "
            + row.stream()
                .skip(2)
                .map(value -> value.isNull() ? "null" : Words.quote(value.asText()))
                .collect(joining(", "));
  }

  private List<List<JsonNode>> rows(String sql, @Nullable Long load, boolean asOne) {
    return workshop
        .parts()
        .queries()
        .rows(
            sql,
            new Queries.Draft(Quality.PRIMARY, layout, files, load, asOne),
            workshop.parts().spark());
  }

  private Map<Long, JsonNode> run(Rule.Single rule, Measure measure, long load, boolean asOne) {
    try {
      return rows(measure.sql(), measure.isPerLoad() ? null : load, asOne).stream()
          .collect(
              toMap(
                  row -> measure.isPerLoad() ? row.get(0).asLong() : load,
                  row -> row.get(row.size() - 1),
                  (first, second) -> {
                    throw new FirnException(
                        Code.BAD_SQL,
                        Place.of("sql"),
                        "it gives more than one row",
                        "select one number");
                  }));
    } catch (FirnException e) {
      throw new FirnException(
              Code.CHECK_FAILED,
              Place.of(workshop.table()),
              "the rule " + rule.text() + " cannot be checked: " + e.problem().cause(),
              e.problem().fix())
          .because(e);
    }
  }
}
