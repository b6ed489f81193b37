package io.firn.core.quality;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/**
 * What a value or a measure must be.
 *
 * @param operator {@code = < <= > >= between in matches}; {@code !=} is a negated {@code =}
 */
public record Condition(String operator, boolean negated, List<Operand> operands) {
  /** Equal to one: every row. */
  public static final Condition ALL =
      new Condition("=", false, List.of(new Operand.Amount(BigDecimal.ONE)));

  /** What a condition compares with. */
  public sealed interface Operand {
    /** A number. */
    record Amount(BigDecimal value) implements Operand {}

    /** Quoted text, which may be a date. */
    record Text(String value) implements Operand {}

    /** A length of time, such as {@code 24 hours}. */
    record Age(Duration length) implements Operand {}

    /** {@code now()}, perhaps moved. */
    record Now(Duration offset) implements Operand {}

    /** DQDL's words for values that cannot be written. */
    enum Word implements Operand {
      NULL,
      EMPTY,
      WHITESPACES_ONLY
    }
  }

  public boolean isNumeric() {
    return !operator.equals("matches")
        && operands.stream().allMatch(Operand.Amount.class::isInstance);
  }

  /**
   * Whether a measure meets a numeric condition. As in Glue, {@code between} leaves out both ends.
   */
  public boolean isMetBy(BigDecimal measure) {
    List<Integer> orders =
        operands.stream()
            .map(operand -> measure.compareTo(((Operand.Amount) operand).value))
            .toList();
    return negated
        != switch (operator) {
          case "<" -> orders.get(0) < 0;
          case "<=" -> orders.get(0) <= 0;
          case ">" -> orders.get(0) > 0;
          case ">=" -> orders.get(0) >= 0;
          case "between" -> orders.get(0) > 0 && orders.get(1) < 0;
          default -> orders.contains(0);
        };
  }
}
