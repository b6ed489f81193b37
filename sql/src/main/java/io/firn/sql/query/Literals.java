package io.firn.sql.query;

import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.truth;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.sql.tree.Expr;
import io.trino.sql.tree.BinaryLiteral;
import io.trino.sql.tree.BooleanLiteral;
import io.trino.sql.tree.DecimalLiteral;
import io.trino.sql.tree.DoubleLiteral;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.Literal;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.TimestampLiteral;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The constants of a statement. */
final class Literals {
  private static final Pattern TIME =
      Pattern.compile(
          "([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})(?:"
              + " ([0-9]{1,2}):([0-9]{1,2})(?::([0-9]{1,2})(?:\\.([0-9]{1,6}))?)?)? ?(\\S+)?");

  private Literals() {}

  static Expr of(Literal node, String sql) {
    if (node instanceof NullLiteral) {
      return nullOf(UNKNOWN);
    }
    if (node instanceof BooleanLiteral literal) {
      return truth(literal.getValue());
    }
    if (node instanceof LongLiteral literal) {
      return number(literal.getParsedValue());
    }
    if (node instanceof DoubleLiteral literal) {
      return new Expr.Literal(Double.toString(literal.getValue()), DOUBLE);
    }
    if (node instanceof DecimalLiteral literal) {
      // On Athena 1.5 is a double and only DECIMAL '1.5' is exact; the parser gives one node for
      // both.
      return startsWithLetter(node, sql)
          ? decimal(literal.getValue())
          : new Expr.Literal(literal.getValue(), DOUBLE);
    }
    if (node instanceof StringLiteral literal) {
      return text(literal.getValue());
    }
    if (node instanceof BinaryLiteral literal) {
      return new Expr.Literal(
          HexFormat.of().withPrefix("\\x").formatHex(literal.getValue()), BINARY);
    }
    if (node instanceof TimestampLiteral literal) {
      return timestamp(literal.getValue());
    }
    if (node instanceof GenericLiteral literal
        && literal.getType().matches("(?i)boolean|int|integer|bigint|real|double|date|varchar")) {
      return Casts.convert(text(literal.getValue()), DataType.parse(literal.getType()), false);
    }
    throw Refusals.unsupported(node, "the constant " + node + " in this place");
  }

  private static boolean startsWithLetter(Literal node, String sql) {
    var at = node.getLocation().orElseThrow();
    String line =
        Splitter.on('\n')
            .splitToStream(sql)
            .skip(at.getLineNumber() - 1L)
            .findFirst()
            .orElseThrow();
    return Character.isLetter(line.charAt(line.offsetByCodePoints(0, at.getColumnNumber() - 1)));
  }

  private static Expr decimal(String text) {
    if (!text.matches("[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)")) {
      throw new BadText(Words.quote(text) + " is not a decimal", "write it like DECIMAL '12.50'");
    }
    BigDecimal value = new BigDecimal(text);
    return new Expr.Literal(
        value.toPlainString(),
        new DecimalType(Math.max(value.precision(), value.scale()), value.scale()));
  }

  private static Expr timestamp(String text) {
    Matcher parts = TIME.matcher(text);
    try {
      if (!parts.matches()) {
        throw new DateTimeException(text);
      }
      int[] numbers =
          IntStream.rangeClosed(1, 6)
              .map(i -> Integer.parseInt(requireNonNullElse(parts.group(i), "0")))
              .toArray();
      int nanos =
          Integer.parseInt((requireNonNullElse(parts.group(7), "") + "000000000").substring(0, 9));
      LocalDateTime local =
          LocalDateTime.of(
              numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], nanos);
      if (parts.group(8) == null) {
        return new Expr.Literal(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local), TIMESTAMP);
      }
      return new Expr.Literal(
          DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(local.atZone(ZoneId.of(parts.group(8)))),
          TIMESTAMPTZ);
    } catch (DateTimeException e) {
      throw new BadText(
          Words.quote(text) + " is not a timestamp",
          "write it like TIMESTAMP '2024-01-31 10:00:00.123456', with or without a zone after it");
    }
  }
}
