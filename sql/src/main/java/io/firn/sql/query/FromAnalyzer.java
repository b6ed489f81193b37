package io.firn.sql.query;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.sql.tree.Exprs.allOf;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.either;
import static io.firn.sql.tree.Exprs.template;
import static io.firn.sql.tree.Exprs.truth;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.Field;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Relation;
import io.firn.sql.tree.TableRef;
import io.firn.sql.value.Coercion;
import io.firn.sql.value.Comparisons;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JoinCriteria;
import io.trino.sql.tree.JoinOn;
import io.trino.sql.tree.JoinUsing;
import io.trino.sql.tree.Lateral;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.SampledRelation;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.Unnest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Resolves a FROM clause: tables, subqueries, aliases and joins. */
record FromAnalyzer(QueryAnalyzer queries, Scope scope) {
  static final Source NOTHING = new Source(Relation.ONE_ROW, List.of());

  /** A relation and the columns that it brings into view. */
  record Source(Relation relation, List<Scope.Entry> entries) {}

  static Source derived(Analyzed query) {
    return derived(query, List.of());
  }

  private static Source derived(Analyzed query, List<String> qualifier) {
    return new Source(
        new Relation.Derived(query.query()),
        Streams.zip(
                query.names().stream(),
                query.query().columns().stream(),
                (name, column) -> new Scope.Entry(qualifier, name, column, false))
            .toList());
  }

  Source of(io.trino.sql.tree.Relation node) {
    if (node instanceof Table table) {
      return Refusals.at(node, () -> table(table));
    }
    if (bare(node) instanceof Unnest) {
      return unnest(NOTHING, node, false);
    }
    if (node instanceof AliasedRelation aliased) {
      return renamed(of(aliased.getRelation()), aliased);
    }
    if (node instanceof Lateral lateral) {
      return derived(queries.query(lateral.getQuery(), scope));
    }
    if (node instanceof SampledRelation sampled) {
      Source all = of(sampled.getRelation());
      Expr percent =
          Refusals.at(node, () -> Coercion.to(DOUBLE, constant(sampled.getSamplePercentage())));
      return new Source(
          new Relation.Filtered(
              all.relation, template(BOOLEAN, "$0 * 100 < $1", call(Op.RANDOM, DOUBLE), percent)),
          all.entries);
    }
    return node instanceof Join join ? join(join) : derived(queries.body(node, scope));
  }

  private Source table(Table node) {
    List<String> parts = node.getName().getParts();
    Optional<Analyzed> named =
        parts.size() == 1 && node.getQueryPeriod().isEmpty()
            ? scope.query(parts.get(0))
            : Optional.empty();
    if (named.isPresent()) {
      return derived(named.get(), parts);
    }
    TableName full = queries.session().resolve(parts);
    List<String> pieces = Splitter.on('$').limit(2).splitToList(full.table());
    TableName name = new TableName(full.database(), pieces.get(0));
    TableRef ref =
        new TableRef(
            name,
            Iterables.get(pieces, 1, null),
            node.getQueryPeriod().map(this::asOf).orElse(null));
    Tables.Found found = queries.tables().find(ref).orElseThrow(() -> missing(node, name));
    List<String> qualifier = List.of("awsdatacatalog", full.database(), full.table());
    if (found instanceof Tables.View view) {
      return derived(queries.view(name, view), qualifier);
    }
    Tables.Stored stored = (Tables.Stored) found;
    Map<Expr.Column, String> fieldNames = new LinkedHashMap<>();
    List<Scope.Entry> entries = new ArrayList<>();
    for (Field field : Iterables.concat(stored.columns(), stored.hidden())) {
      Expr.Column column = queries.budget().newColumn(field.type());
      boolean hidden = entries.size() >= stored.columns().size();
      if (hidden) {
        queries.budget().onFirstUse(column, () -> fieldNames.put(column, field.name()));
      } else {
        fieldNames.put(column, field.name());
      }
      entries.add(
          new Scope.Entry(
              qualifier,
              Optional.of(field.name()),
              column,
              hidden || field.name().equals(TableDefinition.LOAD_COLUMN)));
    }
    return new Source(new Relation.Scan(ref, fieldNames), entries);
  }

  private Expr asOf(QueryPeriod period) {
    Expr value = constant(period.getEnd().orElseThrow());
    if (period.getRangeType() == QueryPeriod.RangeType.TIMESTAMP) {
      if (value.type() == STRING) {
        throw Refusals.wrong(
            period.getEnd().orElseThrow(),
            "a time is expected here, not text",
            "write it as TIMESTAMP '2024-01-31 10:00:00'");
      }
      return Coercion.to(TIMESTAMPTZ, Comparisons.key(value));
    }
    return value.type() == STRING ? value : Coercion.to(BIGINT, value);
  }

  private Expr constant(Expression node) {
    Expr value = new ExpressionAnalyzer(queries, Scope.EMPTY).of(node);
    if (!value.isConstant()) {
      throw Refusals.wrong(node, "a constant is expected here", "write the value out");
    }
    return value;
  }

  private FirnException missing(Table node, TableName name) {
    List<TableName> known = queries.tables().names();
    List<String> names = known.stream().map(TableName::toString).toList();
    String meant =
        known.stream()
            .filter(other -> other.table().equals(name.table()))
            .findFirst()
            .orElse(name)
            .toString();
    return new FirnException(
        Code.NOT_FOUND,
        Refusals.place(node),
        "there is no table " + Words.quote(node.getName().toString()),
        Words.didYouMean(meant, names, "use one of " + Words.quoteAll(names)));
  }

  private static Source renamed(Source source, AliasedRelation node) {
    int visible = (int) source.entries.stream().filter(entry -> !entry.hidden()).count();
    Iterator<Optional<String>> names =
        node.getColumnNames() == null
            ? Collections.emptyIterator()
            : columnNames(node.getColumnNames(), visible, node).iterator();
    List<String> qualifier = List.of(node.getAlias().getValue().toLowerCase(Locale.ROOT));
    return new Source(
        source.relation,
        source.entries.stream()
            .map(
                entry ->
                    new Scope.Entry(
                        qualifier,
                        !entry.hidden() && names.hasNext() ? names.next() : entry.name(),
                        entry.value(),
                        entry.hidden()))
            .toList());
  }

  static List<Optional<String>> columnNames(List<Identifier> names, int columns, Node node) {
    if (names.size() != columns) {
      throw Refusals.wrong(
          node,
          Words.count(names.size(), "name") + " cannot name " + Words.count(columns, "column"),
          "give one name for each");
    }
    return names.stream().map(name -> Optional.of(name.getValue())).toList();
  }

  private Source join(Join node) {
    Source left = of(node.getLeft());
    Relation.JoinKind kind =
        switch (node.getType()) {
          case CROSS, IMPLICIT, INNER -> Relation.JoinKind.INNER;
          case LEFT -> Relation.JoinKind.LEFT;
          case RIGHT -> Relation.JoinKind.RIGHT;
          case FULL -> Relation.JoinKind.FULL;
        };
    if (bare(node.getRight()) instanceof Unnest) {
      return joinUnnest(node, kind, left);
    }
    Source right =
        new FromAnalyzer(
                queries,
                bare(node.getRight()) instanceof Lateral ? scope.with(left.entries) : scope)
            .of(node.getRight());
    List<Scope.Entry> entries = new ArrayList<>(left.entries);
    entries.addAll(right.entries);
    if (!(node.getCriteria().orElse(null) instanceof JoinUsing using)) {
      return new Source(
          new Relation.Join(kind, left.relation, right.relation, on(node, entries)), entries);
    }
    List<Expr> conditions = new ArrayList<>();
    for (Identifier name : using.getColumns()) {
      List<Expr> keys =
          Refusals.at(name, () -> Coercion.unify(List.of(column(left, name), column(right, name))));
      Expr value =
          kind == Relation.JoinKind.FULL
              ? either(keys.get(0), keys.get(1))
              : keys.get(kind == Relation.JoinKind.RIGHT ? 1 : 0);
      entries.removeIf(entry -> entry.isNamed(name.getValue()));
      entries.add(
          conditions.size(),
          new Scope.Entry(List.of(), Optional.of(name.getValue()), value, false));
      conditions.add(Comparisons.equals(keys.get(0), keys.get(1)));
    }
    return new Source(
        new Relation.Join(kind, left.relation, right.relation, allOf(conditions)), entries);
  }

  private static io.trino.sql.tree.Relation bare(io.trino.sql.tree.Relation node) {
    return node instanceof AliasedRelation aliased ? aliased.getRelation() : node;
  }

  private Source unnest(Source input, io.trino.sql.tree.Relation node, boolean keepsEmpty) {
    int names =
        node instanceof AliasedRelation aliased && aliased.getColumnNames() != null
            ? aliased.getColumnNames().size()
            : 0;
    Source added =
        new Unnesting(queries, scope.with(input.entries))
            .of(input, (Unnest) bare(node), keepsEmpty, names);
    return node instanceof AliasedRelation aliased ? renamed(added, aliased) : added;
  }

  private Source joinUnnest(Join node, Relation.JoinKind kind, Source left) {
    Source added = unnest(left, node.getRight(), kind == Relation.JoinKind.LEFT);
    List<Scope.Entry> entries = new ArrayList<>(left.entries);
    entries.addAll(added.entries);
    Expr condition = on(node, entries);
    if (kind != Relation.JoinKind.INNER
        && !(kind == Relation.JoinKind.LEFT && condition.equals(truth(true)))) {
      throw Refusals.unsupported(node, "an outer join to UNNEST, other than LEFT JOIN … ON true,");
    }
    return new Source(new Relation.Filtered(added.relation, condition), entries);
  }

  private Expr on(Join node, List<Scope.Entry> entries) {
    JoinCriteria criteria = node.getCriteria().orElse(null);
    if (criteria instanceof JoinOn on) {
      return Grouping.refuseAggregates(
          new ExpressionAnalyzer(queries, scope.with(entries)).condition(on.getExpression()),
          node,
          "ON");
    }
    if (criteria != null) {
      throw Refusals.unsupported(
          node, criteria instanceof JoinUsing ? "USING with UNNEST" : "NATURAL JOIN");
    }
    return truth(true);
  }

  private Expr column(Source side, Identifier name) {
    return new ExpressionAnalyzer(queries, Scope.EMPTY.with(side.entries)).of(name);
  }
}
