package io.firn.bench;

import java.nio.file.Path;

/** What the user asked of a run. */
record Plan(Path work, long seed, double scale, int rounds) {
  long scaled(long count) {
    return Math.max(1, Math.round(count * scale));
  }
}
