import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.firehose.FirehoseClient;
import software.amazon.awssdk.services.firehose.model.Record;

/** Sends device positions as any Firehose producer does. It needs the variables of `firn env`. */
public final class Produce {
  private static final int BATCH = 500;
  private static final Random RANDOM = new Random();

  public static void main(String[] arguments) {
    try (FirehoseClient firehose = FirehoseClient.create()) {
      int failed =
          firehose
              .putRecordBatch(
                  call ->
                      call.deliveryStreamName("put-device-activity-logs")
                          .records(Stream.generate(Produce::position).limit(BATCH).toList()))
              .failedPutCount();
      System.out.println("Sent " + (BATCH - failed) + " records");
    }
  }

  private static Record position() {
    String json =
        """
        {"event_id": "%s", "event_time": "%s", "device_id": "device_%s",
         "latitude": %s, "longitude": %s, "user_id": "user_%s"}
        """
            .formatted(
                UUID.randomUUID(),
                LocalDateTime.now().truncatedTo(ChronoUnit.MICROS),
                RANDOM.nextInt(100),
                RANDOM.nextDouble(35.5, 35.8),
                RANDOM.nextDouble(139.5, 139.9),
                RANDOM.nextInt(20));
    return Record.builder().data(SdkBytes.fromUtf8String(json)).build();
  }
}
