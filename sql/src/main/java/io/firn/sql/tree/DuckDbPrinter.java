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
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.core.type.TimestampType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Prints trees as DuckDB's SQL. One printer serves one statement. */
public final class DuckDbPrinter extends Printer {

  private static final Set<Op> COMPARISONS = EnumSet.of(Op.EQUAL, Op.LESS, Op.AT_MOST, Op.IN);

  private static final Map<Op, Op> NAN_BLIND =
      Map.of(Op.FLOAT_EQUAL, Op.EQUAL, Op.FLOAT_LESS, Op.LESS, Op.FLOAT_AT_MOST, Op.AT_MOST);

  private static final Set<Op> ARITHMETIC =
      EnumSet.of(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.QUOTIENT, Op.REMAINDER);
  private static final int LONGEST_REPEATED = 200;

  private final QueryPrinter queries;

  private boolean shortens;

  /** Takes the way from a table to the SQL that reads it with its own column names. */
  public DuckDbPrinter(Function<Relation.Scan, String> tables) {
    this.queries = new DuckDbQueries(this, tables);
  }

  /** A printer for trees that name no table. */
  public DuckDbPrinter() {
    this(
        scan -> {
          throw new IllegalStateException("unexpected table " + scan.table());
        });
  }

  public String print(Query query) {
    return queries.print(query);
  }

  /**
   * Prints a query so that it gives the same rows sooner, or else fails; see {@link ShortDecimals}.
   */
  public String printShortened(Query query) {
    return shortening(true, () -> print(query));
  }

  private String shortening(boolean wanted, Supplier<String> printing) {
    boolean before = shortens;
    shortens = wanted;
    String sql = printing.get();
    shortens = before;
    return sql;
  }

  /** A value in whatever type holds it exactly. */
  Expr shortened(Expr value) {
    return shortens ? ShortDecimals.of(value).orElse(value) : value;
  }

  @Override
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
    if (expr instanceof Expr.Call call
        && (call.op() == Op.AND || call.op() == Op.OR)
        && canFail(call.children().get(1))) {
      return shortCircuit(call);
    }
    if (expr instanceof Expr.Call call && call.op() == Op.TRY) {
      return shortening(false, () -> call(call, this::print));
    }
    if (expr instanceof Expr.Call call) {
      return comparesWideDecimals(call) ? comparisonAsValue(call) : call(call, this::print);
    }
    if (expr instanceof Expr.Template template) {
      return template(template);
    }
    if (expr instanceof Expr.Cast cast && changesZoning(cast)) {
      // The session's zone is UTC, so this needs no calendar, which would cost far more.
      return "CAST(make_timestamp%s(epoch_us(%s)) AS %s)"
          .formatted(
              isZoned(cast.type()) ? "tz" : "", print(cast.value()), DuckDbText.type(cast.type()));
    }
    if (expr instanceof Expr.Cast cast) {
      return (cast.orNull() ? "TRY_CAST(" : "CAST(")
          + print(shortens ? ShortDecimals.of(cast).orElse(cast.value()) : cast.value())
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
      return "lambda " + list(lambda.parameters()) + ": " + print(lambda.body());
    }
    if (expr instanceof Expr.Let let) {
      return "list_transform([%s], lambda %s: %s)[1]"
          .formatted(print(let.value()), variable(let.name()), print(let.body()));
    }
    if (expr instanceof Expr.Aggregate aggregate) {
      return queries.print(aggregate);
    }
    return "(" + print(((Expr.Subquery) expr).query()) + ")";
  }

  private static boolean canFail(Expr expr) {
    return expr.walk()
        .anyMatch(
            part ->
                part instanceof Expr.Template
                    || (part instanceof Expr.Cast cast
                        && !cast.orNull()
                        && !cast.type().isFloating()
                        && !cast.value().isConstant())
                    || (part instanceof Expr.Call call && ARITHMETIC.contains(call.op())));
  }

  /**
   * For a value, DuckDB evaluates both sides of AND and OR, though the first may be there to guard
   * the second.
   */
  private String shortCircuit(Expr.Call call) {
    Expr second = call.children().get(1);
    String first = print(call.children().get(0));
    boolean binds =
        (first.length() > LONGEST_REPEATED || call.children().get(0).isVolatile())
            && second.walk().noneMatch(Expr.Subquery.class::isInstance);
    String guard = binds ? variable(new Expr.Variable(BOOLEAN)) : first;
    String sql =
        fill(
            "CASE WHEN $0 = $2 THEN $2 ELSE " + call.op().duckDb() + " END",
            List.of(guard, print(second), Boolean.toString(call.op() == Op.OR)),
            "");
    return binds ? "invoke(lambda %s: %s, %s)".formatted(guard, sql, first) : sql;
  }

  private static boolean changesZoning(Expr.Cast cast) {
    return !cast.orNull()
        && cast.type().isTime()
        && cast.value().type().isTime()
        && isZoned(cast.type()) != isZoned(cast.value().type());
  }

  private static boolean isZoned(DataType time) {
    return TimestampType.behind(time).zoning() != TimestampType.Zoning.NONE;
  }

  /**
   * Arguments that are long or volatile and stand twice, or that a lambda would repeat, are bound
   * first.
   */
  private String template(Expr.Template template) {
    String text = template.duckDb();
    List<Expr> children = template.children();
    List<String> arguments = new ArrayList<>(children.stream().map(this::print).toList());
    List<Integer> computed =
        IntStream.range(0, children.size())
            .filter(
                i ->
                    !(children.get(i) instanceof Expr.Lambda
                        || children.get(i) instanceof Expr.Literal
                        || children.get(i) instanceof Expr.Column
                        || children.get(i) instanceof Expr.Variable))
            .boxed()
            .toList();
    boolean binds =
        computed.stream()
            .anyMatch(
                i ->
                    text.contains("lambda")
                        || (text.indexOf("$" + i) != text.lastIndexOf("$" + i)
                            && (arguments.get(i).length() > LONGEST_REPEATED
                                || arguments.get(i).contains("firn_")
                                || children.get(i).isVolatile())));
    List<String> names = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (int i : binds ? computed : List.<Integer>of()) {
      names.add(variable(new Expr.Variable(children.get(i).type())));
      values.add(arguments.set(i, Iterables.getLast(names)));
    }
    String body = fill(("CAST(" + text + " AS $T)"), arguments, DuckDbText.type(template.type()));
    return binds
        ? "invoke(lambda %s: %s, %s)"
            .formatted(String.join(", ", names), body, String.join(", ", values))
        : body;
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

  @Override
  protected String condition(Expr expr) {
    if (expr instanceof Expr.Call call && (call.op() == Op.AND || call.op() == Op.OR)) {
      return call(call, this::condition);
    }
    if (expr instanceof Expr.Call call && NAN_BLIND.containsKey(call.op())) {
      return floatCondition(call);
    }
    return expr instanceof Expr.Call call && comparesWideDecimals(call) && call.op() != Op.IN
        ? call(call, this::print)
        : print(expr);
  }

  /**
   * DuckDB errs only for a NaN on the right, so that side is evaluated again to rule one out. A
   * long side, such as a subquery, goes to the left.
   */
  private String floatCondition(Expr.Call call) {
    Op op = requireNonNull(NAN_BLIND.get(call.op()));
    String left = print(call.children().get(0));
    String right = print(call.children().get(1));
    String sign = op == Op.EQUAL ? "" : "-";
    return fill(
        "(" + op.duckDb() + " AND NOT isnan($1))",
        right.length() > Math.max(LONGEST_REPEATED, left.length())
            ? List.of(sign + "(" + right + ")", sign + "(" + left + ")")
            : List.of(left, right),
        "");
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
    return fill(call.op().duckDb(), call.children().stream().map(argument).toList(), "");
  }
}
