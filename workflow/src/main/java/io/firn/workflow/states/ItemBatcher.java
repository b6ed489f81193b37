package io.firn.workflow.states;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.ExactJson;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.FailureException;
import io.firn.workflow.run.Payload;
import java.util.List;
import java.util.Optional;

/** Gathers a Map state's items into batches, by their number and their size. */
record ItemBatcher(
    Optional<Formulas.Value<Integer>> mostItems,
    Optional<Formulas.Value<Integer>> mostBytes,
    Optional<Formula> shared) {
  static ItemBatcher read(Fields fields) {
    ItemBatcher batcher =
        new ItemBatcher(
            Formulas.value(fields, "MaxItemsPerBatch", Shape.POSITIVE),
            Formulas.value(fields, "MaxInputBytesPerBatch", Shape.POSITIVE),
            Formulas.template(fields, "BatchInput"));
    if (batcher.mostItems.isEmpty() && batcher.mostBytes.isEmpty()) {
      fields.report(
          fields.at, "nothing bounds a batch", "give MaxItemsPerBatch or MaxInputBytesPerBatch");
    }
    fields.done();
    return batcher;
  }

  JsonNode of(List<JsonNode> items, Bindings bindings) {
    int itemLimit = mostItems.map(value -> value.of(bindings)).orElse(Integer.MAX_VALUE);
    int byteLimit = mostBytes.map(value -> value.of(bindings)).orElse(Integer.MAX_VALUE);
    ObjectNode empty = ExactJson.object();
    shared.ifPresent(formula -> empty.set("BatchInput", formula.evaluate(bindings)));
    empty.putArray("Items");
    long emptyBytes = bytes(empty);
    ArrayNode batches = ExactJson.array();
    ArrayNode batch = null;
    long size = 0;
    for (JsonNode item : items) {
      long more = bytes(item);
      if (batch == null || batch.size() == itemLimit || size + 1 + more > byteLimit) {
        if (emptyBytes + more > byteLimit) {
          throw new FailureException(
              Failure.DATA_LIMIT, "An item alone is larger than MaxInputBytesPerBatch.");
        }
        batch = batches.addObject().<ObjectNode>setAll(empty).putArray("Items");
        size = emptyBytes - 1;
      }
      batch.add(item);
      size += 1 + more;
    }
    return batches;
  }

  private static long bytes(JsonNode value) {
    return Payload.of(value).text().getBytes(UTF_8).length;
  }
}
