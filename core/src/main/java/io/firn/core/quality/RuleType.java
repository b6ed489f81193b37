package io.firn.core.quality;

import com.google.common.base.CaseFormat;
import java.util.EnumSet;

/**
 * The rule types of DQDL that Firn checks, each with how many quoted arguments it takes and whether
 * a condition follows.
 */
public enum RuleType {
  ROW_COUNT(0, 0, true),
  COLUMN_COUNT(0, 0, true),
  COLUMN_EXISTS(1, 1, false),
  COLUMN_NAMES_MATCH_PATTERN(1, 1, false),
  CUSTOM_SQL(1, 1, true),
  IS_COMPLETE(1, 1, false),
  COMPLETENESS(1, 1, true),
  COLUMN_VALUES(1, 1, true),
  COLUMN_LENGTH(1, 1, true),
  COLUMN_DATA_TYPE(1, 1, true),
  DATA_FRESHNESS(1, 1, true),
  IS_UNIQUE(1, 32, false),
  UNIQUENESS(1, 32, true),
  IS_PRIMARY_KEY(1, 32, false),
  UNIQUE_VALUE_RATIO(1, 1, true),
  DISTINCT_VALUES_COUNT(1, 1, true),
  MEAN(1, 1, true),
  SUM(1, 1, true),
  STANDARD_DEVIATION(1, 1, true),
  VARIANCE(1, 1, true),
  ENTROPY(1, 1, true),
  COLUMN_CORRELATION(2, 2, true),
  REFERENTIAL_INTEGRITY(2, 2, true);

  final int fewestArguments;
  final int mostArguments;
  final boolean hasCondition;

  RuleType(int fewestArguments, int mostArguments, boolean hasCondition) {
    this.fewestArguments = fewestArguments;
    this.mostArguments = mostArguments;
    this.hasCondition = hasCondition;
  }

  /** Whether it says something of each row, rather than of all together. */
  public boolean isAboutEachRow() {
    return EnumSet.of(IS_COMPLETE, COLUMN_VALUES, COLUMN_LENGTH, COLUMN_DATA_TYPE, DATA_FRESHNESS)
        .contains(this);
  }

  @Override
  public String toString() {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name());
  }
}
