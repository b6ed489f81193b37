package io.firn.jobs.unload;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a job has read. It is stored with the rows that took it there.
 *
 * @param column as the source spells it
 * @param position the greatest value that has been delivered, if any has
 * @param purpose what must stay the same for it to hold, by name; empty once a user has said that
 *     it holds whatever has changed
 * @param kinds those of the columns, by name, as {@link ResultShape} gives them
 * @param atPosition the delivered rows that have that value
 * @param atNull those that have none
 * @param run the one that stored it
 */
record Cursor(
    String column,
    @Nullable Position position,
    Map<String, String> purpose,
    @Nullable Map<String, String> kinds,
    RowMarks.Stored atPosition,
    RowMarks.Stored atNull,
    long run) {
  /** One that has delivered nothing. */
  static Cursor start(String column) {
    return new Cursor(column, null, Map.of(), null, RowMarks.Stored.NONE, RowMarks.Stored.NONE, 0);
  }

  /** This cursor for a job that has changed. */
  Cursor kept() {
    return new Cursor(column, position, Map.of(), kinds, atPosition, atNull, run);
  }
}
