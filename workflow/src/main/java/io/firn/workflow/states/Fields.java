package io.firn.workflow.states;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.project.Languages;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One object of a definition, read key by key. The keys that nothing asks for are its unknown ones.
 */
final class Fields {
  private static final Set<String> OF_JSONPATH =
      Set.of(
          "InputPath",
          "OutputPath",
          "ResultPath",
          "Parameters",
          "ResultSelector",
          "Result",
          "ItemsPath",
          "Variable");
  private static final Set<String> OF_JSONATA = Set.of("Arguments", "Output", "Items", "Condition");

  final JsonNode node;
  final JsonPointer at;
  final boolean jsonata;

  private final List<Languages.Flaw> flaws;
  private final Set<String> asked;

  Fields(JsonNode node, List<Languages.Flaw> flaws) {
    this(node, JsonPointer.empty(), false, flaws);
  }

  private Fields(JsonNode node, JsonPointer at, boolean jsonata, List<Languages.Flaw> flaws) {
    this.node = node;
    this.at = at;
    this.jsonata = jsonata;
    this.flaws = flaws;
    this.asked = Sets.newLinkedHashSet(List.of("Comment"));
    if (!node.isObject()) {
      report(at, "an object is expected here", "write { ... }");
    }
  }

  /**
   * This object in the language that it names, or else in the machine's. Call it before all else.
   */
  Fields inLanguage(boolean machineIsJsonata) {
    boolean isJsonata =
        oneOf("QueryLanguage", "JSONPath", "JSONata")
            .map("JSONata"::equals)
            .orElse(machineIsJsonata);
    if (machineIsJsonata && !isJsonata) {
      report(
          "QueryLanguage",
          "a state cannot use JSONPath in a machine that uses JSONata",
          "remove this key");
    }
    Fields same = new Fields(node, at, isJsonata, flaws);
    same.asked.addAll(asked);
    return same;
  }

  Optional<JsonNode> get(String key) {
    asked.add(key);
    return Optional.ofNullable(node.get(key));
  }

  boolean has(String key) {
    return get(key).isPresent();
  }

  /** Reads a key with a parser that throws {@link BadText}. */
  <T> Optional<T> read(String key, Function<JsonNode, T> parser) {
    return get(key).flatMap(value -> attempt(at.appendProperty(key), () -> parser.apply(value)));
  }

  <T> Optional<T> read(String key, Shape<T> shape) {
    return read(key, shape::require);
  }

  Optional<String> oneOf(String key, String... words) {
    return read(
        key,
        new Shape<>(
            "one of " + String.join(", ", words),
            value -> Optional.of(value.asText()).filter(List.of(words)::contains)));
  }

  Optional<Fields> object(String key) {
    return get(key).map(value -> new Fields(value, at.appendProperty(key), jsonata, flaws));
  }

  List<Fields> objects(String key) {
    JsonNode list = read(key, Shape.ARRAY).orElseGet(ExactJson::array);
    return IntStream.range(0, list.size())
        .mapToObj(
            i -> new Fields(list.get(i), at.appendProperty(key).appendIndex(i), jsonata, flaws))
        .toList();
  }

  /** Reports unless exactly one of some keys is there. */
  Fields require(String... keys) {
    long given = Arrays.stream(keys).filter(this::has).count();
    if (given == 0 && node.isObject()) {
      report(
          at,
          (keys.length == 1 ? "" : "one of ") + String.join(", ", keys) + " is missing",
          "add it");
    }
    return allowOne(keys);
  }

  Fields allowOne(String... keys) {
    List<String> given = Arrays.stream(keys).filter(node::has).toList();
    if (given.size() > 1) {
      report(given.get(1), String.join(" and ", given) + " cannot stand together", "keep one");
    }
    return this;
  }

  /** Reports the keys that were not asked for. */
  void done() {
    node.propertyStream()
        .map(Map.Entry::getKey)
        .filter(key -> !asked.contains(key))
        .forEach(
            key ->
                report(
                    key,
                    "the key " + Words.quote(key) + " is unknown here",
                    (jsonata ? OF_JSONPATH : OF_JSONATA).contains(key)
                        ? "it belongs to the other QueryLanguage; this state uses "
                            + (jsonata ? "JSONata" : "JSONPath")
                        : Words.didYouMean(key, asked, "use one of " + Words.quoteAll(asked))));
  }

  <T> Optional<T> attempt(JsonPointer spot, Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (BadText e) {
      report(spot, requireNonNull(e.getMessage()), e.fix());
      return Optional.empty();
    }
  }

  void report(String key, String cause, String fix) {
    report(at.appendProperty(key), cause, fix);
  }

  void report(JsonPointer spot, String cause, String fix) {
    flaws.add(new Languages.Flaw(spot, cause, fix));
  }
}
