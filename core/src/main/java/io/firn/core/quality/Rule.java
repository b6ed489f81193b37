package io.firn.core.quality;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A parsed rule of DQDL. */
public sealed interface Rule {
  /**
   * One rule, such as {@code Completeness "note" > 0.9}.
   *
   * @param arguments the quoted words after its type, which are mostly columns
   * @param where SQL that chooses the rows it is about
   * @param threshold the share of rows that must meet the condition
   */
  record Single(
      String text,
      RuleType type,
      List<String> arguments,
      @Nullable Condition condition,
      @Nullable String where,
      @Nullable Condition threshold)
      implements Rule {}

  /** Rules of which all, or at least one, must hold. */
  record Combined(boolean all, List<Rule> parts) implements Rule {}
}
