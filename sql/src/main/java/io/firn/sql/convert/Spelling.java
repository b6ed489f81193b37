package io.firn.sql.convert;

import io.firn.core.project.DateFormat;
import io.firn.core.project.FileOptions;
import io.firn.core.type.DataType;
import java.time.Month;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of how a column's values are written.
 *
 * @param zone the zone of times that name none
 * @param guessed whether the type was inferred from only part of the input. Text such as 007 is
 *     then refused, because it shows that the guess was wrong.
 * @param rewrites the steps to the plain form
 * @param isOfRecords whether numbers are times as in Firehose: days for a date, and never of an
 *     absurd year
 * @param isVetted whether all values were seen to have their {@link PlainForm}, and so come
 *     converted
 */
public record Spelling(
    ZoneId zone,
    boolean guessed,
    List<Rewrite> rewrites,
    FileOptions.@Nullable EpochUnit epochUnit,
    boolean isOfRecords,
    boolean isVetted) {
  private static final String ORDINAL = "(?:st|nd|rd|th)?";

  /** What a kind of file makes likely. */
  public enum Custom {
    /**
     * Its numbers may be written by a program, always with a point: JSON, Parquet and workbooks.
     */
    PROGRAM,
    /** As that, for a stream's records. */
    RECORDS,
    TEXT,
    /** Text with semicolons, where a decimal comma is as likely as a point. */
    SEMICOLONS
  }

  public static Spelling plain(ZoneId zone) {
    return new Spelling(zone, false, List.of(), null, false, false);
  }

  public Spelling vetted() {
    return new Spelling(zone, guessed, rewrites, epochUnit, isOfRecords, true);
  }

  /** The mark that a column's numbers use, if its values or the user settle it. */
  private static FileOptions.@Nullable DecimalMark markOf(
      Set<Sign> signs, Custom custom, FileOptions.@Nullable DecimalMark given) {
    boolean point = signs.contains(Sign.DECIMAL_POINT);
    boolean comma = signs.contains(Sign.DECIMAL_COMMA) || signs.contains(Sign.GROUPING_POINTS);
    FileOptions.DecimalMark shown =
        point == comma
            ? null
            : point ? FileOptions.DecimalMark.POINT : FileOptions.DecimalMark.COMMA;
    FileOptions.DecimalMark mark = given == null ? shown : given;
    return mark == FileOptions.DecimalMark.COMMA
            && (custom == Custom.PROGRAM || custom == Custom.RECORDS)
        ? null
        : mark;
  }

  /**
   * The steps for a column of numbers. A value whose meaning is not settled is left, or made,
   * unreadable.
   */
  public static List<Rewrite> forNumbers(
      Set<Sign> signs, Custom custom, FileOptions.@Nullable DecimalMark given) {
    FileOptions.DecimalMark mark = markOf(signs, custom, given);
    List<Rewrite> steps = new ArrayList<>();
    if (signs.contains(Sign.PADDING)) {
      steps.add(Rewrite.UNPAD);
    }
    if (signs.contains(Sign.GROUPING_SPACES)) {
      steps.add(new Rewrite("", Sign.SPACE_GROUPED, "[^-+0-9.,]", ""));
    }
    if (mark == FileOptions.DecimalMark.COMMA) {
      Collections.addAll(
          steps,
          new Rewrite(".", Sign.POINT_GROUPED, "\\.", ""),
          new Rewrite(".", "", "\\.", "?"),
          new Rewrite(",", "", ",", "."));
    } else if (mark != null
        && (signs.contains(Sign.GROUPING_COMMAS) || signs.contains(Sign.DOUBTFUL_COMMA))) {
      steps.add(new Rewrite(",", Sign.COMMA_GROUPED, ",", ""));
    } else if (mark == null
        && (custom == Custom.SEMICOLONS
            || (custom == Custom.TEXT && signs.contains(Sign.DECIMAL_COMMA)))) {
      steps.add(new Rewrite(".", " *" + Sign.POINT_GROUPED + " *", "\\.", "?"));
    }
    return steps;
  }

  /** The steps for a column of dates or timestamps. */
  public static List<Rewrite> forTimes(Set<Sign> signs, FileOptions options) {
    List<Rewrite> steps = new ArrayList<>();
    if (signs.contains(Sign.PADDING)) {
      steps.add(Rewrite.UNPAD);
    }
    DateFormat format = options.dateFormat();
    if (format != null) {
      steps.add(Rewrite.of(format.regex(), format.isoForm()));
    } else if (signs.contains(Sign.DAY_FIRST) != signs.contains(Sign.MONTH_FIRST)) {
      steps.add(
          Rewrite.of(Sign.EITHER_ORDER, signs.contains(Sign.DAY_FIRST) ? "$3-$2-$1" : "$3-$1-$2"));
    }
    if (signs.contains(Sign.YEAR_FIRST)) {
      steps.add(Rewrite.of("^([0-9]{4})[年.] ?([0-9]{1,2})[月.] ?([0-9]{1,2})日?", "$1-$2-$3"));
      steps.add(new Rewrite("時", "", " ?([0-9]{1,2})時([0-9]{2})分(?:([0-9]{2})秒)?$", " $1:$2:$3"));
      steps.add(new Rewrite(":", "", "( [0-9]{1,2}:[0-9]{2}):$", "$1"));
      if (options.epochUnit() == null) {
        steps.add(Rewrite.of("^([0-9]{4})([0-9]{2})([0-9]{2})($|T)", "$1-$2-$3$4"));
        steps.add(new Rewrite("T", "", "T([0-9]{2})([0-9]{2})([0-9]{2})", "T$1:$2:$3"));
      }
    }
    if (signs.contains(Sign.MONTH_NAME)) {
      addMonthNames(steps);
    }
    if (signs.contains(Sign.TWELVE_HOURS)) {
      steps.add(Rewrite.of("(?i) 12(:[0-9:.]+) ?am", " 0$1"));
      steps.add(Rewrite.of("(?i) (?:(0?[1-9]|1[01])(:[0-9:.]+) ?am)", " $1$2"));
      IntStream.rangeClosed(1, 12)
          .forEach(
              hour ->
                  steps.add(
                      new Rewrite(
                          hour + ":",
                          "",
                          "(?i) 0?" + hour + "(:[0-9:.]+) ?pm",
                          " " + (hour % 12 + 12) + "$1")));
    }
    if (signs.contains(Sign.ZONE_NAME)) {
      steps.add(Rewrite.of(" ?(?:UTC|GMT)$", "Z"));
    }
    return steps;
  }

  private static void addMonthNames(List<Rewrite> steps) {
    steps.add(Rewrite.of("(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", ""));
    steps.add(
        Rewrite.of(
            "(?i)^([0-9]{1,2})" + ORDINAL + "[-/ ]([a-z]+)\\.?,?[-/ ]([0-9]{4}),?", "$3-$2-$1"));
    steps.add(
        Rewrite.of(
            "(?i)^([a-z]+)\\.?[-/ ]([0-9]{1,2})" + ORDINAL + ",?[-/ ]([0-9]{4}),?", "$3-$1-$2"));
    for (Month month : Month.values()) {
      String names =
          month.name()
              + "|"
              + month.name().substring(0, 3)
              + (month == Month.SEPTEMBER ? "|sept" : "");
      steps.add(Rewrite.of("(?i)-(?:" + names + ")-", "-" + month.getValue() + "-"));
    }
  }

  /** This spelling for a part of a nested value, which is JSON's, or as Athena prints a time. */
  Spelling ofPart(DataType type) {
    return new Spelling(
        zone,
        guessed,
        type.isTime() ? List.of(new Rewrite(" UTC", "", " UTC$", "Z")) : List.of(),
        epochUnit,
        isOfRecords,
        false);
  }
}
