package io.firn.dataflow.flow;

import static io.firn.core.type.Scalar.STRING;
import static io.firn.sql.tree.Exprs.call;
import static io.firn.sql.tree.Exprs.concat;
import static io.firn.sql.tree.Exprs.nullOf;
import static io.firn.sql.tree.Exprs.text;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.type.Field;
import io.firn.dataflow.expression.FlowColumn;
import io.firn.dataflow.expression.FlowScope;
import io.firn.dataflow.script.FlowScript;
import io.firn.dataflow.script.Syntax;
import io.firn.sql.query.Statement;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import io.firn.sql.tree.Query;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Turns a script into queries. One compiler makes one plan. */
public final class FlowCompiler {
  /** A longer chain of steps is cut, as the engine limits how deeply queries nest. */
  private static final int MAX_DEPTH = 30;

  /**
   * The rows at a step, and the stages that they need.
   *
   * @param columnsLeftOut how many more the step has
   */
  public record Glimpse(List<FlowPlan.Kept> stages, Statement rows, int columnsLeftOut) {}

  private final FlowGraph graph;
  private final Surroundings surroundings;
  private final Stages stages;
  private final FlowScope constants;
  private final IdentityHashMap<FlowScript.Step, List<Supplier<StreamRows>>> streams =
      new IdentityHashMap<>();
  private final IdentityHashMap<FlowScript.Step, CachedSink> caches = new IdentityHashMap<>();

  /** For each step, the sources that it depends on. */
  private final SetMultimap<String, String> origins = LinkedHashMultimap.create();

  private final Set<String> begun = new HashSet<>();
  private final Set<String> assertions = new HashSet<>();
  private final List<FlowSource> sources = new ArrayList<>();
  private final List<FlowSink> sinks = new ArrayList<>();

  /** Takes a scope with no parameters. */
  public FlowCompiler(
      FlowGraph graph, Surroundings surroundings, FlowScope empty, FlowPlan.Care care) {
    this.graph = graph;
    this.surroundings = surroundings;
    this.stages = new Stages(care);
    this.constants = FlowParameters.bind(graph.script, surroundings, empty);
  }

  public FlowPlan compile() {
    for (FlowScript.Step step : graph.script.steps()) {
      List<Supplier<StreamRows>> results = results(step);
      if (graph.readers(step) == 0 && results.size() == 1) {
        // An assertion holds whether or not a sink follows it.
        stages.settle(results.get(0).get());
      }
    }
    return new FlowPlan(
        NeededColumns.trim(stages.kept, Lists.transform(sinks, FlowSink::rows)), sources, sinks);
  }

  /**
   * The first rows of one stream. They get the column {@code _action} after an alterRow, and last
   * {@code _errors}.
   */
  public Glimpse preview(String stream, long limit, int width) {
    List<String> parts = Splitter.on('@').limit(2).splitToList(stream);
    FlowScript.Input input =
        new FlowScript.Input(parts.get(0), Iterables.get(parts, 1, null), Place.of("--at"));
    FlowScript.Step step = graph.step(input);
    StreamRows rows =
        FlowGraph.kind(step) == FlowGraph.Transformation.SINK
            ? new SinkStep(arguments(step), read(step.inputs().get(0))).rows()
            : read(input);
    List<Field> fields = new ArrayList<>();
    List<Expr> values = new ArrayList<>();
    BiConsumer<String, Expr> show =
        (name, value) -> {
          fields.add(new Field(name, value.type()));
          values.add(value);
        };
    Multiset<String> names = HashMultiset.create(Lists.transform(rows.columns, FlowColumn::name));
    rows.columns.stream()
        .limit(width)
        .forEach(
            column ->
                show.accept(
                    (names.count(column.name()) > 1 ? column.streams().get(0) + "@" : "")
                        + column.name(),
                    column.value()));
    if (rows.marks.containsKey(Mark.ACTION)) {
      show.accept("_action", rows.action());
    }
    List<Expr> errors =
        Maps.filterKeys(rows.marks, Mark::isMessage).entrySet().stream()
            .map(mark -> concat(text(mark.getKey().id() + ": "), mark.getValue()))
            .toList();
    show.accept(
        "_errors",
        errors.isEmpty()
            ? nullOf(STRING)
            : call(Op.NULL_IF, STRING, StreamRows.sentences(errors), text("")));
    Query first =
        new Query.Select(
            values.stream().map(stages::output).toList(),
            NeededColumns.only(
                Stream.concat(values.stream(), rows.order.stream().map(order -> order.key()))
                    .toList(),
                rows.relation),
            null,
            rows.order,
            0,
            limit);
    return new Glimpse(
        NeededColumns.trim(stages.kept, List.of(first)),
        new Statement(first, fields),
        Math.max(0, rows.columns.size() - width));
  }

  private StreamRows read(FlowScript.Input input) {
    FlowScript.Step step = graph.step(input);
    return results(step).get(FlowGraph.branch(step, input)).get();
  }

  private List<Supplier<StreamRows>> results(FlowScript.Step step) {
    if (!streams.containsKey(step)) {
      if (!begun.add(step.name())) {
        throw FlowGraph.wrong(
            step.at(), Words.quote(step.name()) + " depends on its own rows", "break the circle");
      }
      List<StreamRows> inputs = new ArrayList<>();
      for (FlowScript.Input input : step.inputs()) {
        inputs.add(read(input));
        dependOn(step, graph.step(input));
      }
      StepArguments arguments = arguments(step);
      try {
        streams.put(step, compile(arguments, inputs));
      } catch (BadText e) {
        throw e.at(Code.BAD_DEFINITION, step.at()).toException().because(e);
      }
      arguments.finish();
    }
    return requireNonNull(streams.get(step));
  }

  private StepArguments arguments(FlowScript.Step step) {
    return new StepArguments(
        step,
        stages,
        surroundings,
        constants.withCaches((call, arguments) -> cached(step, call, arguments)));
  }

  private void dependOn(FlowScript.Step step, FlowScript.Step earlier) {
    origins.putAll(step.name(), origins.get(earlier.name()));
  }

  private List<Supplier<StreamRows>> compile(StepArguments step, List<StreamRows> inputs) {
    return switch (FlowGraph.kind(step.written)) {
      case SOURCE -> one(step, source(step));
      case SINK -> sink(step, inputs.get(0));
      case SPLIT -> RowSteps.split(step, inputs.get(0));
      case SELECT -> one(step, ColumnSteps.select(step, inputs.get(0)));
      case DERIVE -> one(step, ColumnSteps.derive(step, inputs.get(0)));
      case CAST -> one(step, ColumnSteps.castColumns(step, inputs.get(0)));
      case KEY_GENERATE -> one(step, ColumnSteps.keyGenerate(step, inputs.get(0)));
      case FILTER -> one(step, RowSteps.filterRows(step, inputs.get(0)));
      case SORT -> one(step, RowSteps.sort(step, inputs.get(0)));
      case ALTER_ROW -> one(step, RowSteps.alterRow(step, inputs.get(0)));
      case AGGREGATE -> one(step, GroupSteps.aggregate(step, inputs.get(0)));
      case WINDOW -> one(step, GroupSteps.window(step, inputs.get(0)));
      case JOIN -> one(step, JoinSteps.of(step, inputs).join());
      case LOOKUP -> one(step, JoinSteps.of(step, inputs).lookup());
      case EXISTS -> one(step, JoinSteps.of(step, inputs).exists());
      case UNION -> one(step, UnionStep.union(step, inputs));
      case FOLD_DOWN -> one(step, FoldDownStep.foldDown(step, inputs.get(0)));
      case ASSERT ->
          one(
              step,
              new AssertStep(
                      step, inputs.get(0), inputs.stream().skip(1).findFirst().map(stages::keep))
                  .compile(assertions));
    };
  }

  private List<Supplier<StreamRows>> one(StepArguments step, StreamRows rows) {
    rows.pass(step.name());
    boolean isKept = graph.readers(step.written) > 1 || ++rows.depth > MAX_DEPTH;
    return List.of(isKept ? stages.keep(rows) : () -> rows);
  }

  private StreamRows source(StepArguments step) {
    SourceStep source = new SourceStep(step);
    sources.add(source.source);
    origins.put(step.name(), step.name());
    return source.compile();
  }

  private List<Supplier<StreamRows>> sink(StepArguments step, StreamRows rows) {
    SinkStep sink = new SinkStep(step, rows);
    if (SinkStep.isCache(step.written)) {
      caches.put(step.written, sink.cache());
    } else {
      sinks.add(sink.compile(origins.get(step.name())));
    }
    return List.of();
  }

  private Expr cached(FlowScript.Step reader, Syntax.Cached call, List<Expr> arguments) {
    FlowScript.Step step = graph.step(new FlowScript.Input(call.sink(), null, call.at()));
    if (FlowGraph.kind(step) != FlowGraph.Transformation.SINK || !SinkStep.isCache(step)) {
      throw call.wrong(
          Words.quote(call.sink()) + " is not a cached sink", "name a sink with store: 'cache'");
    }
    results(step);
    dependOn(reader, step);
    return requireNonNull(caches.get(step)).read(call, arguments);
  }
}
