package io.firn.core.state;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs statements with bound values on one connection. */
public final class Statements {
  /** Makes a value of a result's current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final Function<SQLException, RuntimeException> onFailure;

  public Statements(Connection connection, Function<SQLException, RuntimeException> onFailure) {
    this.connection = connection;
    this.onFailure = onFailure;
  }

  public void run(String sql, @Nullable Object... values) {
    execute(sql, values, statement -> {});
  }

  public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... values) {
    List<T> rows = new ArrayList<>();
    forEach(sql, reader, rows::add, values);
    return rows;
  }

  public <T> Optional<T> first(String sql, RowReader<T> reader, @Nullable Object... values) {
    return list(sql, reader, values).stream().findFirst();
  }

  public <T> void forEach(
      String sql, RowReader<T> reader, Consumer<T> action, @Nullable Object... values) {
    execute(
        sql,
        values,
        statement -> {
          try (ResultSet rows = statement.getResultSet()) {
            while (rows.next()) {
              action.accept(reader.read(rows));
            }
          }
        });
  }

  private interface Afterwards {
    void with(Statement executed) throws SQLException;
  }

  private void execute(String sql, @Nullable Object[] values, Afterwards afterwards) {
    // DuckDB plans a prepared statement twice, so one without values is not prepared.
    try (Statement statement =
        values.length == 0 ? connection.createStatement() : connection.prepareStatement(sql)) {
      if (statement instanceof PreparedStatement prepared && values.length > 0) {
        for (int i = 0; i < values.length; i++) {
          prepared.setObject(i + 1, values[i]);
        }
        prepared.execute();
      } else {
        statement.execute(sql);
      }
      afterwards.with(statement);
    } catch (SQLException e) {
      throw onFailure.apply(e);
    }
  }
}
