package io.firn.core.settings;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** A time as users write it: a date, a time with or without an offset, or how long ago. */
public record Moment(@JsonValue String text) {
  public static Moment parse(String text) {
    Moment moment = new Moment(text);
    try {
      moment.resolve(Instant.EPOCH, ZoneOffset.UTC, LocalTime.MIN);
    } catch (DateTimeException | BadText e) {
      throw new BadText(
          Words.quote(text) + " is not a time",
          "write one such as 2027-01-05, 2027-01-05T09:30, 2027-01-05T09:30:00Z, or 2h for that"
              + " long ago");
    }
    return moment;
  }

  /**
   * The instant that it means.
   *
   * @param ofDate the time of day for a bare date
   */
  public Instant resolve(Instant now, ZoneId zone, LocalTime ofDate) {
    if (!text.contains("-")) {
      return now.minus(Span.parse(text).duration());
    }
    String iso = text.replace(' ', 'T');
    return !iso.contains("T")
        ? LocalDate.parse(iso).atTime(ofDate).atZone(zone).toInstant()
        : iso.matches(".*T.*[-+Z].*")
            ? OffsetDateTime.parse(iso).toInstant()
            : LocalDateTime.parse(iso).atZone(zone).toInstant();
  }
}
