package io.firn.engine;

import org.jspecify.annotations.Nullable;

/** Hears of the rows of a write as they pass, from any of the engine's threads. */
public interface RowObserver {
  void accepted(long load, long rows);

  /**
   * Hears of a row that is left out.
   *
   * @param column the index of the first of the table's columns whose check failed
   * @return whether the write should go on
   */
  boolean refused(long load, long line, int column, @Nullable String value);
}
