package io.firn.workflow.rule;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import software.amazon.event.ruler.Machine;

/** An EventBridge pattern. */
public final class EventPattern {
  /**
   * Each alternative of an $or is compiled by itself, so their product is bounded, as in
   * EventBridge.
   */
  private static final int MAX_COMBINATIONS = 1_000;

  private final JsonNode tree;
  private final Machine machine = Machine.builder().withAdditionalNameStateReuse(true).build();

  /** Throws {@link BadText} for one that is wrong. */
  public EventPattern(JsonNode tree) {
    this.tree = tree;
    try {
      checkArgument(
          combinations(tree) <= MAX_COMBINATIONS,
          "its $or lists make more than 1,000 combinations");
      machine.addRule("", tree.toString());
    } catch (IOException | RuntimeException e) {
      throw new BadText(
          "this is not an event pattern: "
              + (e instanceof JsonProcessingException json
                  ? json.getOriginalMessage()
                  : e.getMessage()),
          "give each field a list of values or filters, such as {\"source\": [\"aws.s3\"]}");
    }
  }

  public boolean matches(JsonNode event) {
    return !machine.rulesForJSONEvent(event).isEmpty();
  }

  /** Why an event does not match, field by field; empty if it does. */
  public Optional<String> mismatch(JsonNode event) {
    if (matches(event)) {
      return Optional.empty();
    }
    String fields =
        parts()
            .filter(part -> !part.pattern().matches(event))
            .map(part -> part.explain(event))
            .collect(joining("; "));
    return Optional.of(
        fields.isEmpty() ? "each field matches, but not within one item of an array" : fields);
  }

  /**
   * Whether it could match an event that is like this one but for the fields within some others.
   */
  public boolean mayMatch(JsonNode event, Set<String> varying) {
    return parts()
        .allMatch(
            part ->
                part.path.contains("$or")
                    || varying.stream().anyMatch(String.join(".", part.path)::startsWith)
                    || part.pattern().matches(event));
  }

  /** One field of a pattern, with what it allows. */
  private record Part(List<String> path, JsonNode allowed) {
    EventPattern pattern() {
      JsonNode nested = allowed;
      for (String name : Lists.reverse(path)) {
        nested = ExactJson.object().set(name, nested);
      }
      return new EventPattern(nested);
    }

    String explain(JsonNode event) {
      String field = String.join(".", path);
      JsonNode value = event;
      for (String name : Splitter.on('.').split(field)) {
        value = value.path(name);
      }
      return path.contains("$or")
          ? "no alternative of " + field + " matches"
          : field
              + " is "
              + (value.isMissingNode() ? "missing" : Words.quote(ExactJson.plain(value)))
              + ", and the pattern wants "
              + allowed;
    }
  }

  private Stream<Part> parts() {
    return parts(List.of(), tree);
  }

  private static Stream<Part> parts(List<String> path, JsonNode node) {
    return node.isObject()
        ? node.propertyStream()
            .flatMap(
                field ->
                    parts(
                        Stream.concat(path.stream(), Stream.of(field.getKey())).toList(),
                        field.getValue()))
        : Stream.of(new Part(path, node));
  }

  private static double combinations(JsonNode node) {
    return node.propertyStream()
        .mapToDouble(
            field ->
                field.getKey().equals("$or")
                    ? field.getValue().valueStream().mapToDouble(EventPattern::combinations).sum()
                    : combinations(field.getValue()))
        .reduce(1, (product, factor) -> product * factor);
  }
}
