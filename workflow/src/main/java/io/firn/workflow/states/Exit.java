package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.ExactJson;
import io.firn.core.error.Words;
import io.firn.workflow.run.Move;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A way out of a state: its own, a choice's or a catcher's. It makes the output and the new
 * variables from a result, both from the variables as they were.
 *
 * @param next null at the end of the machine or the branch
 * @param output JSONata's Output, or JSONPath's OutputPath
 */
record Exit(
    @Nullable String next,
    boolean jsonata,
    Formula assign,
    Formula selector,
    ResultPath resultPath,
    Optional<Formula> output) {
  static final String VARIABLE = "[\\p{L}_][\\p{L}\\p{M}\\p{N}_]*";

  /** The keys of JSONPath that an exit may have. */
  enum Takes {
    RESULT_SELECTOR,
    RESULT_PATH,
    OUTPUT_PATH
  }

  static Exit read(Fields fields, @Nullable String next, Takes... keys) {
    Set<Takes> takes = fields.jsonata ? Set.of() : Set.of(keys);
    return new Exit(
        next,
        fields.jsonata,
        assign(fields),
        (takes.contains(Takes.RESULT_SELECTOR)
                ? Formulas.template(fields, "ResultSelector")
                : Optional.<Formula>empty())
            .orElse(Bindings::data),
        (takes.contains(Takes.RESULT_PATH)
                ? fields.read(
                    "ResultPath",
                    value ->
                        value.isNull()
                            ? ResultPath.DISCARD
                            : ResultPath.parse(Shape.TEXT.require(value)))
                : Optional.<ResultPath>empty())
            .orElse(ResultPath.REPLACE),
        fields.jsonata
            ? Formulas.template(fields, "Output")
            : Optional.of(Takes.OUTPUT_PATH)
                .filter(takes::contains)
                .map(unused -> Formulas.filter(fields, "OutputPath")));
  }

  /** A choice's exit under JSONPath has its state's OutputPath. */
  Exit within(Exit state) {
    return jsonata ? this : new Exit(next, false, assign, selector, resultPath, state.output);
  }

  Move<Cursor> take(Visit visit, JsonNode result) {
    return take(visit, result, visit.raw().withResult(result));
  }

  Move<Cursor> take(Visit visit, JsonNode result, Bindings raw) {
    Bindings seen = jsonata ? raw : raw.on(result);
    JsonNode placed = resultPath.place(raw.data(), jsonata ? result : selector.evaluate(seen));
    return visit.leave(
        next,
        output.map(formula -> formula.evaluate(jsonata ? raw : raw.on(placed))).orElse(placed),
        (ObjectNode) assign.evaluate(seen));
  }

  private static Formula assign(Fields fields) {
    fields
        .object("Assign")
        .ifPresent(
            assign ->
                assign.node.forEachEntry(
                    (key, value) -> {
                      String name = Formulas.nameOf(key);
                      if (name.equals("states") || name.length() > 80 || !name.matches(VARIABLE)) {
                        assign.report(
                            key,
                            Words.quote(name) + " cannot be a variable's name",
                            "use up to 80 letters, digits and underscores, other than 'states'");
                      }
                    }));
    return Formulas.template(fields, "Assign").orElse(new Formula.Constant(ExactJson.object()));
  }
}
