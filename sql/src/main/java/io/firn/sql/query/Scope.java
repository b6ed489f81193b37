package io.firn.sql.query;

import io.firn.core.error.Words;
import io.firn.sql.tree.Expr;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.WithQuery;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names that are visible at one point of a statement. */
record Scope(List<Entry> entries, Map<String, WithQuery> namedQueries, @Nullable Scope outer) {
  static final Scope EMPTY = new Scope(List.of(), Map.of(), null);

  /**
   * A visible column.
   *
   * @param qualifier the alias, or the database and table, that it may be prefixed with
   * @param hidden whether {@code *} leaves it out
   */
  record Entry(List<String> qualifier, Optional<String> name, Expr value, boolean hidden) {
    boolean isUnder(List<String> prefix) {
      return prefix.size() <= qualifier.size()
          && qualifier.subList(qualifier.size() - prefix.size(), qualifier.size()).equals(prefix);
    }

    boolean isNamed(String wanted) {
      return name.filter(wanted::equalsIgnoreCase).isPresent();
    }
  }

  Scope with(List<Entry> inner) {
    return new Scope(inner, Map.of(), this);
  }

  Scope with(WithQuery query) {
    return new Scope(
        List.of(), Map.of(query.getName().getValue().toLowerCase(Locale.ROOT), query), this);
  }

  /** The scope that defines a WITH query. */
  Optional<Scope> defining(String name) {
    if (namedQueries.containsKey(name)) {
      return Optional.of(this);
    }
    return outer == null ? Optional.empty() : outer.defining(name);
  }

  Optional<Expr> find(List<String> prefix, String name, Node at) {
    List<Expr> found =
        entries.stream()
            .filter(entry -> entry.isNamed(name) && entry.isUnder(prefix))
            .map(Entry::value)
            .distinct()
            .toList();
    if (found.size() > 1) {
      throw Refusals.wrong(
          at,
          "more than one column is named " + Words.quote(name),
          "put its table's name or alias before it");
    }
    return found.isEmpty() && outer != null
        ? outer.find(prefix, name, at)
        : found.stream().findFirst();
  }

  List<String> names() {
    return Stream.concat(
            entries.stream().flatMap(entry -> entry.name.stream()),
            outer == null ? Stream.empty() : outer.names().stream())
        .toList();
  }
}
