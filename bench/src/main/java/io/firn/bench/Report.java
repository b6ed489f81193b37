package io.firn.bench;

import static java.util.stream.Collectors.joining;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.iceberg.IcebergBuild;
import org.apache.spark.SparkBuildInfo;

/** Prints findings as a Markdown table. */
final class Report {
  private Report() {}

  static String heading(Plan plan) {
    OperatingSystemMXBean machine =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return String.format(
        Locale.ROOT,
        """
        %s on %s, %d cores, %.0f GB; Java %s; Spark %s with Iceberg %s; DuckDB %s.
        Seed %d, scale %s, rounds %d. Times are medians, with their range.

        | Work | Basis | Measured | Target | Result |
        |---|---|---|---|---|\
        """,
        machine.getName(),
        machine.getArch(),
        machine.getAvailableProcessors(),
        machine.getTotalMemorySize() / 1e9,
        Runtime.version(),
        SparkBuildInfo.spark_version(),
        IcebergBuild.version(),
        DuckDb.version(),
        plan.seed(),
        plan.scale(),
        plan.rounds());
  }

  static String line(Finding finding) {
    return Stream.of(
            finding.work(),
            finding.basis(),
            finding.figure(),
            finding.target().map(Finding.Target::bound).orElse("none"),
            finding.target().map(target -> target.met() ? "met" : "**missed**").orElse(""))
        .collect(joining(" | ", "| ", " |"));
  }

  static String layout(List<String> partitionBy) {
    return partitionBy.isEmpty() ? "unpartitioned" : "by `" + String.join(", ", partitionBy) + "`";
  }

  /** Three significant digits. */
  static String number(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
