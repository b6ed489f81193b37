package io.firn.sql.query;

import static io.firn.sql.tree.Exprs.allOf;
import static java.util.Objects.requireNonNull;

import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.Field;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Relation;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JoinCriteria;
import io.trino.sql.tree.JoinOn;
import io.trino.sql.tree.JoinUsing;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.WithQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Resolves a FROM clause: tables, subqueries, aliases and joins. */
record FromAnalyzer(QueryAnalyzer queries, Scope scope) {
  /** A relation and the columns that it brings into view. */
  record Source(Relation relation, List<Scope.Entry> entries) {}

  static Source derived(Analyzed query) {
    List<Expr.Column> columns = query.query().columns();
    return new Source(
        new Relation.Derived(query.query()),
        IntStream.range(0, columns.size())
            .mapToObj(i -> new Scope.Entry(List.of(), query.names().get(i), columns.get(i), false))
            .toList());
  }

  Source of(io.trino.sql.tree.Relation node) {
    if (node instanceof Table table) {
      return table(table);
    }
    if (node instanceof AliasedRelation aliased) {
      return renamed(of(aliased.getRelation()), aliased.getAlias(), aliased.getColumnNames(), node);
    }
    return node instanceof Join join ? join(join) : derived(queries.body(node, scope));
  }

  private Source table(Table node) {
    if (node.getQueryPeriod().isPresent() || node.getName().getSuffix().contains("$")) {
      throw Refusals.unsupported(node, "time travel or a metadata table");
    }
    List<String> parts = node.getName().getParts();
    Optional<Scope> defining = parts.size() == 1 ? scope.defining(parts.get(0)) : Optional.empty();
    if (defining.isPresent()) {
      WithQuery named = requireNonNull(defining.get().namedQueries().get(parts.get(0)));
      Analyzed query = queries.query(named.getQuery(), requireNonNull(defining.get().outer()));
      return renamed(derived(query), named.getName(), named.getColumnNames().orElse(null), named);
    }
    List<String> path =
        parts.size() == 3 && parts.get(0).equals("awsdatacatalog") ? parts.subList(1, 3) : parts;
    TableName name =
        new TableName(
            path.size() == 1 ? "default" : String.join(".", path.subList(0, path.size() - 1)),
            node.getName().getSuffix());
    Map<Expr.Column, String> fieldNames = new LinkedHashMap<>();
    List<Scope.Entry> entries = new ArrayList<>();
    for (Field field : queries.tables().columns(name).orElseThrow(() -> missing(node, name))) {
      Expr.Column column = queries.newColumn(field.type());
      fieldNames.put(column, field.name());
      entries.add(
          new Scope.Entry(
              List.of(name.database(), name.table()),
              Optional.of(field.name()),
              column,
              field.name().equals(TableDefinition.LOAD_COLUMN)));
    }
    return new Source(new Relation.Scan(name, fieldNames), entries);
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

  private static Source renamed(
      Source source, Identifier alias, @Nullable List<Identifier> names, Node node) {
    long visible = source.entries.stream().filter(entry -> !entry.hidden()).count();
    if (names != null && names.size() != visible) {
      throw Refusals.wrong(
          node,
          Words.count(names.size(), "name") + " cannot name " + Words.count(visible, "column"),
          "give one name for each");
    }
    Iterator<Identifier> next = names == null ? Collections.emptyIterator() : names.iterator();
    List<Scope.Entry> entries = new ArrayList<>();
    for (Scope.Entry entry : source.entries) {
      Optional<String> name =
          !entry.hidden() && next.hasNext() ? Optional.of(next.next().getValue()) : entry.name();
      entries.add(
          new Scope.Entry(
              List.of(alias.getValue().toLowerCase(Locale.ROOT)),
              name,
              entry.value(),
              entry.hidden()));
    }
    return new Source(source.relation, entries);
  }

  private Source join(Join node) {
    Source left = of(node.getLeft());
    Source right = of(node.getRight());
    Relation.JoinKind kind =
        switch (node.getType()) {
          case CROSS, IMPLICIT, INNER -> Relation.JoinKind.INNER;
          case LEFT -> Relation.JoinKind.LEFT;
          case RIGHT -> Relation.JoinKind.RIGHT;
          case FULL -> Relation.JoinKind.FULL;
        };
    List<Scope.Entry> entries = new ArrayList<>(left.entries);
    entries.addAll(right.entries);
    List<Expr> conditions = new ArrayList<>();
    JoinCriteria criteria = node.getCriteria().orElse(null);
    if (criteria instanceof JoinOn on) {
      conditions.add(
          Grouping.refuseAggregates(
              new ExpressionAnalyzer(queries, scope.with(entries)).condition(on.getExpression()),
              node,
              "ON"));
    } else if (criteria instanceof JoinUsing using) {
      for (Identifier name : using.getColumns()) {
        List<Expr> keys =
            Refusals.at(
                name, () -> Coercion.unify(List.of(column(left, name), column(right, name))));
        entries.removeIf(entry -> entry.isNamed(name.getValue()));
        entries.add(
            conditions.size(),
            new Scope.Entry(
                List.of(),
                Optional.of(name.getValue()),
                new Expr.Call(Op.COALESCE, keys, keys.get(0).type()),
                false));
        conditions.add(Refusals.at(name, () -> Operators.equals(keys.get(0), keys.get(1))));
      }
    } else if (criteria != null) {
      throw Refusals.unsupported(node, "NATURAL JOIN");
    }
    return new Source(
        new Relation.Join(kind, left.relation, right.relation, allOf(conditions)), entries);
  }

  private Expr column(Source side, Identifier name) {
    return new ExpressionAnalyzer(queries, Scope.EMPTY.with(side.entries)).of(name);
  }
}
