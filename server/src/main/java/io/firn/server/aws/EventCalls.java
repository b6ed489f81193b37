package io.firn.server.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.jobs.task.EventsService;
import io.firn.workflow.rule.EventPattern;
import io.firn.workflow.run.Kernel;
import java.util.List;
import java.util.Map;

/** EventBridge's calls. */
record EventCalls(Kernel kernel) {
  Map<String, Operation> operations() {
    return Map.of(
        "PutEvents",
            new Operation(
                "Entries",
                request ->
                    kernel.call(
                        turn ->
                            EventsService.put(request.body().path("Entries"), 0, List.of(), turn))),
        "TestEventPattern", new Operation("EventPattern Event", EventCalls::test));
  }

  private static ObjectNode test(Operation.Request request) {
    EventPattern pattern;
    try {
      pattern = new EventPattern(ExactJson.parse(request.text("EventPattern")));
    } catch (BadText e) {
      throw new AwsException("InvalidEventPatternException", e.sentence());
    }
    JsonNode event = ExactJson.parse(request.text("Event"));
    if (!event.isObject()) {
      throw AwsException.invalid("'Event' must be a JSON object.");
    }
    return ExactJson.object().put("Result", pattern.matches(event));
  }
}
