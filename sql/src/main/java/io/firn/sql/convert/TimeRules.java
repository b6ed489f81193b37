package io.firn.sql.convert;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.sql.tree.Exprs.and;
import static io.firn.sql.tree.Exprs.atMost;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.firstOf;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.less;
import static io.firn.sql.tree.Exprs.let;
import static io.firn.sql.tree.Exprs.matches;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.replaceAll;
import static io.firn.sql.tree.Exprs.test;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.truth;
import static io.firn.sql.tree.Exprs.tryCast;
import static io.firn.sql.tree.Exprs.when;

import io.firn.core.type.DataType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * Text to dates and timestamps. The engine's cast drops offsets, times and digits, so it is trusted
 * only on known forms.
 */
final class TimeRules {
  private static final String DAY = " *[0-9]{4}(?:-[0-9]{1,2}-|/[0-9]{1,2}/)[0-9]{1,2}";
  private static final String TIME =
      "[T ](?:[01]?[0-9]|2[0-3]):[0-9]{2}(?::[0-9]{2}(?:\\.[0-9]{1,6}0*)?)?";
  private static final String OFFSET = "(?:Z|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)";
  private static final String MIDNIGHT = "[T ]0?0:00(?::00(?:\\.0+)?)?";
  private static final long HOUR_MICROS = 3_600_000_000L;

  private TimeRules() {}

  static Expr convert(Expr text, DataType to, Spelling spelling) {
    if (to == DATE) {
      return let(
          tryCast(text, DATE),
          value ->
              firstOf(
                  when(
                      and(
                          equal(call(Op.BYTE_LENGTH, BIGINT, text), number(10)),
                          equal(cast(value, STRING), text)),
                      value),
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
    Expr value =
        to == TIMESTAMP
            ? let(
                tryCast(text, TIMESTAMP),
                local ->
                    firstOf(
                        when(
                            ifElse(
                                test(Op.CONTAINS, text, text("T")),
                                truth(false),
                                equal(cast(local, STRING), text)),
                            local),
                        when(hasNoOffset, local),
                        when(
                            spelling.guessed() ? truth(false) : hasOffset,
                            localTime(instant, spelling.zone()))))
            : firstOf(
                when(hasOffset, instant),
                when(
                    spelling.guessed() ? truth(false) : hasNoOffset,
                    instantOf(tryCast(text, TIMESTAMP), spelling.zone())));
    return let(value, time -> onlyIf(isInRange(time), time));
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
        instant ->
            onlyIf(
                and(
                    equal(localTime(instant, zone), local),
                    not(
                        equal(
                            localTime(
                                call(Op.ADD_MICROS, TIMESTAMPTZ, instant, number(-HOUR_MICROS)),
                                zone),
                            local)),
                    not(
                        equal(
                            localTime(
                                call(Op.ADD_MICROS, TIMESTAMPTZ, instant, number(-HOUR_MICROS / 2)),
                                zone),
                            local))),
                instant));
  }

  private static boolean isUtc(ZoneId zone) {
    return zone.normalized().equals(ZoneOffset.UTC);
  }
}
