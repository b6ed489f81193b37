package io.firn.sql.query;

import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.type.Field;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Query;
import io.trino.sql.parser.ParsingException;
import io.trino.sql.parser.SqlParser;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A SELECT in Athena's dialect, parsed and typed.
 *
 * @param result the names and types that the user sees
 */
public record Statement(Query query, List<Field> result) {
  /** Athena's limit. */
  private static final int MAX_LENGTH = 262_144;

  /** Analyses a statement, or refuses it with its place. */
  public static Statement analyze(String sql, Tables tables, Instant now) {
    return guarded(
        sql,
        () -> {
          io.trino.sql.tree.Statement parsed =
              new SqlParser()
                  .createStatement(
                      sql.strip().endsWith(";") ? sql.substring(0, sql.lastIndexOf(';')) : sql);
          if (!(parsed instanceof io.trino.sql.tree.Query query)) {
            throw Refusals.unsupported(parsed);
          }
          Analyzed analyzed = new QueryAnalyzer(sql, tables, now).query(query, Scope.EMPTY);
          List<Field> result = new ArrayList<>();
          for (Expr.Column column : analyzed.query().columns()) {
            result.add(
                new Field(
                    analyzed.names().get(result.size()).orElse("_col" + result.size()),
                    column.type()));
          }
          return new Statement(analyzed.query(), result);
        });
  }

  /** Analyses a condition on the values of one row. */
  public static Expr condition(String sql, Map<String, Expr> values, Instant now) {
    return guarded(
        sql,
        () -> {
          Scope row =
              Scope.EMPTY.with(
                  values.entrySet().stream()
                      .map(
                          value ->
                              new Scope.Entry(
                                  List.of(), Optional.of(value.getKey()), value.getValue(), false))
                      .toList());
          var parsed = new SqlParser().createExpression(sql);
          Expr condition =
              new ExpressionAnalyzer(
                      new QueryAnalyzer(sql, Tables.of(new TableName("", ""), List.of()), now), row)
                  .condition(parsed);
          if (condition.walk().anyMatch(Expr.Subquery.class::isInstance)) {
            throw Refusals.unsupported(parsed, "a subquery in this place");
          }
          return Grouping.refuseAggregates(condition, parsed, "a condition on one row");
        });
  }

  private static <T> T guarded(String sql, Supplier<T> analysis) {
    if (sql.length() > MAX_LENGTH) {
      throw new FirnException(
          Code.OVER_LIMIT,
          Place.of("sql"),
          "the statement is longer than " + Words.count(MAX_LENGTH, "character"),
          "shorten it");
    }
    try {
      return analysis.get();
    } catch (ParsingException e) {
      throw new FirnException(
          Code.BAD_SQL,
          Refusals.place(e.getLineNumber(), e.getColumnNumber()),
          e.getErrorMessage(),
          "give one SELECT in Athena's dialect, with 'text' in single quotes and \"names\" in"
              + " double");
    } catch (StackOverflowError e) {
      throw new FirnException(
          Code.OVER_LIMIT,
          Place.of("sql"),
          "the statement nests too deeply",
          "use IN for a long list of choices, or split it up");
    }
  }
}
