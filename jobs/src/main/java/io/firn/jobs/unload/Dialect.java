package io.firn.jobs.unload;

import com.google.common.base.Strings;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** What differs between the kinds of database. */
interface Dialect {
  /**
   * Throws {@link BadText} if the connection's definition is at fault.
   *
   * @param login the user and the password, where they are given
   */
  Connection connect(String url, Properties login, boolean readOnly)
      throws SQLException, IOException;

  /** How to read a column of a result, counted from 1. */
  SourceColumn column(
      PreparedStatement statement, ResultSetMetaData result, int index, Wanted wanted)
      throws SQLException;

  /** Binds a run's property, or a cursor's position. */
  default void bind(PreparedStatement statement, int index, @Nullable Object value)
      throws SQLException {
    statement.setObject(index, value);
  }

  /** How a question mark that is no parameter is written. */
  default String questionMark() {
    throw new BadText(
        "the statement has a ? with no value", "write ${run:NAME} for a property of the run");
  }

  /** What makes text compare by its bytes, if the database can be made to. */
  default String bytewise() {
    return "";
  }

  /** The condition that a column is not certainly before a position, which is bound to its ?. */
  default String notBefore(String column, Position from) {
    return "%s %s >= ? OR %1$s IS NULL"
        .formatted(column, from.order() == Position.Order.TEXT ? bytewise() : "");
  }

  /** Asks the database, from another thread, to stop what it is doing. */
  default void interrupt(Connection connection, java.sql.Statement statement) throws SQLException {
    statement.cancel();
  }

  /** Whose fault a failure is, by the classes of the SQL standard. */
  default Code codeOf(SQLException failure) {
    String state = Strings.nullToEmpty(failure.getSQLState());
    if (state.startsWith("28")) {
      return Code.NOT_AUTHORIZED;
    }
    if (state.startsWith("08")
        || state.startsWith("40")
        || failure instanceof java.sql.SQLTransientException
        || failure instanceof java.sql.SQLRecoverableException
        || failure instanceof java.sql.SQLNonTransientConnectionException) {
      return Code.SERVER_UNAVAILABLE;
    }
    return state.startsWith("42") ? Code.BAD_SQL : Code.QUERY_FAILED;
  }
}
