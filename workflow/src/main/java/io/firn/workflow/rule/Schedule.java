package io.firn.workflow.rule;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A series of times. */
public interface Schedule {
  Pattern RATE = Pattern.compile("rate\\(([1-9][0-9]{0,5}) (minute|hour|day)s?\\)");

  /**
   * The first time after another.
   *
   * @param origin what a rate counts from
   */
  Optional<Instant> next(Instant after, Instant origin);

  /** The times after one, up to and with another. */
  default Stream<Instant> between(Instant after, Instant until, Instant origin) {
    return Stream.iterate(
            next(after, origin),
            time -> time.isPresent() && !time.get().isAfter(until),
            time -> next(time.orElseThrow(), origin))
        .map(Optional::orElseThrow);
  }

  /** Throws {@link BadText} for one that is wrong. */
  static Schedule parse(String text, ZoneId zone) {
    if (!text.startsWith("rate")) {
      return new Cron(text, zone);
    }
    Matcher rate = RATE.matcher(text);
    if (!rate.matches()) {
      throw new BadText(
          Words.quote(text) + " is not a rate",
          "write one such as rate(5 minutes), in minutes, hours or days");
    }
    long period =
        ChronoUnit.valueOf(rate.group(2).toUpperCase(Locale.ROOT) + "S").getDuration().toMillis()
            * Long.parseLong(rate.group(1));
    return (after, origin) ->
        Optional.of(
            origin.plusMillis(
                (Math.floorDiv(after.toEpochMilli() - origin.toEpochMilli(), period) + 1)
                    * period));
  }
}
