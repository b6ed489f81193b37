package io.firn.sql.convert;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.sql.tree.Exprs.allOf;
import static io.firn.sql.tree.Exprs.and;
import static io.firn.sql.tree.Exprs.atMost;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.either;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.fail;
import static io.firn.sql.tree.Exprs.firstOf;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.less;
import static io.firn.sql.tree.Exprs.let;
import static io.firn.sql.tree.Exprs.matches;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.once;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.or;
import static io.firn.sql.tree.Exprs.replaceAll;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.tryCast;
import static io.firn.sql.tree.Exprs.when;

import io.firn.core.project.FileOptions;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.core.type.TimestampType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.value.Casts;
import io.firn.sql.value.Times;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransitionRule;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Text to dates and timestamps. The engine's cast drops offsets, times and digits, so it is trusted
 * only on known forms.
 */
public final class TimeRules {
  private static final String DAY = " *[0-9]{4}(?:-[0-9]{1,2}-|/[0-9]{1,2}/)[0-9]{1,2}";
  private static final String TIME =
      "[T ](?:[01]?[0-9]|2[0-3]):[0-9]{2}(?::[0-9]{2}(?:\\.[0-9]{1,6}0*)?)?";
  private static final String OFFSET = "(?:Z|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)";
  private static final String MIDNIGHT = "[T ]0?0:00(?::00(?:\\.0+)?)?";
  private static final long HOUR_MICROS = 3_600_000_000L;

  private TimeRules() {}

  static Expr convert(Expr text, DataType to, Spelling spelling) {
    FileOptions.EpochUnit unit = spelling.epochUnit();
    if (unit == null) {
      return fromCalendar(text, to, spelling);
    }
    if (spelling.isOfRecords() && to == DATE) {
      Expr micros = call(Op.MULTIPLY, BIGINT, tryCast(text, BIGINT), number(24 * HOUR_MICROS));
      return fromNumber(text, " *-?[0-9]{1,6} *", micros, to, spelling);
    }
    // The digits after the point that still make whole microseconds; nanoseconds must end in zeros.
    int places =
        switch (unit) {
          case S -> 6;
          case MS -> 3;
          case US -> 0;
          case NS -> -3;
        };
    String form =
        places < 0
            ? " *-?(?:[0-9]{1,18}000|0) *"
            : " *-?[0-9]{1," + (18 - places) + "}(?:\\.[0-9]{0," + places + "}0*)? *";
    Expr factor =
        new Expr.Literal(
            BigDecimal.ONE.movePointRight(places).toPlainString(), new DecimalType(10, 3));
    Expr micros =
        cast(
            call(
                Op.MULTIPLY, new DecimalType(38, 9), tryCast(text, new DecimalType(28, 6)), factor),
            BIGINT);
    return fromNumber(text, form, micros, to, spelling);
  }

  /** A statement's time as a load would store it in a table with this zone. */
  public static Expr stored(Expr time, DataType to, ZoneId zone) {
    boolean isInstant = Times.zoning(time.type()) != TimestampType.Zoning.NONE;
    if (isInstant == (Times.zoning(to) != TimestampType.Zoning.NONE)) {
      return Casts.convert(time, to);
    }
    if (isInstant) {
      return Casts.convert(localTime(Times.instant(time), zone), to);
    }
    return once(
        Casts.convert(time, TIMESTAMP),
        local ->
            onlyIf(
                not(isNull(local)),
                either(
                    instantOf(local, zone),
                    fail(
                        TIMESTAMPTZ,
                        concat(
                            text("the clocks of " + zone + " skip or repeat "),
                            cast(local, STRING),
                            text(", so it needs an offset"))))));
  }

  private static Expr fromNumber(
      Expr text, String form, Expr micros, DataType to, Spelling spelling) {
    Expr utc = cast(call(Op.FROM_EPOCH_MICROS, TIMESTAMP, micros), STRING);
    Expr time = to == DATE ? utc : concat(utc, text("Z"));
    // A number in the wrong unit falls in the first weeks of 1970, or thousands of years ahead.
    Expr isLikely =
        and(atMost(startOf(to == DATE ? 1800 : 1971), micros), less(micros, startOf(2300)));
    return let(
        ifElse(
            matches(text, form),
            spelling.isOfRecords() ? ifElse(isLikely, time, text) : time,
            text),
        written -> fromCalendar(written, to, spelling));
  }

  private static Expr startOf(int year) {
    return number(LocalDate.of(year, 1, 1).toEpochDay() * 24 * HOUR_MICROS);
  }

  private static Expr fromCalendar(Expr text, DataType to, Spelling spelling) {
    if (to == DATE) {
      return let(
          tryCast(text, DATE),
          value ->
              firstOf(
                  when(printsBack(value, text, 10), value),
                  when(
                      and(
                          matches(
                              text,
                              DAY + (spelling.guessed() ? "" : "(?:" + MIDNIGHT + ")?") + " *"),
                          isInRange(value)),
                      value)));
    }
    Expr hasNoOffset = matches(text, DAY + "(?:" + TIME + ")? *");
    Expr hasOffset = matches(text, DAY + TIME + " ?" + OFFSET + " *");
    // The engine reads an offset only straight after the seconds.
    Expr instant =
        ifElse(
            matches(text, ".*:..:..[.0-9]*[Z+-][0-9:]*"),
            tryCast(text, TIMESTAMPTZ),
            tryCast(
                replaceAll(
                    replaceAll(text, " ?(" + OFFSET + ") *$", "\\1"),
                    "([T ][0-9]+:[0-9]+)([Z+-])",
                    "\\1:00\\2"),
                TIMESTAMPTZ));
    // A guess must not take times with and without an offset for one kind.
    boolean takesLocal = to == TIMESTAMP || !spelling.guessed();
    boolean takesInstant = to == TIMESTAMPTZ || !spelling.guessed();
    UnaryOperator<Expr> fromLocal =
        local -> to == TIMESTAMP ? local : inRange(instantOf(local, spelling.zone()));
    UnaryOperator<Expr> fromInstant =
        moment -> inRange(to == TIMESTAMP ? localTime(moment, spelling.zone()) : moment);
    return let(
        tryCast(text, TIMESTAMP),
        local -> {
          // Printing is far quicker than matching, so what SQL, Python and JavaScript write is
          // tried that way first.
          Expr isUsualLocal =
              or(printsBack(local, text, 19), printsAs(local, text, "%Y-%m-%dT%H:%M:%S.%f", 26));
          List<Expr.When> rules = new ArrayList<>();
          if (takesLocal) {
            rules.add(when(isUsualLocal, fromLocal.apply(local)));
          }
          if (takesInstant) {
            rules.add(
                when(
                    printsAs(local, text, "%Y-%m-%dT%H:%M:%S.%gZ", 24),
                    fromInstant.apply(instantOf(local, ZoneOffset.UTC))));
          }
          if (takesLocal) {
            rules.add(when(and(hasNoOffset, isInRange(local)), fromLocal.apply(local)));
          }
          if (takesInstant) {
            rules.add(when(hasOffset, fromInstant.apply(instant)));
          }
          return new Expr.Case(rules, nullOf(to));
        });
  }

  private static Expr printsAs(Expr time, Expr text, String format, int length) {
    Expr printed = equal(call(Op.FORMAT_TIME, STRING, time, text(format)), text);
    return and(
        equal(call(Op.BYTE_LENGTH, BIGINT, text), number(length)),
        printed,
        atMost(new Expr.Literal("0001-01-01", TIMESTAMP), time));
  }

  /** At its usual length, a time that prints back as its text also has a year of four digits. */
  private static Expr printsBack(Expr time, Expr text, int length) {
    return and(
        equal(call(Op.BYTE_LENGTH, BIGINT, text), number(length)), equal(cast(time, STRING), text));
  }

  private static Expr inRange(Expr time) {
    return let(time, value -> onlyIf(isInRange(value), value));
  }

  /** Other engines cannot read the years outside 1 to 9999. */
  static Expr isInRange(Expr time) {
    String zone = time.type() == TIMESTAMPTZ ? " 00:00:00+00" : "";
    return and(
        atMost(new Expr.Literal("0001-01-01" + zone, time.type()), time),
        less(time, new Expr.Literal("10000-01-01" + zone, time.type())));
  }

  private static Expr localTime(Expr instant, ZoneId zone) {
    return isUtc(zone)
        ? call(Op.FROM_EPOCH_MICROS, TIMESTAMP, call(Op.EPOCH_MICROS, BIGINT, instant))
        : call(Op.AT_ZONE, TIMESTAMP, instant, text(zone.getId()));
  }

  /** Null for a local time that the zone skips or has twice. */
  private static Expr instantOf(Expr local, ZoneId zone) {
    if (isUtc(zone)) {
      return call(Op.INSTANT_FROM_EPOCH_MICROS, TIMESTAMPTZ, call(Op.EPOCH_MICROS, BIGINT, local));
    }
    // Of two instants with one local time, the engine gives the later.
    return let(
        call(Op.AT_ZONE, TIMESTAMPTZ, local, text(zone.getId())),
        instant -> {
          List<Expr> tests = new ArrayList<>(List.of(equal(localTime(instant, zone), local)));
          for (long overlap : overlapMicros(zone)) {
            Expr earlier = call(Op.ADD_MICROS, TIMESTAMPTZ, instant, number(-overlap));
            tests.add(not(equal(localTime(earlier, zone), local)));
          }
          return onlyIf(allOf(tests), instant);
        });
  }

  /** How far clocks go back: by the usual steps, or by this zone's own yearly one. */
  private static Set<Long> overlapMicros(ZoneId zone) {
    Set<Long> overlaps = new LinkedHashSet<>(List.of(HOUR_MICROS, HOUR_MICROS / 2));
    for (ZoneOffsetTransitionRule rule : zone.getRules().getTransitionRules()) {
      int back = rule.getOffsetBefore().getTotalSeconds() - rule.getOffsetAfter().getTotalSeconds();
      if (back > 0) {
        overlaps.add(back * 1_000_000L);
      }
    }
    return overlaps;
  }

  static boolean isUtc(ZoneId zone) {
    return zone.normalized().equals(ZoneOffset.UTC);
  }
}
