package io.firn.engine;

import org.jspecify.annotations.Nullable;

/** Hears of the rows of a write as they pass, from any of the engine's threads. */
public interface RowObserver {
  /** For rows that are known to be good. */
  RowObserver TRUSTING =
      new RowObserver() {
        @Override
        public void accepted(long load, long rows) {}

        @Override
        public boolean refused(Refused row) {
          return false;
        }
      };

  void accepted(long load, long rows);

  /**
   * A row that is left out.
   *
   * @param fault the index of the first of its conversion's faults
   * @param original the row as text; a CSV row that the engine read by itself has lost its quotes
   */
  record Refused(long load, long line, int fault, @Nullable String value, String original) {}

  /** Hears of a row that is left out, and says whether the write should go on. */
  boolean refused(Refused row);
}
