package io.firn.sql.query;

import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Query;
import io.firn.sql.tree.Relation;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FetchFirst;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Limit;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Offset;
import io.trino.sql.tree.OrderBy;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SimpleGroupBy;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.SortItem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Types one SELECT, given what it reads. */
final class SelectAnalyzer {
  private final QueryAnalyzer queries;
  private final @Nullable Relation from;
  private final Scope input;
  private final ExpressionAnalyzer expressions;
  private final List<Scope.Entry> selected = new ArrayList<>();

  SelectAnalyzer(QueryAnalyzer queries, Scope outer, FromAnalyzer.@Nullable Source source) {
    this.queries = queries;
    this.from = source == null ? null : source.relation();
    this.input = outer.with(source == null ? List.of() : source.entries());
    this.expressions = new ExpressionAnalyzer(queries, input);
  }

  /** Orders and limits all the columns of the source. */
  Analyzed ordered(io.trino.sql.tree.Query node) {
    selected.addAll(input.entries());
    return result(
        new Query.Select(
            false,
            outputs(),
            from,
            null,
            null,
            null,
            order(node.getOrderBy()),
            offset(node.getOffset()),
            limit(node.getLimit())));
  }

  Analyzed select(QuerySpecification node) {
    if (!node.getWindows().isEmpty()) {
      throw Refusals.unsupported(node, "WINDOW");
    }
    node.getSelect().getSelectItems().forEach(this::add);
    Expr where =
        node.getWhere()
            .map(
                condition ->
                    Grouping.refuseAggregates(expressions.condition(condition), condition, "WHERE"))
            .orElse(null);
    Expr having = node.getHaving().map(expressions::condition).orElse(null);
    List<Query.Order> order = order(node.getOrderBy());
    List<Expr> values = selected.stream().map(Scope.Entry::value).toList();
    List<Expr> results =
        Stream.of(values.stream(), Stream.ofNullable(having), order.stream().map(Query.Order::key))
            .flatMap(part -> part)
            .toList();

    List<Expr> keys = null;
    if (node.getGroupBy().isPresent()
        || having != null
        || results.stream().anyMatch(Grouping::hasAggregate)) {
      keys = node.getGroupBy().map(this::groupKeys).orElse(List.of());
      Grouping grouping = new Grouping(keys, input.entries());
      results.forEach(result -> grouping.check(result, node));
    }
    boolean distinct = node.getSelect().isDistinct();
    if (distinct && !order.stream().allMatch(key -> values.contains(key.key()))) {
      throw Refusals.wrong(
          node.getOrderBy().orElseThrow(),
          "SELECT DISTINCT can be ordered only by what it selects",
          "select that value too");
    }
    return result(
        new Query.Select(
            distinct,
            outputs(),
            from,
            where,
            keys,
            having,
            order,
            offset(node.getOffset()),
            limit(node.getLimit())));
  }

  private List<Query.Output> outputs() {
    return selected.stream().map(entry -> queries.output(entry.value())).toList();
  }

  private Analyzed result(Query query) {
    return new Analyzed(query, selected.stream().map(Scope.Entry::name).toList());
  }

  private void add(SelectItem item) {
    if (item instanceof SingleColumn column) {
      Optional<Identifier> name =
          column
              .getAlias()
              .or(
                  () ->
                      column.getExpression() instanceof DereferenceExpression path
                          ? path.getField()
                          : Optional.of(column.getExpression())
                              .filter(Identifier.class::isInstance)
                              .map(Identifier.class::cast));
      selected.add(
          new Scope.Entry(
              List.of(),
              name.map(Identifier::getValue),
              expressions.of(column.getExpression()),
              false));
      return;
    }
    AllColumns star = (AllColumns) item;
    if (!star.getAliases().isEmpty()) {
      throw Refusals.unsupported(star, "* with aliases");
    }
    List<String> prefix = star.getTarget().map(SelectAnalyzer::path).orElse(List.of());
    List<Scope.Entry> columns =
        input.entries().stream().filter(entry -> !entry.hidden() && entry.isUnder(prefix)).toList();
    if (columns.isEmpty()) {
      throw Refusals.wrong(
          star, star + " matches no table", "name a table or an alias of the FROM clause");
    }
    selected.addAll(columns);
  }

  private static List<String> path(Expression target) {
    QualifiedName name =
        target instanceof DereferenceExpression dotted
            ? DereferenceExpression.getQualifiedName(dotted)
            : null;
    if (target instanceof Identifier identifier) {
      name = QualifiedName.of(identifier.getValue());
    }
    if (name == null) {
      throw Refusals.unsupported(target, ".* after an expression");
    }
    return name.getParts();
  }

  private List<Expr> groupKeys(GroupBy clause) {
    List<Expr> keys = new ArrayList<>();
    for (GroupingElement element : clause.getGroupingElements()) {
      if (!(element instanceof SimpleGroupBy)) {
        throw Refusals.unsupported(element, "GROUPING SETS, ROLLUP or CUBE");
      }
      element
          .getExpressions()
          .forEach(
              key ->
                  keys.add(
                      Grouping.refuseAggregates(positionOr(key, expressions), key, "GROUP BY")));
    }
    return keys;
  }

  private List<Query.Order> order(Optional<OrderBy> clause) {
    // The names of the result come first here, except within an aggregate.
    ExpressionAnalyzer withResults = new ExpressionAnalyzer(queries, input.with(selected), input);
    return clause.map(OrderBy::getSortItems).orElse(List.of()).stream()
        .map(
            item ->
                new Query.Order(
                    Refusals.at(
                        item,
                        () -> Operators.comparable(positionOr(item.getSortKey(), withResults))),
                    item.getOrdering() == SortItem.Ordering.DESCENDING,
                    item.getNullOrdering() == SortItem.NullOrdering.FIRST))
        .toList();
  }

  private Expr positionOr(Expression key, ExpressionAnalyzer analyzer) {
    if (!(key instanceof LongLiteral position)) {
      return analyzer.of(key);
    }
    if (position.getParsedValue() < 1 || position.getParsedValue() > selected.size()) {
      throw Refusals.wrong(
          key, "there is no result column " + key, "use a position from 1 to " + selected.size());
    }
    return selected.get((int) position.getParsedValue() - 1).value();
  }

  private static long offset(Optional<Offset> clause) {
    return clause.map(offset -> count(offset.getRowCount())).orElse(0L);
  }

  private static @Nullable Long limit(Optional<Node> clause) {
    if (clause.orElse(null) instanceof FetchFirst fetch) {
      if (fetch.isWithTies()) {
        throw Refusals.unsupported(fetch, "WITH TIES");
      }
      return fetch.getRowCount().map(SelectAnalyzer::count).orElse(1L);
    }
    return clause
        .map(limit -> ((Limit) limit).getRowCount())
        .filter(rows -> !(rows instanceof io.trino.sql.tree.AllRows))
        .map(SelectAnalyzer::count)
        .orElse(null);
  }

  private static long count(Expression rows) {
    if (rows instanceof LongLiteral literal) {
      return literal.getParsedValue();
    }
    throw Refusals.unsupported(rows);
  }
}
