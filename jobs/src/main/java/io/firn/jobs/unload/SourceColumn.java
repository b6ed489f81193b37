package io.firn.jobs.unload;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.type.DataType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * A column of a source's result. Its values are taken as text, which the rules for values convert.
 */
interface SourceColumn {
  /** What its values' text is. */
  enum Form {
    /**
     * PostgreSQL's own, which the engine reads exactly by itself or fails on, unless it is a time
     * that ends in BC.
     */
    CANONICAL,
    /** PostgreSQL's own, for the rules to check. */
    VERBATIM,
    /** Written here. */
    PRINTED
  }

  /** {@code UNKNOWN} while it depends on values that have yet to come. */
  DataType type();

  /** The value in the current row. Throws {@link BadText} if no text could stand for it. */
  @Nullable String text(ResultSet row) throws SQLException;

  Form form();

  /** Whether later rows cannot change its type. */
  default boolean isSettled() {
    return true;
  }

  /** The value in the current row as a cursor. Throws {@link BadText} if it cannot be one. */
  Position position(ResultSet row, String text) throws SQLException;

  /** Gives the text of a value in a result's current row. */
  interface Printer {
    @Nullable String print(ResultSet row) throws SQLException;
  }

  /**
   * A column of a database that keeps to its types.
   *
   * @param order how its values compare, if they can be a cursor
   */
  record Strict(DataType type, Printer printer, Form form, Position.@Nullable Order order)
      implements SourceColumn {
    @Override
    public @Nullable String text(ResultSet row) throws SQLException {
      return printer.print(row);
    }

    @Override
    public Position position(ResultSet row, String text) {
      if (order == null) {
        throw new BadText(
            "values like " + Words.quote(text) + " cannot be a cursor",
            "choose a whole or decimal number, a date or a timestamp, or cast the column to one or"
                + " to text");
      }
      return Position.of(order, text);
    }
  }

  /** Binary values, as the rules read them. */
  static @Nullable String base64(byte @Nullable [] bytes) {
    return bytes == null ? null : Base64.getEncoder().encodeToString(bytes);
  }
}
