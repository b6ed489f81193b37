package io.firn.server.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.ExactJson;
import io.firn.ingest.stream.Accepted;
import io.firn.ingest.stream.Streamer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Firehose's calls for producers. A call is taken or refused whole, since SDKs retry only that. */
record FirehosePuts(Streamer streamer) {
  private static final int MAX_RECORDS = 500;
  private static final int MAX_RECORD_BYTES = 1_024_000;
  private static final int MAX_BATCH_BYTES = 4 << 20;

  Map<String, Operation> operations() {
    return Map.of(
        "PutRecord", new Operation("DeliveryStreamName Record", this::one),
        "PutRecordBatch", new Operation("DeliveryStreamName Records", this::batch));
  }

  private ObjectNode one(Operation.Request request) {
    Accepted accepted =
        streamer.put(
            FirehoseCalls.nameIn(request), List.of(data(request.body().path("Record"), 0)), null);
    return ExactJson.object()
        .put("RecordId", Long.toString(accepted.first()))
        .put("Encrypted", false);
  }

  private ObjectNode batch(Operation.Request request) {
    JsonNode given = request.body().path("Records");
    if (!given.isArray() || given.isEmpty() || given.size() > MAX_RECORDS) {
      throw AwsException.invalid(
          "'Records' must be a list of 1 to 500 records, and has " + given.size() + ".");
    }
    List<byte[]> records =
        IntStream.range(0, given.size()).mapToObj(i -> data(given.get(i), i)).toList();
    if (records.stream().mapToInt(data -> data.length).sum() > MAX_BATCH_BYTES) {
      throw new AwsException("InvalidArgumentException", "Records size exceeds 4 MB limit");
    }
    long first = streamer.put(FirehoseCalls.nameIn(request), records, null).first();
    ObjectNode answer = ExactJson.object().put("FailedPutCount", 0).put("Encrypted", false);
    ArrayNode entries = answer.putArray("RequestResponses");
    LongStream.range(first, first + records.size())
        .forEach(number -> entries.addObject().put("RecordId", Long.toString(number)));
    return answer;
  }

  private static byte[] data(JsonNode record, int index) {
    byte[] data;
    try {
      data =
          Base64.getDecoder()
              .decode(
                  Optional.ofNullable(record.path("Data").textValue())
                      .orElseThrow(
                          () -> AwsException.invalid("Record " + (index + 1) + " has no 'Data'.")));
    } catch (IllegalArgumentException e) {
      throw new AwsException(
          "SerializationException", "The 'Data' of record " + (index + 1) + " is not base64.");
    }
    if (data.length > MAX_RECORD_BYTES) {
      throw AwsException.invalid(
          "The 'Data' of record "
              + (index + 1)
              + " must have a length of at most "
              + MAX_RECORD_BYTES
              + " bytes.");
    }
    return data;
  }
}
