package io.firn.jobs.unload;

import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.UNKNOWN;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.project.Destination;
import io.firn.core.project.TableDefinition;
import io.firn.core.project.UnloadJob;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a source's result, and the types that they arrive in.
 *
 * @param kinds each column's type in the source, as far as that decides how a value is printed
 */
record ResultShape(
    List<String> names, List<SourceColumn> columns, List<String> kinds, ZoneId zone) {
  static final String NUMBER = "number";

  /**
   * Throws {@link BadText} if the result does not suit the job.
   *
   * @param table the one that the rows go into, if it exists
   */
  static ResultShape of(
      PreparedStatement statement,
      @Nullable ResultSetMetaData result,
      Dialect dialect,
      UnloadJob job,
      Optional<TableDefinition> table)
      throws SQLException {
    if (result == null || result.getColumnCount() == 0) {
      throw new BadText("the query gives no columns", "write a SELECT, or call it a 'statement'");
    }
    Map<String, DataType> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    table.ifPresent(
        definition ->
            definition
                .columns()
                .forEach(
                    (name, column) -> {
                      given.put(name, column.dataType());
                      column.aliases().forEach(alias -> given.put(alias, column.dataType()));
                    }));
    job.types().forEach((name, type) -> given.put(name, type.dataType()));
    Destination.Format format = job.destination().format();
    List<String> names = new ArrayList<>();
    List<SourceColumn> columns = new ArrayList<>();
    List<String> kinds = new ArrayList<>();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 1; i <= result.getColumnCount(); i++) {
      String name = result.getColumnLabel(i);
      if (name.isBlank() || !seen.add(name)) {
        throw new BadText(
            name.isBlank() ? "a column has no name" : "two columns are named " + Words.quote(name),
            "name it with AS");
      }
      names.add(name);
      columns.add(
          dialect.column(
              statement, result, i, new Wanted(given.get(name), format == Destination.Format.CSV)));
      kinds.add(columns.get(i - 1) instanceof SourceColumn.Strict ? kindOf(result, i) : "any");
    }
    ResultShape shape =
        new ResultShape(
            names, columns, kinds, table.map(TableDefinition::zone).orElse(ZoneOffset.UTC));
    job.types().keySet().forEach(name -> shape.require(name, "types"));
    return shape;
  }

  private static String kindOf(ResultSetMetaData result, int index) throws SQLException {
    return switch (result.getColumnType(index)) {
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.NUMERIC,
          Types.DECIMAL ->
          NUMBER;
      case Types.VARCHAR, Types.NVARCHAR, Types.LONGVARCHAR, Types.CLOB -> "text";
      default -> result.getColumnTypeName(index);
    };
  }

  /** The index of a column that a setting names, in any case. */
  int require(String name, String setting) {
    int index = indexOf(name);
    if (index < 0) {
      throw new BadText(
          "'" + setting + "' names " + Words.quote(name) + ", and the query has no such column",
          Words.didYouMean(name, names, "name one of " + Words.quoteAll(names)));
    }
    return index;
  }

  /** Whether the server's own text serves for every value. */
  boolean isVerbatim() {
    return columns.stream().noneMatch(column -> column.form() == SourceColumn.Form.PRINTED);
  }

  int indexOf(String name) {
    return Iterables.indexOf(names, name::equalsIgnoreCase);
  }

  /** A column that has had no value to tell its type is a string. */
  List<Field> fields() {
    return Streams.zip(
            names.stream(),
            columns.stream(),
            (name, column) -> new Field(name, column.type() == UNKNOWN ? STRING : column.type()))
        .toList();
  }
}
