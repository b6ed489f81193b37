package io.firn.ingest.read;

import java.util.List;

/**
 * What a look at one file suggests for a table.
 *
 * @param names as the file spells them
 * @param hasHeader whether the file names all its columns, as JSON records need not
 * @param whole whether every row was seen
 */
public record Sample(List<String> names, List<Guess> guesses, boolean hasHeader, boolean whole) {
  /** How many rows are enough for a first guess. */
  static final int ROWS = 2_000;

  /** Whether a column has neither a name nor a value, as spreadsheets leave them beside a table. */
  boolean isPadding(int cell) {
    return hasHeader && names.get(cell).isBlank() && guesses.get(cell).isEmpty();
  }
}
