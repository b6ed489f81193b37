package io.firn.core.error;

import org.jspecify.annotations.Nullable;

/**
 * Where a problem is.
 *
 * @param source a file, a table, a flag or the word "sql"
 * @param line counted from 1; the row number in a file that has no lines
 * @param column a column's name in data, or a position in a statement
 */
public record Place(String source, @Nullable Long line, @Nullable String column) {
  public static Place of(Object source) {
    return new Place(source.toString(), null, null);
  }

  public Place atLine(long number) {
    return new Place(source, number, column);
  }

  public Place inColumn(String name) {
    return new Place(source, line, name);
  }

  @Override
  public String toString() {
    return source + (line == null ? "" : ":" + line) + (column == null ? "" : ", column " + column);
  }
}
