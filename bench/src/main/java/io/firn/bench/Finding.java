package io.firn.bench;

import java.math.BigDecimal;
import java.util.Optional;

/** One line of the report: a figure, the times behind it, and its target if it has one. */
record Finding(String work, String basis, String figure, Optional<Target> target) {
  record Target(String bound, boolean met) {}

  private Finding(String work, String basis, String figure, String bound, boolean met) {
    this(work, basis, figure, Optional.of(new Target(bound, met)));
  }

  static Finding withoutTarget(String work, String basis, double value, String unit) {
    return new Finding(work, basis, Report.number(value) + unit, Optional.empty());
  }

  static Finding atLeast(String work, String basis, double value, double target, String unit) {
    return new Finding(
        work, basis, Report.number(value) + unit, "≥ " + plain(target) + unit, value >= target);
  }

  static Finding atMost(String work, String basis, double value, double target, String unit) {
    return new Finding(
        work, basis, Report.number(value) + unit, "≤ " + plain(target) + unit, value <= target);
  }

  static Finding fasterThanSpark(String work, Times firn, Times spark, double target) {
    return atLeast(
        work,
        "Firn " + firn + "; Spark " + spark,
        spark.median() / firn.median(),
        target,
        "× Spark's speed");
  }

  private static String plain(double target) {
    return BigDecimal.valueOf(target).stripTrailingZeros().toPlainString();
  }
}
