package io.firn.dataflow.flow;

import static io.firn.sql.tree.Exprs.nullOf;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Query;
import io.firn.sql.tree.Relation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the columns that some queries depend on, so that a stage need not keep the others. */
final class NeededColumns {
  private final Set<String> names = new HashSet<>();

  private NeededColumns() {}

  /** The stages with a null in the place of each column that no later query needs. */
  static List<FlowPlan.Kept> trim(List<FlowPlan.Kept> stages, List<Query> last) {
    NeededColumns needed = new NeededColumns();
    last.forEach(needed::visit);
    Deque<FlowPlan.Kept> trimmed = new ArrayDeque<>();
    for (FlowPlan.Kept stage : Lists.reverse(stages)) {
      stage.findings().forEach(findings -> needed.visit(findings.rows()));
      Query.Select all = (Query.Select) stage.query();
      Query query =
          Query.Select.of(
              all.outputs().stream()
                  .map(
                      output ->
                          needed.has(output.column())
                              ? output
                              : new Query.Output(output.column(), nullOf(output.column().type())))
                  .toList(),
              all.from());
      needed.visit(query);
      trimmed.addFirst(new FlowPlan.Kept(stage.name(), query, stage.findings()));
    }
    return List.copyOf(trimmed);
  }

  /** The rows, with no more computed than some values need. */
  static Relation only(List<Expr> values, Relation rows) {
    NeededColumns needed = new NeededColumns();
    values.forEach(needed::visit);
    needed.visit(rows);
    return needed.cut(rows);
  }

  private Relation cut(Relation relation) {
    if (relation instanceof Relation.Filtered filtered) {
      return new Relation.Filtered(cut(filtered.input()), filtered.condition());
    }
    if (relation instanceof Relation.Extended extended) {
      List<Query.Output> added = extended.added().stream().filter(this::counts).toList();
      Relation input = cut(extended.input());
      return added.isEmpty() ? input : new Relation.Extended(input, added);
    }
    return relation;
  }

  /** An unnested array makes rows, even if nothing reads its elements. */
  private boolean counts(Query.Output output) {
    return has(output.column())
        || (output.value() instanceof Expr.Call call && call.op() == Op.UNNEST);
  }

  private boolean has(Expr.Column column) {
    return names.contains(column.name());
  }

  private void visit(Query query) {
    if (query instanceof Query.Combined combined) {
      combined.parts().forEach(this::visit);
    } else if (query instanceof Query.Select select) {
      select.outputs().forEach(output -> visit(output.value()));
      select.orderBy().forEach(order -> visit(order.key()));
      Optional.ofNullable(select.from()).ifPresent(this::visit);
    }
  }

  private void visit(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      names.addAll(List.copyOf(Maps.filterKeys(scan.fieldNames(), this::has).values()));
    } else if (relation instanceof Relation.Derived derived) {
      visit(derived.query());
    } else if (relation instanceof Relation.Filtered filtered) {
      visit(filtered.condition());
      visit(filtered.input());
    } else if (relation instanceof Relation.Extended extended) {
      extended.added().stream().filter(this::counts).forEach(output -> visit(output.value()));
      visit(extended.input());
    } else if (relation instanceof Relation.Join join) {
      visit(join.condition());
      visit(join.left());
      visit(join.right());
    }
  }

  private void visit(Expr value) {
    for (Expr part : value.walk().toList()) {
      if (part instanceof Expr.Column column) {
        names.add(column.name());
      } else if (part instanceof Expr.Subquery subquery) {
        visit(subquery.query());
      }
    }
  }
}
