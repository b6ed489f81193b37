package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.ingest.read.JsonReader;
import io.firn.ingest.read.Misfits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;

/**
 * Opens the envelopes of a CloudWatch Logs subscription, gzipped or not, into a record for each
 * event.
 *
 * @param isWanted whether to give the records one of the envelope's own keys
 */
record LogEnvelopes(Predicate<String> isWanted, Sidings sidings) {
  private static final int MAX_BYTES = 16 << 20;
  private static final String FIX =
      "send this stream nothing but a subscription's records, or remove its 'unpack'";

  /** Only unpacks, for a function that wants the envelope itself. */
  List<StreamRecord> gunzip(StreamRecord record) {
    try {
      return List.of(
          new StreamRecord(
              record.number(),
              record.arrivedMillis(),
              unpacked(record.data()),
              record.address(),
              true));
    } catch (BadText e) {
      sidings.reject(record, Code.BAD_ROW, e);
      return List.of();
    }
  }

  List<StreamRecord> open(StreamRecord record) {
    try {
      List<JsonNode> envelopes =
          ExactJson.MAPPER
              .readerFor(JsonNode.class)
              .<JsonNode>readValues(unpacked(record.data()))
              .readAll();
      if (envelopes.isEmpty() || !envelopes.stream().allMatch(LogEnvelopes::isEnvelope)) {
        throw new BadText(
            "the record is not a CloudWatch Logs envelope, with 'messageType' and 'logEvents'",
            FIX);
      }
      List<StreamRecord> events = new ArrayList<>();
      for (JsonNode envelope : envelopes) {
        if (envelope.get("messageType").asText().equals("CONTROL_MESSAGE")
            || envelope.get("logEvents").isEmpty()) {
          sidings.drop(1);
        } else {
          envelope.get("logEvents").forEach(event -> events.add(record.with(row(envelope, event))));
        }
      }
      return events;
    } catch (IOException | NumberFormatException e) {
      sidings.reject(
          record,
          Code.BAD_ROW,
          Misfits.explain(record.data(), "the record is not a CloudWatch Logs envelope", FIX));
    } catch (BadText e) {
      sidings.reject(record, Code.BAD_ROW, e);
    }
    return List.of();
  }

  private static boolean isEnvelope(JsonNode envelope) {
    return envelope.has("messageType")
        && envelope.path("logEvents").isArray()
        && envelope
            .get("logEvents")
            .valueStream()
            .allMatch(
                event ->
                    event.path("message").isTextual()
                        && event.path("timestamp").isIntegralNumber());
  }

  private static byte[] unpacked(byte[] data) {
    if (data.length < 2 || data[0] != 0x1f) {
      return data;
    }
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(data))) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new BadText("the record unpacks to more than 16 MiB", "send smaller envelopes");
      }
      return bytes;
    } catch (IOException e) {
      throw new BadText("the record's gzip is cut short or damaged", "send it again, whole");
    }
  }

  private byte[] row(JsonNode envelope, JsonNode event) {
    ObjectNode row =
        ExactJson.object()
            .put("log_time", Instant.ofEpochMilli(event.get("timestamp").asLong()).toString())
            .put("log_id", event.path("id").textValue())
            .put("log_group", envelope.path("logGroup").textValue())
            .put("log_stream", envelope.path("logStream").textValue())
            .put("log_account", envelope.path("owner").textValue());
    row.properties().removeIf(key -> !isWanted.test(key.getKey()));
    String message = event.get("message").asText();
    if (!JsonReader.isOneObject(message) || message.indexOf('"') < 0) {
      return row.put("message", message).toString().getBytes(UTF_8);
    }
    if (message.contains("\"log_")) {
      row.properties().removeIf(key -> ExactJson.parseOrQuote(message).has(key.getKey()));
    }
    // Joined as text, so that the message's values stay as they were written.
    String own = row.toString();
    return (own.substring(0, own.length() - 1)
            + (row.isEmpty() ? "" : ",")
            + message.strip().substring(1))
        .getBytes(UTF_8);
  }
}
