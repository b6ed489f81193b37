package io.firn.jobs.dataflow;

import static java.util.Objects.requireNonNullElse;

import io.firn.core.ExactJson;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.DataflowJob;
import io.firn.core.project.Destination;
import io.firn.core.project.SinkBinding;
import io.firn.core.settings.Binder;
import io.firn.core.state.Scratch;
import io.firn.dataflow.flow.FlowCompiler;
import io.firn.dataflow.flow.FlowPlan;
import io.firn.dataflow.flow.FlowSink;
import io.firn.dataflow.script.FlowScript;
import io.firn.engine.QueryRun;
import io.firn.ingest.ledger.Deed;
import io.firn.ingest.output.Delivered;
import io.firn.ingest.output.RowOrigin;
import io.firn.ingest.output.Staged;
import io.firn.jobs.batch.Attempt;
import io.firn.jobs.batch.JobOutput;
import io.firn.jobs.batch.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One go at a data flow. It first hopes that every row is sound, which needs no line numbers and
 * lets rows stream from source to sink. If one is not, it starts again and keeps what it finds.
 * Every sink is staged before any is published.
 */
final class FlowRun implements AutoCloseable {
  // No step's name starts with a line break.
  private static final String TAGGED = "\ntagged";
  private static final String FINDINGS = "\nfindings";
  private static final String VERSIONS = "\nversions";

  private record Ready(JobOutput output, Staged rows) {}

  private final Workers.Parts parts;
  private final Attempt attempt;
  private final FlowSetting setting;
  private final Scratch.Folder scratch;
  private final Map<String, Delivered> written = new LinkedHashMap<>();
  private final List<Ready> ready = new ArrayList<>();
  private SourceVersions earlier = SourceVersions.NONE;
  private SourceVersions read = SourceVersions.NONE;

  FlowRun(Workers.Parts parts, DataflowJob job, Attempt attempt) {
    this.parts = parts;
    this.attempt = attempt;
    this.setting =
        new FlowSetting(
            parts,
            job,
            FlowSetting.graph(attempt.job(), job),
            new FlowValues(
                job, attempt.job(), attempt.run(), attempt.startedAt(), attempt.properties()),
            attempt.live()::root,
            attempt.startedAt(),
            attempt.cancellation(),
            attempt.rights(),
            attempt.spark(),
            true);
    this.scratch = parts.loading().scratch().newFolder();
  }

  FlowReceipt perform() throws IOException {
    List<FlowScript.Step> sinks = setting.graph().sinks();
    for (FlowScript.Step sink : sinks) {
      output(Binder.defaults(Destination.class), sink.name())
          .done()
          .ifPresent(done -> written.put(sink.name(), done));
    }
    Deed findings = deed(FINDINGS);
    if (!sinks.isEmpty() && written.size() == sinks.size()) {
      return parts
          .outputs()
          .done(findings, FlowReceipt.class)
          .orElse(new FlowReceipt(0, Map.of(), List.of(), null, List.of()))
          .with(written);
    }
    boolean isBegun =
        !written.isEmpty() || parts.outputs().done(deed(TAGGED), Delivered.class).isPresent();
    if (isBegun) {
      earlier = parts.outputs().done(deed(VERSIONS), SourceVersions.class).orElse(earlier);
    }
    FlowReceipt found;
    try {
      found = setting.pass(FlowPlan.Care.HOPEFUL, true, scratch.path(), this::stage);
    } catch (FirnException e) {
      if (!FlowSetting.isAboutRows(e)) {
        throw e;
      }
      drop();
      found = setting.pass(FlowPlan.Care.THOROUGH, false, scratch.path(), this::stage);
    }
    if (!found.tagged().isEmpty() || !found.notes().isEmpty()) {
      parts.state().write(findings.giving(found)::record);
    }
    if (!isBegun && (sinks.size() > 1 || ready.size() > 1)) {
      parts.state().write(deed(VERSIONS).giving(read)::record);
    }
    found.notes().forEach(attempt.log());
    found.tagged().forEach(each -> attempt.log().accept(each.sentence()));
    for (Ready each : ready) {
      written.put(each.output.step(), each.output.publish(each.rows, Map.of()));
    }
    written.remove(TAGGED);
    return found.with(written);
  }

  private FlowReceipt stage(QueryRun run, BoundStreams streams, FlowCompiler compiler, Path folder)
      throws IOException {
    streams.earlier = earlier;
    FlowPlan plan = compiler.compile();
    List<SinkTarget> targets = targets(plan);
    targets.forEach(target -> earlier.requireSame(target.sink(), streams.versions));
    read = new SourceVersions(streams.versions);
    FailedRows failed = new FailedRows(run);
    for (FlowPlan.Kept stage : plan.stages()) {
      run.keep(stage.name(), stage.query());
      stage.findings().forEach(failed::look);
    }
    TableName taggedInto = failed.tagged.isEmpty() ? null : taggedTable();
    if (taggedInto != null) {
      JobOutput output =
          output(
              Binder.bind(
                  ExactJson.object().put("into", taggedInto.toString()).put("mode", "append"),
                  Destination.class,
                  Place::of),
              TAGGED);
      if (output.done().isEmpty()) {
        ready.add(
            new Ready(
                output,
                output.stage(
                    run,
                    failed.rows(attempt.run()),
                    RowOrigin.FLOW,
                    Files.createTempDirectory(folder, "tagged"))));
      }
    }
    for (SinkTarget target : targets) {
      FlowSink sink = target.sink();
      JobOutput output = output(target.destination(), sink.name());
      if (streams.missing.containsAll(sink.sources())
          || (sink.columns().isEmpty() && !streams.hasData())) {
        if (!sink.columns().isEmpty()) {
          // Its query may hold checks, and an aggregate of no rows gives them one to fail.
          run.keep(new TableName(FlowPlan.DATABASE, "sink" + targets.indexOf(target)), sink.rows());
        }
      } else {
        Staged rows = target.stage(output, run, Files.createTempDirectory(folder, "sink"));
        if (rows.stats().rows() > 0 || Collections.disjoint(streams.missing, sink.sources())) {
          ready.add(new Ready(output, rows));
          continue;
        }
        rows.close();
      }
      streams.notes.add(sink.name() + " wrote nothing, and left what is there alone");
    }
    streams.requireUnchanged();
    return new FlowReceipt(0, Map.of(), failed.tagged, taggedInto, streams.notes);
  }

  /** The sinks that no earlier go has written. */
  private List<SinkTarget> targets(FlowPlan plan) {
    List<SinkTarget> targets = new ArrayList<>();
    for (FlowSink sink : plan.sinks()) {
      SinkBinding binding = setting.job().sinks().get(sink.name());
      if (binding == null) {
        throw FlowChecks.unbound("sink", sink.name(), sink.at()).toException();
      }
      try {
        SinkTarget target = SinkTarget.of(sink, binding, setting.values());
        setting.job().engine().requireAble(target.destination().mode());
        targets.forEach(target::requireApartFrom);
        targets.add(target);
      } catch (BadText e) {
        throw e.at(Code.BAD_DEFINITION, sink.at()).toException().because(e);
      }
    }
    targets.removeIf(target -> written.containsKey(target.sink().name()));
    return targets;
  }

  private TableName taggedTable() {
    return requireNonNullElse(
        setting.job().taggedInto(),
        TableName.parse(
            "dataflow." + attempt.job().replaceAll("[^\\p{L}\\p{N}]", "_") + "_tagged"));
  }

  private Deed deed(String step) {
    return Deed.of(attempt.job(), attempt.key(), step, attempt.run());
  }

  private JobOutput output(Destination destination, String step) {
    return new JobOutput(parts, attempt, destination, step);
  }

  private void drop() throws IOException {
    while (!ready.isEmpty()) {
      ready.remove(0).rows.close();
    }
  }

  @Override
  public void close() throws IOException {
    try (scratch) {
      drop();
    }
  }
}
