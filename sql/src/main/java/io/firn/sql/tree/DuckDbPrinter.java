package io.firn.sql.tree;

import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.anyOf;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.firstOf;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.or;
import static io.firn.sql.tree.Exprs.truth;
import static io.firn.sql.tree.Exprs.when;
import static java.util.stream.Collectors.joining;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.type.DecimalType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Prints trees as DuckDB's SQL. One printer serves one statement. */
public final class DuckDbPrinter {
  private static final Pattern ARGUMENT = Pattern.compile("\\$([0-9*+])");

  private static final Set<Op> COMPARISONS = EnumSet.of(Op.EQUAL, Op.LESS, Op.AT_MOST, Op.IN);

  // Some operations print an argument twice, so nesting them can double the text at each level.
  private static final int MAX_LENGTH = 32 << 20;

  private final Function<Relation.Scan, String> tables;
  private final IdentityHashMap<Expr.Variable, String> variables = new IdentityHashMap<>();

  /** Takes the way from a table to the SQL that reads it with its own column names. */
  public DuckDbPrinter(Function<Relation.Scan, String> tables) {
    this.tables = tables;
  }

  /** A printer for trees that name no table. */
  public DuckDbPrinter() {
    this(
        scan -> {
          throw new IllegalStateException("unexpected table " + scan.table());
        });
  }

  /** Adds computed columns to the rows of a SELECT. */
  public String extend(String select, List<Query.Output> outputs) {
    // An outermost Let becomes a column of an inner SELECT, which costs nothing per row.
    List<Query.Output> hoisted = new ArrayList<>();
    List<Query.Output> rest = new ArrayList<>();
    for (Query.Output output : outputs) {
      if (output.value() instanceof Expr.Let let) {
        hoisted.add(
            new Query.Output(
                new Expr.Column(variable(let.name()), let.name().type()), let.value()));
        rest.add(new Query.Output(output.column(), let.body()));
      } else {
        rest.add(output);
      }
    }
    if (!hoisted.isEmpty()) {
      return extend(extend(select, hoisted), rest);
    }
    return outputs.isEmpty() ? select : "SELECT *, " + outputs(outputs) + " FROM (" + select + ")";
  }

  public String print(Query query) {
    if (query instanceof Query.Combined combined) {
      String operator = " " + combined.operator() + (combined.all() ? " ALL " : " ");
      return combined.parts().stream()
          .map(part -> "(" + print(part) + ")")
          .collect(joining(operator));
    }
    Query.Select select = (Query.Select) query;
    StringBuilder sql =
        new StringBuilder(select.distinct() ? "SELECT DISTINCT " : "SELECT ")
            .append(outputs(select.outputs()));
    if (select.from() != null) {
      sql.append(" FROM ").append(print(select.from()));
    }
    if (select.where() != null) {
      sql.append(" WHERE ").append(condition(select.where()));
    }
    if (select.groupBy() != null) {
      sql.append(" GROUP BY ").append(select.groupBy().isEmpty() ? "()" : list(select.groupBy()));
    }
    if (select.having() != null) {
      sql.append(" HAVING ").append(condition(select.having()));
    }
    if (!select.orderBy().isEmpty()) {
      sql.append(
          select.orderBy().stream()
              .map(
                  order ->
                      print(order.key())
                          + (order.descending() ? " DESC" : "")
                          + (order.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
              .collect(joining(", ", " ORDER BY ", "")));
    }
    if (select.limit() != null) {
      sql.append(" LIMIT ").append(select.limit());
    }
    return sql.append(select.offset() > 0 ? " OFFSET " + select.offset() : "").toString();
  }

  private String print(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      return scan.fieldNames().entrySet().stream()
          .map(column -> DuckDbText.name(column.getValue()) + " AS " + print(column.getKey()))
          .collect(joining(", ", "(SELECT ", " FROM (" + tables.apply(scan) + "))"));
    }
    if (relation instanceof Relation.Derived derived) {
      return "(" + print(derived.query()) + ")";
    }
    Relation.Join join = (Relation.Join) relation;
    return "(%s %s JOIN %s ON %s)"
        .formatted(
            print(join.left()), join.kind(), print(join.right()), condition(join.condition()));
  }

  public String print(Expr expr) {
    if (expr instanceof Expr.Column column) {
      return column.name();
    }
    if (expr instanceof Expr.Variable variable) {
      return variable(variable);
    }
    if (expr instanceof Expr.Literal literal) {
      return literal(literal);
    }
    if (expr instanceof Expr.Call call) {
      return comparesWideDecimals(call) ? comparisonAsValue(call) : call(call, this::print);
    }
    if (expr instanceof Expr.Cast cast) {
      return (cast.orNull() ? "TRY_CAST(" : "CAST(")
          + print(cast.value())
          + " AS "
          + DuckDbText.type(cast.type())
          + ")";
    }
    if (expr instanceof Expr.Case choice) {
      return choice.branches().stream()
          .map(when -> " WHEN " + condition(when.condition()) + " THEN " + print(when.result()))
          .collect(joining("", "CASE", " ELSE " + print(choice.otherwise()) + " END"));
    }
    if (expr instanceof Expr.Row row) {
      return IntStream.range(0, row.children().size())
          .mapToObj(
              i ->
                  DuckDbText.string(row.type().fields().get(i).name())
                      + ": "
                      + print(row.children().get(i)))
          .collect(joining(", ", "{", "}"));
    }
    if (expr instanceof Expr.Lambda lambda) {
      return "lambda " + variable(lambda.parameter()) + ": " + print(lambda.body());
    }
    if (expr instanceof Expr.Let let) {
      return "list_transform([%s], lambda %s: %s)[1]"
          .formatted(print(let.value()), variable(let.name()), print(let.body()));
    }
    if (expr instanceof Expr.Aggregate aggregate) {
      return aggregate.op().duckDb()
          + (aggregate.distinct() ? "(DISTINCT " : "(")
          + (aggregate.value() == null ? "*" : print(aggregate.value()))
          + ")"
          + (aggregate.filter() == null ? "" : " FILTER (WHERE " + print(aggregate.filter()) + ")");
    }
    return "(" + print(((Expr.Subquery) expr).query()) + ")";
  }

  private static String literal(Expr.Literal literal) {
    String text = literal.text();
    if (text != null && literal.type() == STRING) {
      return DuckDbText.string(text);
    }
    if (text != null && literal.type() == BOOLEAN) {
      return text;
    }
    return "CAST("
        + (text == null ? "NULL" : DuckDbText.string(text))
        + " AS "
        + DuckDbText.type(literal.type())
        + ")";
  }

  /** Prints an expression that only chooses rows, and whose value is never kept. */
  private String condition(Expr expr) {
    if (expr instanceof Expr.Call call && (call.op() == Op.AND || call.op() == Op.OR)) {
      return call(call, this::condition);
    }
    return expr instanceof Expr.Call call && comparesWideDecimals(call) && call.op() != Op.IN
        ? call(call, this::print)
        : print(expr);
  }

  private static boolean comparesWideDecimals(Expr.Call call) {
    return COMPARISONS.contains(call.op())
        && call.children().get(0).type() instanceof DecimalType decimal
        && decimal.precision() > 18
        && call.children().stream()
                .filter(
                    side ->
                        side.walk()
                            .anyMatch(
                                part ->
                                    part.children().isEmpty() && !(part instanceof Expr.Literal)))
                .count()
            > 1;
  }

  /**
   * DuckDB 2.0.0 for Arm gets the value of a comparison between two columns of 128-bit numbers
   * wrong. It does choose rows by one correctly.
   */
  private String comparisonAsValue(Expr.Call call) {
    List<Expr> sides = call.children();
    if (call.op() == Op.IN) {
      return print(
          anyOf(sides.stream().skip(1).map(choice -> equal(sides.get(0), choice)).toList()));
    }
    return print(
        firstOf(
            when(call, truth(true)),
            when(not(or(isNull(sides.get(0)), isNull(sides.get(1)))), truth(false))));
  }

  private String call(Expr.Call call, Function<Expr, String> argument) {
    List<String> arguments = call.children().stream().map(argument).toList();
    String sql =
        ARGUMENT
            .matcher(call.op().duckDb())
            .replaceAll(
                slot ->
                    Matcher.quoteReplacement(
                        switch (slot.group(1)) {
                          case "*" -> String.join(", ", arguments);
                          case "+" -> String.join(", ", arguments.subList(1, arguments.size()));
                          default -> arguments.get(Integer.parseInt(slot.group(1)));
                        }));
    if (sql.length() > MAX_LENGTH) {
      throw new FirnException(
          Code.OVER_LIMIT,
          Place.of("sql"),
          "an expression nests too deeply",
          "compute its inner parts in a subquery");
    }
    return sql;
  }

  private String variable(Expr.Variable variable) {
    return variables.computeIfAbsent(variable, unused -> "x" + variables.size());
  }

  private String outputs(List<Query.Output> outputs) {
    return outputs.stream()
        .map(output -> print(output.value()) + " AS " + print(output.column()))
        .collect(joining(", "));
  }

  private String list(List<Expr> exprs) {
    return exprs.stream().map(this::print).collect(joining(", "));
  }
}
