package io.firn.sql.tree;

import io.firn.core.type.DataType;
import io.firn.core.type.StructType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A typed expression. Queries and conversion rules are both made of these. */
public sealed interface Expr {
  DataType type();

  /** The expressions directly inside this one, apart from those of a subquery. */
  default List<Expr> children() {
    return List.of();
  }

  /** This expression and all within it. */
  default Stream<Expr> walk() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(Expr::walk));
  }

  /** A column of the rows being read. Firn chooses its name, so no user's text is in it. */
  record Column(String name, DataType type) implements Expr {}

  /** A constant, as the text that casts to it. */
  record Literal(@Nullable String text, DataType type) implements Expr {}

  /** An operation on values. */
  record Call(Op op, List<Expr> children, DataType type) implements Expr {}

  /** The engine's own cast, which rounds and guesses. Use it only on values known to survive it. */
  record Cast(Expr value, DataType type, boolean orNull) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(value);
    }
  }

  /** One branch of a {@link Case}. */
  record When(Expr condition, Expr result) {}

  /** The result of the first true condition. Later branches are not evaluated. */
  record Case(List<When> branches, Expr otherwise) implements Expr {
    @Override
    public DataType type() {
      return otherwise.type();
    }

    @Override
    public List<Expr> children() {
      return Stream.concat(
              branches.stream().flatMap(when -> Stream.of(when.condition, when.result)),
              Stream.of(otherwise))
          .toList();
    }
  }

  /** A struct made of values. */
  record Row(StructType type, List<Expr> children) implements Expr {}

  /** The parameter of a {@link Lambda} or a {@link Let}; it equals only itself. */
  final class Variable implements Expr {
    private final DataType type;

    Variable(DataType type) {
      this.type = type;
    }

    @Override
    public DataType type() {
      return type;
    }
  }

  /** A function of one element, for the operations on arrays. */
  record Lambda(Variable parameter, Expr body) implements Expr {
    @Override
    public DataType type() {
      return body.type();
    }

    @Override
    public List<Expr> children() {
      return List.of(body);
    }
  }

  /** Evaluates a value once for a body that uses it often. */
  record Let(Variable name, Expr value, Expr body) implements Expr {
    @Override
    public DataType type() {
      return body.type();
    }

    @Override
    public List<Expr> children() {
      return List.of(value, body);
    }
  }

  /** An operation over a group's rows, or over those that pass the filter. */
  record Aggregate(
      Op op, @Nullable Expr value, boolean distinct, @Nullable Expr filter, DataType type)
      implements Expr {
    @Override
    public List<Expr> children() {
      return Stream.concat(Stream.ofNullable(value), Stream.ofNullable(filter)).toList();
    }
  }

  /** A query as a value, or as the argument of {@link Op#EXISTS} or {@link Op#IN_QUERY}. */
  record Subquery(Query query, DataType type) implements Expr {}
}
