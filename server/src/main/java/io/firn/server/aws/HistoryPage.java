package io.firn.server.aws;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.core.state.Statements;
import io.firn.workflow.run.History;
import io.firn.workflow.run.HistoryEntry;
import io.firn.workflow.run.Run;
import io.firn.workflow.states.Integration;
import java.util.List;
import java.util.Optional;

/** A page of a run's history, as GetExecutionHistory gives it. */
final class HistoryPage {
  private static final int MAX_LENGTH = 8 << 20;
  private static final List<String> DATA = List.of("input", "output");

  private final ObjectNode page = ExactJson.object();
  private final ArrayNode events = page.putArray("events");
  private final Operation.Request request;
  private long length;

  private HistoryPage(Operation.Request request) {
    this.request = request;
  }

  static ObjectNode of(Statements sql, Run run, Operation.Request request) {
    boolean backwards = request.body().path("reverseOrder").asBoolean();
    HistoryPage reader = new HistoryPage(request);
    History.read(
        sql,
        run.id(),
        request.pageStart(backwards ? Long.MAX_VALUE : 0),
        backwards,
        entry -> entry.hidden() || reader.add(entry));
    return reader.page;
  }

  /** Says whether there was room. */
  private boolean add(HistoryEntry entry) {
    if (events.size() == request.pageSize() || length > MAX_LENGTH) {
      page.put("nextToken", events.get(events.size() - 1).get("id").asText());
      return false;
    }
    ObjectNode details = entry.details();
    length += details.valueStream().mapToLong(detail -> detail.asText().length()).sum();
    String type = entry.type();
    if (Integration.isFunction(details.path("resource").asText())) {
      type = type.replaceFirst("^Task", "LambdaFunction");
      Optional.ofNullable(details.remove("parameters"))
          .ifPresent(input -> details.set("input", input));
      details.remove(
          type.endsWith("Scheduled")
              ? List.of("resourceType")
              : List.of("resourceType", "resource"));
    } else if (type.equals("TaskScheduled")) {
      details.put("region", Arns.REGION);
    }
    DATA.stream()
        .filter(details::has)
        .forEach(key -> details.putObject(key + "Details").put("truncated", false));
    if (!request.body().path("includeExecutionData").asBoolean(true)) {
      details.remove(DATA);
    }
    ObjectNode event =
        AwsApi.inSeconds(
            events
                .addObject()
                .put("timestamp", entry.atMillis())
                .put("type", type)
                .put("id", entry.number())
                .put("previousEventId", entry.previous()));
    if (!details.isEmpty()) {
      event.set(
          CaseFormat.UPPER_CAMEL.to(
                  CaseFormat.LOWER_CAMEL, type.replaceFirst(".*(?=StateEntered|StateExited)", ""))
              + "EventDetails",
          details);
    }
    return true;
  }
}
