package io.firn.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import java.util.Map;

/** The count of rows, and sums of hashes of each column and of whole rows, by name. */
record Checksums(Map<String, String> sums) {
  void requireSame(String output, Checksums actual) {
    var difference = Maps.difference(sums, actual.sums);
    checkState(difference.areEqual(), "%s differs from its input: %s", output, difference);
  }
}
