package io.firn.sql.query;

import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.allOf;
import static io.firn.sql.tree.Exprs.and;
import static io.firn.sql.tree.Exprs.anyOf;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.field;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.not;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.number;
import static io.firn.sql.tree.Exprs.test;
import static io.firn.sql.tree.Exprs.when;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.ArithmeticUnaryExpression;
import io.trino.sql.tree.AstVisitor;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.CoalesceExpression;
import io.trino.sql.tree.ComparisonExpression;
import io.trino.sql.tree.CurrentTime;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.ExistsPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Extract;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.IfExpression;
import io.trino.sql.tree.InListExpression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.IntervalLiteral;
import io.trino.sql.tree.IsNotNullPredicate;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LikePredicate;
import io.trino.sql.tree.Literal;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.NullIfExpression;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.SearchedCaseExpression;
import io.trino.sql.tree.SimpleCaseExpression;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.tree.SubscriptExpression;
import io.trino.sql.tree.Trim;
import io.trino.sql.tree.WhenClause;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Types the expressions of one scope. */
final class ExpressionAnalyzer extends AstVisitor<Expr, Void> {
  private final QueryAnalyzer queries;
  private final Scope scope;
  private final Scope withinAggregates;

  ExpressionAnalyzer(QueryAnalyzer queries, Scope scope) {
    this(queries, scope, scope);
  }

  ExpressionAnalyzer(QueryAnalyzer queries, Scope scope, Scope withinAggregates) {
    this.queries = queries;
    this.scope = scope;
    this.withinAggregates = withinAggregates;
  }

  Expr of(Expression node) {
    return queries.withinLimit(Refusals.at(node, () -> process(node)), node);
  }

  Expr condition(Expression node) {
    return Refusals.at(node, () -> Coercion.to(BOOLEAN, of(node)));
  }

  private List<Expr> all(List<Expression> nodes) {
    return nodes.stream().map(this::of).toList();
  }

  @Override
  protected Expr visitNode(Node node, Void unused) {
    throw Refusals.unsupported(node);
  }

  @Override
  protected Expr visitLiteral(Literal node, Void unused) {
    return Literals.of(node, queries.sql());
  }

  @Override
  protected Expr visitIdentifier(Identifier node, Void unused) {
    String name = node.getValue();
    return scope
        .find(List.of(), name, node)
        .orElseThrow(
            () ->
                Refusals.wrong(
                    node,
                    "there is no column " + Words.quote(name),
                    Words.didYouMean(
                        name,
                        scope.names(),
                        node.isDelimited()
                            ? "put text in single quotes; double quotes are for names"
                            : "use one of " + Words.quoteAll(scope.names()))));
  }

  @Override
  protected Expr visitDereferenceExpression(DereferenceExpression node, Void unused) {
    String name =
        node.getField()
            .orElseThrow(() -> Refusals.unsupported(node, ".* in this place"))
            .getValue();
    QualifiedName path = DereferenceExpression.getQualifiedName(node);
    if (path != null) {
      List<String> prefix = path.getPrefix().orElseThrow().getParts();
      Optional<Expr> column = scope.find(prefix, name, node);
      if (column.isPresent()) {
        return column.get();
      }
      if (scope.entries().stream().anyMatch(entry -> entry.isUnder(prefix))
          && scope.find(List.of(), prefix.get(0), node).isEmpty()) {
        throw new BadText(
            "there is no column " + Words.quote(path.toString()),
            Words.didYouMean(name, scope.names(), "use one of " + Words.quoteAll(scope.names())));
      }
    }
    Expr base = of(node.getBase());
    List<String> names = base.type() instanceof StructType struct ? struct.names() : List.of();
    return (base.type() instanceof StructType struct ? struct.find(name) : Optional.<Field>empty())
        .map(found -> field(base, found))
        .orElseThrow(
            () ->
                new BadText(
                    "the type " + base.type() + " has no field " + Words.quote(name),
                    Words.didYouMean(name, names, "name a field of a struct")));
  }

  @Override
  protected Expr visitSubscriptExpression(SubscriptExpression node, Void unused) {
    return Functions.element(of(node.getBase()), of(node.getIndex()), true);
  }

  @Override
  protected Expr visitLogicalExpression(LogicalExpression node, Void unused) {
    List<Expr> terms = node.getTerms().stream().map(this::condition).toList();
    return node.getOperator() == LogicalExpression.Operator.AND ? allOf(terms) : anyOf(terms);
  }

  @Override
  protected Expr visitNotExpression(NotExpression node, Void unused) {
    return not(condition(node.getValue()));
  }

  @Override
  protected Expr visitIsNullPredicate(IsNullPredicate node, Void unused) {
    return isNull(of(node.getValue()));
  }

  @Override
  protected Expr visitIsNotNullPredicate(IsNotNullPredicate node, Void unused) {
    return not(isNull(of(node.getValue())));
  }

  @Override
  protected Expr visitComparisonExpression(ComparisonExpression node, Void unused) {
    return Operators.compare(node.getOperator(), of(node.getLeft()), of(node.getRight()));
  }

  @Override
  protected Expr visitBetweenPredicate(BetweenPredicate node, Void unused) {
    Expr value = of(node.getValue());
    ComparisonExpression.Operator atMost = ComparisonExpression.Operator.LESS_THAN_OR_EQUAL;
    return and(
        Operators.compare(atMost, of(node.getMin()), value),
        Operators.compare(atMost, value, of(node.getMax())));
  }

  @Override
  protected Expr visitInPredicate(InPredicate node, Void unused) {
    Expr value = Operators.comparable(of(node.getValue()));
    if (node.getValueList() instanceof InListExpression list) {
      List<Expr> values =
          Coercion.unify(Stream.concat(Stream.of(value), all(list.getValues()).stream()).toList());
      return Operators.withoutNan(new Expr.Call(Op.IN, values, BOOLEAN), values.get(0));
    }
    Expr.Subquery choices = (Expr.Subquery) of(node.getValueList());
    DataType type = Coercion.common(value.type(), choices.type());
    return Operators.withoutNan(
        test(
            Op.IN_QUERY,
            cast(value, type),
            new Expr.Subquery(queries.retyped(choices.query(), List.of(type)), type)),
        value);
  }

  @Override
  protected Expr visitSubqueryExpression(SubqueryExpression node, Void unused) {
    var query = queries.query(node.getQuery(), scope).query();
    if (query.columns().size() != 1) {
      throw new BadText("this subquery gives " + query.columns().size() + " columns", "select one");
    }
    return new Expr.Subquery(query, query.columns().get(0).type());
  }

  @Override
  protected Expr visitExists(ExistsPredicate node, Void unused) {
    return test(
        Op.EXISTS,
        new Expr.Subquery(
            queries.query(((SubqueryExpression) node.getSubquery()).getQuery(), scope).query(),
            UNKNOWN));
  }

  @Override
  protected Expr visitLikePredicate(LikePredicate node, Void unused) {
    List<Expr> texts =
        Stream.concat(Stream.of(node.getValue(), node.getPattern()), node.getEscape().stream())
            .map(part -> Coercion.to(STRING, of(part)))
            .toList();
    return new Expr.Call(node.getEscape().isPresent() ? Op.LIKE_ESCAPED : Op.LIKE, texts, BOOLEAN);
  }

  @Override
  protected Expr visitArithmeticUnary(ArithmeticUnaryExpression node, Void unused) {
    Expr value = Operators.numeric(of(node.getValue()));
    return node.getSign() == ArithmeticUnaryExpression.Sign.MINUS
        ? call(Op.NEGATE, value.type(), value)
        : value;
  }

  @Override
  protected Expr visitArithmeticBinary(ArithmeticBinaryExpression node, Void unused) {
    boolean adds = node.getOperator() == ArithmeticBinaryExpression.Operator.ADD;
    if (node.getRight() instanceof IntervalLiteral interval
        && (adds || node.getOperator() == ArithmeticBinaryExpression.Operator.SUBTRACT)) {
      return shift(Functions.time(of(node.getLeft())), interval, adds ? 1 : -1);
    }
    return Operators.arithmetic(node.getOperator(), of(node.getLeft()), of(node.getRight()));
  }

  private static Expr shift(Expr time, IntervalLiteral interval, int direction) {
    if (interval.getEndField().isPresent() || !interval.getValue().matches("-?[0-9]{1,7}")) {
      throw Refusals.unsupported(interval, "an interval that is not a whole number of one unit");
    }
    long amount = Long.parseLong(interval.getValue()) * interval.getSign().multiplier() * direction;
    if (interval.isYearToMonth()) {
      return Operators.typed(
          Op.ADD_MONTHS,
          time.type(),
          time,
          number(
              amount * (interval.getStartField() == IntervalLiteral.IntervalField.YEAR ? 12 : 1)));
    }
    if (time.type() == DATE && interval.getStartField() != IntervalLiteral.IntervalField.DAY) {
      throw new BadText("a date cannot move by part of a day", "CAST it to a timestamp first");
    }
    return Operators.typed(
        Op.ADD_MICROS,
        time.type(),
        time,
        number(TimeUnit.valueOf(interval.getStartField() + "S").toMicros(amount)));
  }

  @Override
  protected Expr visitCast(Cast node, Void unused) {
    return Casts.convert(of(node.getExpression()), node.getType(), node.isSafe());
  }

  @Override
  protected Expr visitSearchedCaseExpression(SearchedCaseExpression node, Void unused) {
    return choose(node.getWhenClauses(), this::condition, node.getDefaultValue());
  }

  @Override
  protected Expr visitSimpleCaseExpression(SimpleCaseExpression node, Void unused) {
    Expr value = of(node.getOperand());
    return choose(
        node.getWhenClauses(),
        choice -> Operators.equals(value, of(choice)),
        node.getDefaultValue());
  }

  @Override
  protected Expr visitIfExpression(IfExpression node, Void unused) {
    return choose(
        List.of(new WhenClause(node.getCondition(), node.getTrueValue())),
        this::condition,
        node.getFalseValue());
  }

  private Expr choose(
      List<WhenClause> clauses,
      Function<Expression, Expr> conditions,
      Optional<Expression> otherwise) {
    List<Expr> results =
        Coercion.unify(
            Stream.concat(
                    clauses.stream().map(clause -> of(clause.getResult())),
                    Stream.of(otherwise.map(this::of).orElse(nullOf(UNKNOWN))))
                .toList());
    return new Expr.Case(
        IntStream.range(0, clauses.size())
            .mapToObj(i -> when(conditions.apply(clauses.get(i).getOperand()), results.get(i)))
            .toList(),
        results.get(clauses.size()));
  }

  @Override
  protected Expr visitCoalesceExpression(CoalesceExpression node, Void unused) {
    List<Expr> values = Coercion.unify(all(node.getOperands()));
    return new Expr.Call(Op.COALESCE, values, values.get(0).type());
  }

  @Override
  protected Expr visitNullIfExpression(NullIfExpression node, Void unused) {
    Expr value = of(node.getFirst());
    return ifElse(Operators.equals(value, of(node.getSecond())), nullOf(value.type()), value);
  }

  @Override
  protected Expr visitTrim(Trim node, Void unused) {
    if (node.getTrimCharacter().isPresent()) {
      throw Refusals.unsupported(node, "TRIM of chosen characters");
    }
    return Functions.trim(
        of(node.getTrimSource()),
        node.getSpecification() != Trim.Specification.TRAILING,
        node.getSpecification() != Trim.Specification.LEADING);
  }

  @Override
  protected Expr visitExtract(Extract node, Void unused) {
    return function(
        node, node.getField().name().toLowerCase(Locale.ROOT), List.of(of(node.getExpression())));
  }

  @Override
  protected Expr visitCurrentTime(CurrentTime node, Void unused) {
    return switch (node.getFunction()) {
      case DATE -> cast(queries.now(), DATE);
      case TIMESTAMP -> queries.now();
      case LOCALTIMESTAMP -> cast(queries.now(), TIMESTAMP);
      case TIME, LOCALTIME -> throw Refusals.unsupported(node, "the type time");
    };
  }

  @Override
  protected Expr visitFunctionCall(FunctionCall node, Void unused) {
    String name = node.getName().toString();
    if (node.getWindow().isPresent()
        || node.getOrderBy().isPresent()
        || node.getNullTreatment().isPresent()) {
      throw Refusals.unsupported(
          node,
          name + (node.getWindow().isPresent() ? " with OVER" : " with ORDER BY or IGNORE NULLS"));
    }
    if (Aggregates.NAMES.contains(name)) {
      ExpressionAnalyzer rows = new ExpressionAnalyzer(queries, withinAggregates);
      Expr filter = node.getFilter().map(rows::condition).orElse(null);
      List<Expr> arguments = rows.all(node.getArguments());
      arguments.forEach(argument -> Grouping.refuseAggregates(argument, node, "another aggregate"));
      return new Aggregates(node.isDistinct(), filter).apply(name, arguments);
    }
    if (Functions.names().contains(name) && (node.isDistinct() || node.getFilter().isPresent())) {
      throw new BadText(name + " is not an aggregate", "remove DISTINCT or FILTER");
    }
    return name.equals("now") && node.getArguments().isEmpty()
        ? queries.now()
        : function(node, name, Lists.transform(node.getArguments(), this::of));
  }

  private static Expr function(Node node, String name, List<Expr> arguments) {
    if (!Functions.names().contains(name)) {
      throw new FirnException(
          Code.UNSUPPORTED,
          Refusals.place(node),
          "the function " + Words.quote(name) + " is not supported",
          Words.didYouMean(
              name,
              Sets.union(Functions.names(), Aggregates.NAMES),
              "use one that docs/sql.md lists"));
    }
    return Functions.apply(name, List.copyOf(arguments));
  }
}
