package io.firn.core.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.core.Ids;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Something that happened, in EventBridge's envelope. */
public record Event(
    String id,
    String source,
    String detailType,
    Instant time,
    List<String> resources,
    JsonNode detail) {
  public static Event of(
      String source, String detailType, Instant time, String resource, JsonNode detail) {
    return new Event(Ids.at(time), source, detailType, time, List.of(resource), detail);
  }

  public ObjectNode toJson() {
    ObjectNode envelope =
        ExactJson.object()
            .put("version", "0")
            .put("id", id)
            .put("detail-type", detailType)
            .put("source", source)
            .put("account", Arns.ACCOUNT)
            .put("time", time.truncatedTo(ChronoUnit.SECONDS).toString())
            .put("region", Arns.REGION);
    resources.forEach(envelope.putArray("resources")::add);
    return envelope.set("detail", detail);
  }
}
