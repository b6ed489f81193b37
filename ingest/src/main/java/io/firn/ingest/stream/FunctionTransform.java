package io.firn.ingest.stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Sends records through a function under Firehose's contract for Lambda, one call at a time. While
 * the function cannot be reached the stream waits; only its own answers reject a record.
 */
public final class FunctionTransform {
  private static final int CALL_BYTES = 1 << 20;
  private static final int RECORD_OVERHEAD = 80;

  /** Posts to a function. It throws a {@link FirnException} if the function is out of reach. */
  public interface Caller {
    /** Gives the body of the answer, or throws {@link BadText} if the function crashed or hung. */
    String call(String function, String body);
  }

  private final String stream;
  private final String function;
  private final int retries;
  private final Caller caller;
  private final Sidings sidings;
  private final Map<Integer, StreamRecord> results = new TreeMap<>();

  FunctionTransform(String stream, String function, int retries, Caller caller, Sidings sidings) {
    this.stream = stream;
    this.function = function;
    this.retries = retries;
    this.caller = caller;
    this.sidings = sidings;
  }

  List<StreamRecord> apply(List<StreamRecord> records) {
    Map<Integer, StreamRecord> call = new LinkedHashMap<>();
    long bytes = 0;
    for (int i = 0; i < records.size(); i++) {
      call.put(i, records.get(i));
      bytes += records.get(i).data().length + RECORD_OVERHEAD;
      if (bytes >= CALL_BYTES || i + 1 == records.size()) {

        settle(call, retries);
        call = new LinkedHashMap<>();
        bytes = 0;
      }
    }
    return List.copyOf(results.values());
  }

  private void settle(Map<Integer, StreamRecord> records, int retriesLeft) {
    ListMultimap<String, JsonNode> replies;
    try {
      replies = ask(records);
    } catch (BadText failure) {
      if (retriesLeft > 0) {
        settle(records, retriesLeft - 1);
      } else if (records.size() > 1) {
        // A record that makes the function fail must not take the others with it.

        Iterables.partition(records.entrySet(), (records.size() + 1) / 2)
            .forEach(half -> settle(ImmutableMap.copyOf(half), 0));
      } else {
        records.values().forEach(record -> sidings.reject(record, Code.FUNCTION_FAILED, failure));
      }
      return;
    }
    Map<Integer, StreamRecord> again = new LinkedHashMap<>();
    records.forEach(
        (index, record) -> {
          try {
            take(index, record, replies.get(idOf(index, record)));
          } catch (BadText wrong) {
            if (retriesLeft > 0) {
              again.put(index, record);
            } else {
              sidings.reject(record, Code.FUNCTION_FAILED, wrong);
            }
          }
        });
    if (!again.isEmpty()) {
      settle(again, retriesLeft - 1);
    }
  }

  private static String idOf(int index, StreamRecord record) {
    return record.number() + "-" + index;
  }

  private ListMultimap<String, JsonNode> ask(Map<Integer, StreamRecord> records) {
    ObjectNode event = newEvent();
    ArrayNode list = event.putArray("records");
    records.forEach(
        (index, record) ->
            list.addObject()
                .put("recordId", idOf(index, record))
                .put("approximateArrivalTimestamp", record.arrivedMillis())
                .put("data", Base64.getEncoder().encodeToString(record.data())));
    String body = post(event);
    JsonNode reply = ExactJson.parseOrQuote(body);
    if (!reply.path("records").isArray()) {
      throw reply.has("errorMessage")
          ? wrong(
              "failed with "
                  + reply.path("errorType").asText("an error")
                  + ": "
                  + reply.get("errorMessage").asText(),
              "mend the function")
          : wrong(
              "answered " + Words.quote(body) + ", which has no list 'records'",
              "return {\"records\": [{\"recordId\": ..., \"result\": \"Ok\", \"data\": ...}]}");
    }
    return Multimaps.index(reply.get("records"), each -> each.path("recordId").asText());
  }

  private ObjectNode newEvent() {
    return ExactJson.object()
        .put("invocationId", UUID.randomUUID().toString())
        .put("deliveryStreamArn", Arns.ofStream(stream))
        .put("region", Arns.REGION);
  }

  /** A crash is the records' doing only if a call with none goes through. */
  private String post(ObjectNode event) {
    try {
      return caller.call(function, event.toString());
    } catch (BadText crash) {
      try {
        caller.call(function, newEvent().set("records", ExactJson.array()).toString());
      } catch (BadText down) {
        throw new FirnException(
                Code.SERVER_UNAVAILABLE,
                Place.of("function " + function),
                down.getMessage() + ", even for no records",
                down.fix() + "; the records wait")
            .because(down);
      }
      throw crash;
    }
  }

  private void take(int index, StreamRecord record, List<JsonNode> replies) {
    if (replies.size() != 1) {
      throw wrong(
          replies.isEmpty()
              ? "left this record's recordId out of its reply"
              : "gave this record's recordId " + replies.size() + " times",
          "return each recordId once, as it came; to make several rows, put them on lines of one"
              + " 'data'");
    }
    JsonNode reply = replies.get(0);
    switch (reply.path("result").asText()) {
      case "Ok" ->
          results.put(
              index,
              new StreamRecord(
                  record.number(),
                  record.arrivedMillis(),
                  data(reply),
                  Routing.Address.of(reply.at("/metadata/otfMetadata")),
                  false));
      case "Dropped" -> sidings.drop(1);
      case "ProcessingFailed" ->
          sidings.reject(
              record,
              Code.FUNCTION_FAILED,
              wrong("marked the record ProcessingFailed", "see the function's log"));
      default ->
          throw wrong(
              "gave the result " + Words.quote(reply.path("result").asText()),
              "give Ok, Dropped or ProcessingFailed, spelt so");
    }
  }

  private byte[] data(JsonNode reply) {
    String fix = "return the record's JSON in 'data', as a string of base64";
    if ("".equals(reply.path("data").textValue())) {
      throw wrong("gave Ok with empty 'data'", "give the result Dropped to leave a record out");
    }
    if (!reply.path("data").isTextual()) {
      throw wrong(
          reply.hasNonNull("data") ? "gave 'data' that is not a string" : "gave no 'data'", fix);
    }
    try {
      return Base64.getDecoder()
          .decode(CharMatcher.whitespace().removeFrom(reply.get("data").asText()));
    } catch (IllegalArgumentException e) {
      throw wrong(
          "gave 'data' that is not base64: " + Words.quote(reply.get("data").asText()), fix);
    }
  }

  private BadText wrong(String what, String fix) {
    return new BadText("the function " + function + " " + what, fix);
  }
}
