package io.firn.jobs.dataflow;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.firn.core.ExactJson;
import io.firn.core.access.Grant;
import io.firn.core.access.Resource;
import io.firn.core.access.Rights;
import io.firn.core.access.Verb;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.DataflowJob;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.RunProperties;
import io.firn.core.project.StoreDefinition;
import io.firn.core.settings.JsonText;
import io.firn.core.settings.Setting;
import io.firn.core.state.Scratch;
import io.firn.core.type.Field;
import io.firn.dataflow.flow.FlowCompiler;
import io.firn.dataflow.flow.FlowPlan;
import io.firn.engine.Cancellation;
import io.firn.engine.QueryRun;
import io.firn.jobs.batch.Workers;
import io.firn.jobs.live.Live;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first rows at one step of a data flow.
 *
 * @param sql the engine's statements, of which the last gives the rows
 */
public record FlowPreview(
    List<Field> columns,
    List<List<JsonNode>> rows,
    List<String> sql,
    List<String> notes,
    int columnsLeftOut) {
  private static final int MAX_ROWS = 10_000;

  /** What to preview. */
  public record Wish(
      @Setting("The job's name.") String name,
      @Setting("Its definition, in place of the applied one.") @Nullable JobDefinition job,
      @Setting("The absolute folders of its stores, in place of the applied ones.")
          Map<String, StoreDefinition> stores,
      @Setting("A step, or STEP@BRANCH of a split.") String at,
      @Setting(value = "The most rows to give.", otherwise = "20") Integer limit,
      @Setting("The most columns of the step to give. Default: all.") @Nullable Integer width,
      @Setting("The run's properties.") @Nullable JsonText input) {}

  /** Runs the steps up to one, and writes nothing. No assertion aborts. */
  public static FlowPreview of(Wish wish, Workers.Parts parts, Rights rights) {
    try (Scratch.Folder scratch = parts.loading().scratch().newFolder()) {
      FlowSetting setting = setting(wish, parts, rights);
      FlowSetting.Pass<FlowPreview> work =
          (run, streams, compiler, folder) ->
              of(
                  compiler.preview(
                      wish.at,
                      wish.limit,
                      Math.max(1, requireNonNullElse(wish.width, Integer.MAX_VALUE))),
                  run,
                  streams);
      try {
        return setting.pass(FlowPlan.Care.NONE, true, scratch.path(), work);
      } catch (FirnException e) {
        if (!FlowSetting.isAboutRows(e)) {
          throw e;
        }
        return setting.pass(FlowPlan.Care.NONE, false, scratch.path(), work);
      }
    } catch (BadText e) {
      throw e.at(Code.BAD_CALL, Place.of(wish.name)).toException().because(e);
    }
  }

  private static FlowSetting setting(Wish wish, Workers.Parts parts, Rights rights) {
    Live live = parts.live().get();
    rights.requireSight(Resource.JOB, wish.name);
    // Any other store could be any folder of the machine.
    rights.requireIf(
        rights.isAdmin() || live.stores.entrySet().containsAll(wish.stores.entrySet()), Grant.ALL);
    JobDefinition definition = wish.job == null ? live.jobs.get(wish.name) : wish.job;
    DataflowJob job = definition == null ? null : definition.dataflow();
    if (definition == null || job == null) {
      throw Live.missing(
          "dataflow job",
          wish.name,
          Maps.filterValues(live.jobs, each -> each.dataflow() != null).keySet());
    }
    job.needs().stream().filter(need -> need.verbs().contains(Verb.READ)).forEach(rights::require);
    if (wish.limit > MAX_ROWS) {
      throw new BadText("a preview has at most " + Words.count(MAX_ROWS, "row"), "lower the limit");
    }
    Instant now = parts.seams().clock().instant();
    OffsetDateTime time = now.atOffset(ZoneOffset.UTC);
    RunProperties properties =
        RunProperties.NONE.with(
            ExactJson.object()
                .put(RunProperties.SCHEDULED_TIME, time.toString())
                .put(RunProperties.SCHEDULED_DATE, time.toLocalDate().toString()));
    for (JsonText more :
        Stream.of(definition.properties(), wish.input).filter(Objects::nonNull).toList()) {
      properties = properties.with(more.tree());
    }
    return new FlowSetting(
        parts,
        job,
        FlowSetting.graph(wish.name, job),
        new FlowValues(job, wish.name, 0, now, properties),
        store ->
            Optional.ofNullable(wish.stores.get(store))
                .map(given -> live.storage.path(given.url()))
                .orElseGet(() -> live.root(store)),
        now,
        new Cancellation(),
        rights,
        null,
        false);
  }

  private static FlowPreview of(FlowCompiler.Glimpse glimpse, QueryRun run, BoundStreams streams) {
    List<String> sql = new ArrayList<>();
    for (FlowPlan.Kept stage : glimpse.stages()) {
      sql.add(run.keep(stage.name(), stage.query()));
    }
    sql.add(run.text(glimpse.rows().query()));
    List<List<JsonNode>> rows = new ArrayList<>();
    run.select(glimpse.rows(), rows::add);
    // The last column, of errors, is shown only if a row has some.
    List<Field> columns = glimpse.rows().result();
    int last = columns.size() - 1;
    int width = rows.stream().allMatch(row -> row.get(last).isNull()) ? last : last + 1;
    return new FlowPreview(
        columns.subList(0, width),
        rows.stream().map(row -> row.subList(0, width)).toList(),
        sql,
        streams.notes,
        glimpse.columnsLeftOut());
  }
}
