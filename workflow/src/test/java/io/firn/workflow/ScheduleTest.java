package io.firn.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.firn.core.error.BadText;
import io.firn.workflow.rule.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
  private static final Instant ORIGIN = Instant.parse("2027-01-01T00:00:30Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cron(0 2 * * ? *)          | Asia/Tokyo          | 2027-01-01T00:00 | 2027-01-01T17:00 2027-01-02T17:00
          cron(15 10 ? * 6L *)       | UTC                 | 2027-01-01T00:00 | 2027-01-29T10:15 2027-02-26T10:15
          cron(0 0 ? * 3#2 *)        | UTC                 | 2027-01-01T00:00 | 2027-01-12T00:00 2027-02-09T00:00
          cron(0 0 L * ? *)          | UTC                 | 2028-01-31T00:00 | 2028-02-29T00:00 2028-03-31T00:00
          cron(0 0 1W * ? *)         | UTC                 | 2027-04-15T00:00 | 2027-05-03T00:00 2027-06-01T00:00
          cron(0 0 LW * ? *)         | UTC                 | 2027-01-01T00:00 | 2027-01-29T00:00 2027-02-26T00:00
          cron(0 22-1/2 ? * fri-MON *) | UTC               | 2027-01-04T21:00 | 2027-01-04T22:00 2027-01-08T00:00
          cron(5/20 0 1 JAN ? 2030)  | UTC                 | 2027-01-01T00:00 | 2030-01-01T00:05 2030-01-01T00:25 2030-01-01T00:45 never
          0 0 13 * 5                 | UTC                 | 2027-01-07T00:00 | 2027-01-08T00:00 2027-01-13T00:00 2027-01-15T00:00
          0 0 * * 7                  | UTC                 | 2027-01-01T00:00 | 2027-01-03T00:00
          0 0 * * 0                  | UTC                 | 2027-01-01T00:00 | 2027-01-03T00:00
          30 2 * * *                 | America/New_York    | 2027-03-13T00:00 | 2027-03-13T07:30 2027-03-15T06:30
          30 1 * * *                 | America/New_York    | 2027-11-06T12:00 | 2027-11-07T05:30 2027-11-08T06:30
          30 * * * *                 | America/New_York    | 2027-11-07T05:00 | 2027-11-07T05:30 2027-11-07T06:30 2027-11-07T07:30
          15 2 * * *                 | Australia/Lord_Howe | 2027-10-01T16:00 | 2027-10-03T15:15
          """)
  void theTimesAre(String text, ZoneId zone, String after, String expected) {
    Schedule schedule = Schedule.parse(text, zone);
    Instant time = Instant.parse(after + ":00Z");

    for (String next : Splitter.on(' ').split(expected)) {
      time = schedule.next(time, ORIGIN).orElse(Instant.MAX);
      assertThat(time).isEqualTo(next.equals("never") ? Instant.MAX : Instant.parse(next + ":00Z"));
    }
  }

  @Test
  void aRateCountsFromItsOriginBothWays() {
    assertThat(
            Schedule.parse("rate(1 day)", ZoneId.of("America/New_York"))
                .between(
                    ORIGIN.minus(Duration.ofHours(25)), ORIGIN.plus(Duration.ofDays(1)), ORIGIN))
        .containsExactly(ORIGIN.minus(Duration.ofDays(1)), ORIGIN, ORIGIN.plus(Duration.ofDays(1)));
  }

  @Test
  void aDailyTimeComesOnceOnEachDayThatHasIt() {
    Random random = new Random(7);
    List<String> zones = ZoneId.getAvailableZoneIds().stream().sorted().toList();
    for (int round = 0; round < 200; round++) {
      ZoneId zone = ZoneId.of(zones.get(random.nextInt(zones.size())));
      LocalTime time = LocalTime.of(random.nextInt(4), random.nextInt(60));
      List<Instant> expected =
          LocalDate.of(2027, 1, 2)
              .datesUntil(LocalDate.of(2028, 1, 1))
              .map(day -> day.atTime(time))
              .flatMap(
                  local ->
                      zone.getRules().getValidOffsets(local).stream()
                          .limit(1)
                          .map(local::toInstant))
              .toList();

      assertThat(
              Schedule.parse(time.getMinute() + " " + time.getHour() + " * * *", zone)
                  .between(expected.get(0).minusSeconds(1), Iterables.getLast(expected), ORIGIN))
          .as(zone + " " + time)
          .isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cron(0 1 * * * *)",
        "cron(0 1 ? * ? *)",
        "cron(0 1 * * ?)",
        "0 1 * * * *",
        "cron(60 1 * * ? *)",
        "cron(0 1 ? * 0 *)",
        "cron(0 1 ? * 3#6 *)",
        "*/0 * * * *",
        "0 0 30 2 *",
        "cron(0 0 32W * ? *)",
        "0 0 * SMARCH *",
        "1, * * * *",
        "rate(0 minutes)",
        "rate(5 seconds)",
        "rate( 5 minutes)",
        "daily",
        ""
      })
  void isRefused(String text) {
    assertThatThrownBy(() -> Schedule.parse(text, ZoneOffset.UTC)).isInstanceOf(BadText.class);
  }
}
