package io.firn.dataflow.flow;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.anyOf;
import static io.firn.sql.tree.Exprs.cast;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.equal;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.let;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.portable;
import static io.firn.sql.tree.Exprs.template;
import static io.firn.sql.tree.Exprs.text;
import static io.firn.sql.tree.Exprs.tryCast;

import com.google.common.collect.Lists;
import io.firn.core.error.Place;
import io.firn.core.type.DataType;
import io.firn.dataflow.expression.Expressions;
import io.firn.dataflow.expression.FlowCasts;
import io.firn.dataflow.expression.FlowColumn;
import io.firn.dataflow.expression.FlowScope;
import io.firn.dataflow.script.FlowTypes;
import io.firn.dataflow.script.Syntax;
import io.firn.sql.convert.Conversion;
import io.firn.sql.tree.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The steps that change a stream's columns and keep its rows. */
final class ColumnSteps {
  private ColumnSteps() {}

  static StreamRows select(StepArguments step, StreamRows rows) {
    List<Syntax> entries = step.within("mapColumn");
    rows.columns = Mappings.selected(step, rows, entries.isEmpty() ? everyColumn(step) : entries);
    return rows;
  }

  /** The entries that map each column to itself. */
  static List<Syntax> everyColumn(StepArguments step) {
    Place at = step.written.at();
    Syntax all =
        new Syntax.Call(
            "match", List.of(new Syntax.Constant(new Expr.Literal("true", BOOLEAN), at)), at);
    return List.of(new Syntax.Call("each", List.of(all), at));
  }

  static StreamRows derive(StepArguments step, StreamRows rows) {
    List<Syntax> entries = step.rest();
    List<Mappings.Mapped> mapped =
        new Mappings(step, rows.columns, step.scope(rows))
            .withLocals(entries, rows::add)
            .of(entries);
    rows.put(
        rows.compute(Lists.transform(mapped, Mappings.Mapped::column)),
        Lists.transform(mapped, Mappings.Mapped::position));
    return rows;
  }

  /**
   * A value that does not cast is null. Its row is a finding, and with {@code errors} is tagged.
   */
  static StreamRows castColumns(StepArguments step, StreamRows rows) {
    FlowScope scope = step.scope(rows);
    List<FlowColumn> before = new ArrayList<>();
    List<Expr> casts = new ArrayList<>();
    for (Syntax.Declared wanted : step.declared("output")) {
      FlowColumn column =
          Expressions.column(new Syntax.Name(null, wanted.name(), wanted.at()), scope);
      before.add(column);
      casts.add(Expressions.placed(wanted, () -> converted(column.value(), wanted)));
    }
    List<Expr> after = rows.add(casts);
    List<Expr> failures = new ArrayList<>();
    List<Expr> messages = new ArrayList<>();
    for (int i = 0; i < after.size(); i++) {
      Expr value = before.get(i).value();
      if (!after.get(i).equals(value)) {
        Expr lost = FlowCasts.isLost(value, after.get(i));
        failures.add(lost);
        messages.add(
            onlyIf(
                lost,
                unfit(before.get(i).name(), Conversion.shown(value), after.get(i).type(), "")));
      }
    }
    boolean tags = step.flag("errors");
    if (!failures.isEmpty()) {
      Expr failed = rows.add(anyOf(failures));
      rows.check(step.written, step.name(), false, failed, StreamRows.sentences(messages));
      rows.tag(
          new Mark(tags ? Mark.Sort.TAG : Mark.Sort.REMARK, step.name()),
          failed,
          StreamRows.sentences(messages));
    }
    rows.put(
        IntStream.range(0, after.size())
            .mapToObj(i -> StreamRows.holding(before.get(i), after.get(i)))
            .toList());
    return rows;
  }

  /** Most whole numbers print back as they are written, and then are parsed only once. */
  private static Expr converted(Expr value, Syntax.Declared wanted) {
    boolean isSpelt =
        wanted.format() != null && !(value.type().isNumber() && wanted.type().isNumber());
    Expr any =
        isSpelt
            ? FlowCasts.to(value, wanted.type(), wanted.format())
            : FlowCasts.fitting(value, wanted.type());
    return value.type() == STRING && wanted.type().isWhole() && wanted.format() == null
        ? let(
            tryCast(value, wanted.type()),
            plain -> ifElse(equal(cast(plain, STRING), value), plain, any))
        : any;
  }

  /** The message for a value that a type cannot hold. */
  static Expr unfit(String column, Expr written, DataType type, String hint) {
    return concat(
        text(column + " is '"), written, text("', which is no " + FlowTypes.name(type) + hint));
  }

  static StreamRows keyGenerate(StepArguments step, StreamRows rows) {
    List<Syntax.Declared> keys = step.declared("output");
    if (keys.size() != 1 || keys.get(0).type() != BIGINT) {
      throw step.wrong("keyGenerate makes one column of type long", "write output(name as long)");
    }
    Expr number = rows.add(StreamRows.rowNumber(List.of(), rows.order));
    if (!rows.order.isEmpty()) {
      rows.order = List.of(StreamRows.ascending(number));
    }
    Expr key =
        portable(
            template(
                BIGINT,
                "$0 + ($1 - 1) * $2",
                whole(step.number("startAt").orElse(1L)),
                number,
                whole(step.number("stepValue").orElse(1L))));
    rows.put(rows.compute(List.of(step.column(keys.get(0).name(), key))));
    return rows;
  }

  static Expr whole(long value) {
    return new Expr.Literal(Long.toString(value), BIGINT);
  }
}
