package io.firn.ingest.read;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.core.type.Scalar;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The value that a {@code key=value} folder gives a column.
 *
 * @param text null for a null
 */
public record FolderValue(String column, DataType type, @Nullable String text) {
  public static final List<DataType> INFERRED = List.of(Scalar.BIGINT, Scalar.DATE, Scalar.BOOLEAN);

  /** Under these keys, 10 and 11 do not tell whether 1 or 01 is to come. */
  private static final Pattern MAY_BE_PADDED =
      Pattern.compile("(.*_)?(month|week|day|hour|minute|mm|dd|hh)");

  /** The type that a key has by the look of its values. */
  public static DataType infer(String key, Collection<String> texts, boolean allText) {
    boolean isInDoubt =
        texts.isEmpty()
            || allText
            || (MAY_BE_PADDED.matcher(key).matches()
                && texts.stream().allMatch(text -> text.length() == 2));
    return INFERRED.stream()
        .filter(type -> !isInDoubt && texts.stream().allMatch(text -> isPlainly(type, text)))
        .findFirst()
        .orElse(Scalar.STRING);
  }

  /** Whether the value would be written as just this text, so that nothing is lost. */
  public static boolean isPlainly(DataType type, String text) {
    return parse(type, text)
        .filter(
            value ->
                !(type == Scalar.BIGINT || type == Scalar.BOOLEAN) || value.toString().equals(text))
        .isPresent();
  }

  /**
   * The value in Iceberg's form. Throws {@link BadText} unless the text is exactly one of the type.
   */
  public @Nullable Object value() {
    return text == null
        ? null
        : parse(type, text)
            .orElseThrow(
                () ->
                    new BadText(
                        "its folder gives "
                            + Words.quote(column)
                            + " the value "
                            + Words.quote(text)
                            + ", which is no "
                            + type,
                        "rename the folder"));
  }

  /** Empty unless a text is exactly a value of a type. A time with no offset is in UTC. */
  public static Optional<Object> parse(DataType type, String text) {
    try {
      if (type instanceof DecimalType decimal && text.matches("-?[0-9]{1,38}(\\.[0-9]{1,38})?")) {
        return Optional.of(
            new BigDecimal(text).setScale(decimal.scale(), RoundingMode.UNNECESSARY));
      }
      if (type == Scalar.INT || type == Scalar.BIGINT) {
        return Optional.of(text)
            .filter(digits -> digits.matches("-?[0-9]+"))
            .map(
                digits ->
                    type == Scalar.INT
                        ? (Object) Integer.valueOf(digits)
                        : (Object) Long.valueOf(digits));
      }
      if (type == Scalar.BOOLEAN && text.matches("(?i)true|false")) {
        return Optional.of(Boolean.valueOf(text));
      }
      if (type == Scalar.DATE && text.matches("(?!0000)[0-9]{4}-.*")) {
        return Optional.of(DateTimeUtil.daysFromDate(LocalDate.parse(text)));
      }
      if (type.isTime()
          && text.matches("[-0-9]{10}[T ][:0-9]{5,8}(\\.[0-9]{1,6})?(Z|\\+00(:00)?| UTC)?")) {
        return Optional.of(
            DateTimeUtil.microsFromTimestamp(
                LocalDateTime.parse(text.replaceFirst("(Z|\\+.*| UTC)$", "").replace(' ', 'T'))));
      }
      return type == Scalar.STRING ? Optional.of(text) : Optional.empty();
    } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
      return Optional.empty();
    }
  }

  /** Whether a cell of a file in the folder says the same. */
  boolean agreesWith(String cell) {
    return cell.equals(text)
        || (text != null && parse(type, cell.strip()).equals(parse(type, text)));
  }
}
