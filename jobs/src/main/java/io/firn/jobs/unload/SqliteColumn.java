package io.firn.jobs.unload;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.type.DataType;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column of SQLite's, in which any row may hold a whole number, a double, text or bytes. */
final class SqliteColumn implements SourceColumn {
  private static final Pattern HAS_OFFSET =
      Pattern.compile(":[0-9.]+ ?[+-](?!00(?::?00)? *$)[0-9:]+ *$");

  private static final DateTimeFormatter ISO_TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[ ]['UTC'][XXX][XX][X]")
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT);
  private static final DateTimeFormatter IN_ORDER =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT);

  private final int index;
  private final boolean isSettled;
  private final boolean isGiven;
  private DataType type;

  /**
   * Takes {@code UNKNOWN} for a column whose values must tell its type.
   *
   * @param isGiven whether the user has chosen the type
   */
  SqliteColumn(int index, DataType type, boolean isGiven) {
    this.index = index;
    this.type = type;
    this.isSettled = type != UNKNOWN;
    this.isGiven = isGiven;
  }

  @Override
  public DataType type() {
    return type;
  }

  @Override
  public boolean isSettled() {
    return isSettled;
  }

  @Override
  public Form form() {
    return Form.PRINTED;
  }

  @Override
  public @Nullable String text(ResultSet row) throws SQLException {
    Object value = row.getObject(index);
    if (value == null) {
      return null;
    }
    if (!isSettled) {
      widenFor(value);
    }
    if (type == BINARY && !(value instanceof Number)) {
      return SourceColumn.base64(requireNonNullElse(row.getBytes(index), new byte[0]));
    }
    if (type == BINARY || value instanceof byte[]) {
      throw new BadText(
          (type == BINARY ? "the number " + value : "a blob") + " is not a value of type " + type,
          "cast the column in the query, or select hex() of it");
    }
    return value instanceof String text
        ? checked(text, row)
        : value instanceof Double real ? shortest(real) : value.toString();
  }

  private void widenFor(Object value) {
    DataType own =
        value instanceof String
            ? STRING
            : value instanceof Double ? DOUBLE : value instanceof Number ? BIGINT : BINARY;
    if (type == UNKNOWN || (type.isNumber() && (own == STRING || own == DOUBLE))) {
      type = own;
    }
  }

  /** Refuses what the driver or the rules for files would let through altered. */
  private String checked(String text, ResultSet row) throws SQLException {
    if (text.indexOf('\ufffd') >= 0 && !isStoredAs(text, row.getBytes(index))) {
      throw new BadText(
          Words.quote(text) + " is not valid text",
          "mend it, or give the column the type binary under 'types:'");
    }
    if (type != STRING && text.isBlank()) {
      throw new BadText(
          "blank text is not a value of type " + type,
          "select nullif(trim(COLUMN), '') if it stands for null");
    }
    if (type == TIMESTAMP && !isGiven && HAS_OFFSET.matcher(text).find()) {
      throw new BadText(
          Words.quote(text) + " has an offset, which a timestamp would lose",
          "give the column the type timestamptz under 'types:'");
    }
    return text;
  }

  private static boolean isStoredAs(String text, byte[] stored) {
    return Arrays.equals(text.getBytes(UTF_8), stored);
  }

  /** The fewest digits that give this double. Java 17's own text can have more. */
  private static String shortest(double real) {
    String text = NumberOutput.toString(real, true);
    return Math.abs(real) > 1e-9 && Math.abs(real) < 1e15
        ? new BigDecimal(text).toPlainString()
        : text;
  }

  @Override
  public Position position(ResultSet row, String text) throws SQLException {
    if (type == BINARY) {
      throw new BadText("a blob cannot be a cursor", "choose a column of numbers or text");
    }
    boolean isNumber = row.getObject(index) instanceof Number;
    if (isNumber || !type.isTime()) {
      return Position.of(isNumber ? Position.Order.NUMBER : Position.Order.TEXT, text);
    }
    try {
      TemporalAccessor time = ISO_TIME.parse(text.strip().replaceFirst("(?<=^.{10}) ", "T"));
      String inUtc =
          IN_ORDER.format(OffsetDateTime.from(time).withOffsetSameInstant(ZoneOffset.UTC));
      return type == DATE
          ? Position.of(Position.Order.DATE, inUtc.substring(0, 10))
          : Position.of(Position.Order.TIMESTAMP, inUtc);
    } catch (DateTimeException e) {
      throw new BadText(
          Words.quote(text) + " is not a time in ISO's form, so its order is not known",
          "write it like 2027-01-31 09:00:00");
    }
  }
}
