package io.firn.core.event;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Ids;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is published to a topic.
 *
 * @param mailText the text for mail, if it has its own
 * @param attributes SNS's message attributes
 */
public record Message(
    String id,
    String topic,
    long atMillis,
    @Nullable String subject,
    String text,
    @Nullable String mailText,
    @Nullable JsonNode attributes) {
  public static Message of(String topic, String subject, String text, Instant now) {
    return new Message(Ids.at(now), topic, now.toEpochMilli(), subject, text, null, null);
  }
}
