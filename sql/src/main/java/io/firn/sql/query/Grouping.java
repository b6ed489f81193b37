package io.firn.sql.query;

import io.firn.core.error.Words;
import io.firn.sql.tree.Expr;
import io.trino.sql.tree.Node;
import java.util.List;

/** Checks that a query which aggregates selects only what has one value in each group. */
record Grouping(List<Expr> keys, List<Scope.Entry> inputs) {
  static boolean hasAggregate(Expr expr) {
    return expr.walk().anyMatch(Expr.Aggregate.class::isInstance);
  }

  static Expr refuseAggregates(Expr expr, Node at, String clause) {
    if (hasAggregate(expr)) {
      throw Refusals.wrong(
          at,
          "an aggregate cannot stand in " + clause,
          "compute it in a subquery, or filter by it with HAVING");
    }
    return expr;
  }

  void check(Expr expr, Node at) {
    if (keys.contains(expr) || expr instanceof Expr.Aggregate) {
      return;
    }
    for (Scope.Entry input : inputs) {
      if (input.value().equals(expr)) {
        throw Refusals.wrong(
            at,
            "the column "
                + Words.quote(input.name().orElse("?"))
                + " can have many values in a group",
            "add it to GROUP BY, or put it in an aggregate such as max()");
      }
    }
    expr.children().forEach(child -> check(child, at));
  }
}
