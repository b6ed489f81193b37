package io.firn.jobs.unload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;

/** A value of a cursor's column, which compares as it does in its database. */
public record Position(Position.Order order, String text) implements Comparable<Position> {
  /** The kinds of value. SQLite lets numbers and text share a column, and puts numbers first. */
  public enum Order {
    NUMBER,
    DATE,
    TIMESTAMP,
    INSTANT,
    UUID,
    TEXT
  }

  /**
   * Times must be in ISO's form, and instants in UTC. Throws {@link BadText} if it has no order.
   */
  static Position of(Order order, String text) {
    boolean isOrdered =
        switch (order) {
          case NUMBER -> CharMatcher.anyOf("nN").matchesNoneOf(text);
          case DATE, TIMESTAMP, INSTANT -> text.indexOf('-') == 4 && !text.endsWith("BC");
          case UUID, TEXT -> true;
        };
    if (!isOrdered) {
      throw new BadText(
          Words.quote(text) + " cannot be a cursor's position", "leave such rows out in the query");
    }
    return new Position(order, text);
  }

  boolean isTime() {
    return order == Order.DATE || order == Order.TIMESTAMP || order == Order.INSTANT;
  }

  /** What to bind for it. */
  Object value() {
    return switch (order) {
      case NUMBER -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
      case INSTANT ->
          LocalDateTime.parse(text.replace(' ', 'T').replaceFirst("\\+00$", ""))
              .atOffset(ZoneOffset.UTC);
      case UUID, TEXT -> text;
    };
  }

  @Override
  public int compareTo(Position other) {
    if (order != other.order) {
      return order.compareTo(other.order);
    }
    return order == Order.NUMBER
        ? new BigDecimal(text).compareTo(new BigDecimal(other.text))
        : Arrays.compareUnsigned(text.getBytes(UTF_8), other.text.getBytes(UTF_8));
  }
}
