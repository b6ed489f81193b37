package io.firn.workflow.states;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.firn.core.ExactJson;
import io.firn.core.error.Words;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.FailureException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads the keys of a state that are worked out when it runs, in either language. */
final class Formulas {
  /** A value of a known shape. */
  interface Value<T> {
    T of(Bindings bindings);
  }

  private Formulas() {}

  /** InputPath or OutputPath, where null means an empty object. */
  static Formula filter(Fields fields, String key) {
    return (fields.jsonata
            ? Optional.<Formula>empty()
            : fields.read(
                key,
                value ->
                    value.isNull()
                        ? new Formula.Constant(ExactJson.object())
                        : (Formula) path(value)))
        .orElse(Bindings::data);
  }

  static PathFormula path(JsonNode value) {
    return PathFormula.parse(Shape.TEXT.require(value));
  }

  /**
   * JSON with formulas in it: under keys that end in {@code .$}, or in strings between {@code {%
   * %}}.
   */
  static Optional<Formula> template(Fields fields, String key) {
    return fields.get(key).map(value -> template(fields, value, fields.at.appendProperty(key)));
  }

  /**
   * A key that is written out, or given by JSONata, or by a path under the same name with {@code
   * Path}.
   */
  static <T> Optional<Value<T>> value(Fields fields, String key, Shape<T> shape) {
    String pathKey = key + "Path";
    fields.allowOne(key, pathKey);
    if (!fields.jsonata && fields.has(pathKey)) {
      return fields.read(
          pathKey,
          text -> checked(IntrinsicParser.parse(Shape.TEXT.require(text)), pathKey, shape, false));
    }
    return fields.read(
        key,
        written -> {
          if (fields.jsonata && (JsonataFormula.isMeant(written) || written.isArray())) {
            return checked(
                template(fields, written, fields.at.appendProperty(key)), key, shape, true);
          }
          T constant = shape.require(written);
          return bindings -> constant;
        });
  }

  static <T> Value<T> checked(Formula formula, String key, Shape<T> shape, boolean jsonata) {
    return bindings -> {
      JsonNode value = formula.evaluate(bindings);
      return shape
          .reader()
          .apply(value)
          .orElseThrow(
              () ->
                  new FailureException(
                      jsonata ? JsonataFormula.ERROR : Failure.RUNTIME,
                      "For " + key + ", " + shape.misfit(value) + "."));
    };
  }

  private static Formula template(Fields fields, JsonNode written, JsonPointer at) {
    Formula constant = new Formula.Constant(written);
    if (fields.jsonata && JsonataFormula.isMeant(written)) {
      return fields
          .<Formula>attempt(at, () -> JsonataFormula.parse(written.asText()))
          .orElse(constant);
    }
    if (written.isArray()) {
      List<Formula> items =
          IntStream.range(0, written.size())
              .mapToObj(i -> template(fields, written.get(i), at.appendIndex(i)))
              .toList();
      return areConstant(items)
          ? constant
          : bindings ->
              ExactJson.array().addAll(Lists.transform(items, item -> item.evaluate(bindings)));
    }
    Map<String, Formula> parts = new LinkedHashMap<>();
    written.forEachEntry(
        (key, value) -> {
          JsonPointer spot = at.appendProperty(key);
          boolean isPath = key.endsWith(".$") && !fields.jsonata;
          if (parts.put(
                  isPath ? nameOf(key) : key,
                  isPath
                      ? fields
                          .attempt(spot, () -> IntrinsicParser.parse(Shape.TEXT.require(value)))
                          .orElse(constant)
                      : template(fields, value, spot))
              != null) {
            fields.report(spot, Words.quote(nameOf(key)) + " is given twice", "remove one");
          }
        });
    return areConstant(parts.values())
        ? constant
        : bindings -> {
          ObjectNode object = ExactJson.object();
          parts.forEach((name, part) -> object.set(name, part.evaluate(bindings)));
          return object;
        };
  }

  /** The name that a template's key gives. */
  static String nameOf(String key) {
    return key.endsWith(".$") ? key.substring(0, key.length() - 2) : key;
  }

  private static boolean areConstant(Collection<Formula> formulas) {
    return formulas.stream().allMatch(Formula.Constant.class::isInstance);
  }
}
