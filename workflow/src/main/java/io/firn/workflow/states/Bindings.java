package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a formula can see.
 *
 * @param data {@code $} in JSONPath, and {@code $states.input} in JSONata
 */
record Bindings(
    JsonNode data,
    Supplier<ObjectNode> context,
    Function<String, Optional<JsonNode>> variables,
    Instant now,
    @Nullable JsonNode result,
    @Nullable JsonNode errorOutput) {
  Bindings on(JsonNode other) {
    return new Bindings(other, context, variables, now, result, errorOutput);
  }

  Bindings withResult(JsonNode value) {
    return new Bindings(data, context, variables, now, value, null);
  }

  Bindings withError(JsonNode value) {
    return new Bindings(data, context, variables, now, null, value);
  }

  /** These with one more part in the context object. */
  Bindings withContext(String name, JsonNode part) {
    return new Bindings(
        data, () -> context.get().set(name, part), variables, now, result, errorOutput);
  }
}
