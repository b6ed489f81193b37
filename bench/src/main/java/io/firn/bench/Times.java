package io.firn.bench;

import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The seconds that one contender took in each timed round. */
record Times(List<Double> seconds) {
  double median() {
    return Quantiles.median().compute(seconds);
  }

  Times minus(Duration wait) {
    return new Times(seconds.stream().map(each -> each - wait.toNanos() / 1e9).toList());
  }

  @Override
  public String toString() {
    return "%s s (%s–%s)"
        .formatted(
            Report.number(median()),
            Report.number(Collections.min(seconds)),
            Report.number(Collections.max(seconds)));
  }
}
