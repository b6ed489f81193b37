package io.firn.workflow.rule;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * EventBridge's six fields, or the five of Unix. A time that daylight saving leaves out is skipped.
 * One that it repeats counts once, unless the schedule is for every hour.
 */
final class Cron implements Schedule {
  private static final int LAST_YEAR = 2199;

  private final ZoneRules zone;
  private final BitSet minutes;
  private final BitSet hours;
  private final BitSet months;
  private final BitSet years;
  private final Predicate<LocalDate> days;

  Cron(String text, ZoneId zone) {
    boolean ofAws = text.startsWith("cron(") && text.endsWith(")");
    List<String> fields =
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToList(
                (ofAws ? text.substring(5, text.length() - 1) : text).toUpperCase(Locale.ROOT));
    if (fields.size() != (ofAws ? 6 : 5)) {
      throw new BadText(
          Words.quote(text) + " is not a schedule",
          "write cron(0 2 * * ? *) with six fields, rate(5 minutes), or five fields such as '0 2 *"
              + " * *'");
    }
    this.zone = zone.getRules();
    this.minutes = CronField.MINUTE.parse(fields.get(0));
    this.hours = CronField.HOUR.parse(fields.get(1));
    this.months = CronField.MONTH.parse(fields.get(3));
    this.years = CronField.YEAR.parse(ofAws ? fields.get(5) : "*");
    this.days =
        ofAws ? daysOfAws(fields.get(2), fields.get(4)) : daysOfUnix(fields.get(2), fields.get(4));
    if (firstFrom(LocalDate.EPOCH.atStartOfDay()).isEmpty()) {
      throw new BadText(
          Words.quote(text) + " names a day that never comes", "check the day and the month");
    }
  }

  @Override
  public Optional<Instant> next(Instant after, Instant origin) {
    // One stretch of the same offset at a time.
    for (Instant from = after.truncatedTo(ChronoUnit.MINUTES).plusSeconds(60); ; ) {
      ZoneOffset offset = zone.getOffset(from);
      Optional<LocalDateTime> local = firstFrom(LocalDateTime.ofInstant(from, offset));
      if (local.isEmpty()) {
        return Optional.empty();
      }
      Instant time = local.get().toInstant(offset);
      ZoneOffsetTransition change = zone.nextTransition(from);
      if (change != null && !time.isBefore(change.getInstant())) {
        from = change.getInstant();
      } else if (hours.cardinality() < 24
          && !zone.getValidOffsets(local.get()).get(0).equals(offset)) {
        from = time.plusSeconds(60);
      } else {
        return Optional.of(time);
      }
    }
  }

  private Optional<LocalDateTime> firstFrom(LocalDateTime start) {
    for (LocalDate day = start.toLocalDate(); day.getYear() <= LAST_YEAR; day = day.plusDays(1)) {
      if (years.get(Math.max(0, day.getYear()))
          && months.get(day.getMonthValue())
          && days.test(day)) {
        LocalTime earliest = day.equals(start.toLocalDate()) ? start.toLocalTime() : LocalTime.MIN;
        for (int hour = hours.nextSetBit(earliest.getHour());
            hour >= 0;
            hour = hours.nextSetBit(hour + 1)) {
          int minute = minutes.nextSetBit(hour == earliest.getHour() ? earliest.getMinute() : 0);
          if (minute >= 0) {
            return Optional.of(day.atTime(hour, minute));
          }
        }
      }
    }
    return Optional.empty();
  }

  /** If both fields narrow the days, either is enough. */
  private static Predicate<LocalDate> daysOfUnix(String ofMonth, String ofWeek) {
    BitSet weekdays = CronField.UNIX_WEEKDAY.parse(ofWeek);
    Predicate<LocalDate> byWeek =
        day ->
            weekdays.get(day.getDayOfWeek().getValue())
                || weekdays.get(day.getDayOfWeek().getValue() % 7);
    return ofMonth.startsWith("*") || ofWeek.startsWith("*")
        ? daysOfMonth(ofMonth).and(byWeek)
        : daysOfMonth(ofMonth).or(byWeek);
  }

  private static Predicate<LocalDate> daysOfAws(String ofMonth, String ofWeek) {
    if (ofMonth.equals("?") == ofWeek.equals("?")) {
      throw new BadText(
          "exactly one of the day of the month and the day of the week must be ?",
          "write it like cron(0 2 * * ? *) or cron(0 2 ? * MON-FRI *)");
    }
    if (ofWeek.equals("?")) {
      return daysOfMonth(ofMonth);
    }
    Matcher nth = Pattern.compile("(\\w+?)(L|#[1-5])").matcher(ofWeek);
    BitSet weekdays =
        CronField.WEEKDAY.parse(nth.matches() ? nth.group(1) : ofWeek.equals("L") ? "7" : ofWeek);
    String which = nth.matches() ? nth.group(2) : "";
    return day ->
        weekdays.get(day.getDayOfWeek().getValue() % 7 + 1)
            && (which.isEmpty()
                || which.equals(
                    which.equals("L") && day.plusWeeks(1).getMonth() != day.getMonth()
                        ? "L"
                        : "#" + (day.getDayOfMonth() + 6) / 7));
  }

  private static Predicate<LocalDate> daysOfMonth(String field) {
    Matcher single = Pattern.compile("(?:L(?:-([0-9]{1,2}))?|([0-9]+)(?=W))(W?)").matcher(field);
    if (!single.matches()) {
      BitSet numbers = CronField.DAY.parse(field);
      return day -> numbers.get(day.getDayOfMonth());
    }
    int fromStart =
        single.group(2) == null ? 0 : CronField.DAY.parse(single.group(2)).nextSetBit(0);
    int fromEnd = single.group(1) == null ? 0 : Integer.parseInt(single.group(1));
    boolean onWeekday = !single.group(3).isEmpty();
    return day -> {
      int number = fromStart > 0 ? fromStart : day.lengthOfMonth() - fromEnd;
      return number >= 1
          && number <= day.lengthOfMonth()
          && day.equals(
              onWeekday ? nearestWeekday(day.withDayOfMonth(number)) : day.withDayOfMonth(number));
    };
  }

  /** Within the same month. */
  private static LocalDate nearestWeekday(LocalDate day) {
    return switch (day.getDayOfWeek()) {
      case SATURDAY -> day.plusDays(day.getDayOfMonth() == 1 ? 2 : -1);
      case SUNDAY -> day.plusDays(day.getDayOfMonth() == day.lengthOfMonth() ? -2 : 1);
      default -> day;
    };
  }
}
