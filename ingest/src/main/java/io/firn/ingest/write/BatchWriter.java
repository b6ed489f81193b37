package io.firn.ingest.write;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.BadRowLimit;
import io.firn.core.state.Disk;
import io.firn.engine.Engine;
import io.firn.engine.EngineException;
import io.firn.engine.KeyCounts;
import io.firn.engine.RowSource;
import io.firn.engine.Upsert;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.ParquetReader;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.quality.Quality;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes the rows of many files into one set of data files, again and again until none of the files
 * in it has failed.
 */
final class BatchWriter {
  private final Workshop workshop;
  private final Layout layout;
  private final Sources sources;
  private final Quality quality;
  private final Optional<Set<String>> guessed;

  /**
   * With {@code guessed} columns, even none, the layout rests on part of the input, and any fault
   * ends the write.
   */
  BatchWriter(Workshop workshop, Layout layout, Sources sources, Optional<Set<String>> guessed) {
    this.workshop = workshop;
    this.layout = layout;
    this.sources = sources;
    this.guessed = guessed;
    this.quality = workshop.quality(layout.definition());
  }

  /** Empty if the guess does not hold. */
  Optional<Written> write() throws IOException {
    for (int wasted = 0;
        guessed.isEmpty()
            || (sources.failures.isEmpty() && sources.misfits.of(sources.parts.keySet()).isEmpty());
        wasted++) {
      if (sources.parts.isEmpty()) {
        return Optional.of(Written.NOTHING.besides(sources.failures));
      }
      List<Engine.Input> inputs = sources.inputs(quality.rowFaults());
      BadValues badValues =
          new BadValues(
              workshop.engine(), layout.definition(), inputs.get(0).conversion().faults());
      Path folder = workshop.newPath();
      try (Rejects rejects = new Rejects(workshop.newPath())) {
        Pass pass =
            new Pass(
                sources.parts,
                badValues,
                workshop.options().rejects() ? rejects : null,
                guessed.isPresent(),
                workshop.progress());
        List<NewFile> stands = null;
        try {
          List<NewFile> files =
              workshop.write(
                  sources.byKey.map(keyed -> keyed.drafts().layout()).orElse(layout),
                  inputs,
                  pass,
                  folder);
          checkState(
              files.stream().mapToLong(file -> file.metrics().recordCount()).sum() == pass.total(),
              "the rows written are not the rows read");
          stands = standsAsWritten(pass, rejects, files) ? files : null;
        } catch (EngineException e) {
          if (guessed.isPresent() && pass.stoppedAt().isPresent()) {
            break;
          }
          // From the second wasted pass on, files that have shown no fault yet are staged too.
          isolate(e, pass.stoppedAt(), wasted > 0);
        }
        if (stands != null) {
          Optional<Upsert.Outcome> outcome =
              sources.byKey.isPresent()
                  ? sources.byKey.get().settle(stands, sources, rejects)
                  : Optional.of(Upsert.Outcome.adding(stands));
          if (outcome.isPresent()) {
            return Optional.of(written(outcome.get(), pass, rejects));
          }
        }
      }
      Disk.deleteTree(folder);
    }
    return Optional.empty();
  }

  /** Fails or stages the files that must be, and says whether there were none. */
  private boolean standsAsWritten(Pass pass, Rejects rejects, List<NewFile> files)
      throws IOException {
    boolean stands = true;
    for (Part part : List.copyOf(sources.parts.values())) {
      if (!pass.place(part)) {
        sources.stage(part);
        stands = false;
        continue;
      }
      Optional<Problem> problem =
          workshop
              .unsteady()
              .apply(part.load())
              .or(() -> pass.failure(part))
              .or(
                  () ->
                      tooManyRejects(
                          result(part, pass.rows(part.load()), KeyCounts.NONE, rejects)));
      problem.ifPresent(cause -> sources.fail(part, cause));
      stands &= problem.isEmpty();
    }
    if (stands && !quality.together().isEmpty()) {
      workshop.progress().report("checking the rules");
      Map<Long, String> broken =
          new Inspection(workshop, quality, layout, files).brokenBy(sources.parts.keySet());
      broken.forEach(
          (load, cause) -> {
            Part part = requireNonNull(sources.parts.get(load));
            sources.fail(
                part,
                new Problem(
                    Code.CHECK_FAILED,
                    part.place(),
                    cause,
                    "correct the data, or change the rule"));
          });
      return broken.isEmpty();
    }
    return stands;
  }

  private Optional<Problem> tooManyRejects(Written.Result result) {
    BadRowLimit limit = workshop.options().maxBadRows();
    long all = result.rows() + result.rejected();
    return result
        .firstReject()
        .filter(unused -> limit != null && limit.isPassedBy(result.rejected(), all))
        .map(
            first ->
                first.adding(
                    " ("
                        + result.rejected()
                        + " of "
                        + Words.count(all, "row")
                        + " are bad, and max-bad-rows is "
                        + limit
                        + ")"));
  }

  /** Finds the files that made the engine give up, and stages or fails them. */
  private void isolate(EngineException failure, Optional<Long> stoppedAt, boolean suspectAll)
      throws IOException {
    List<Part> direct =
        sources.parts.values().stream().filter(part -> part.direct != null).toList();
    List<Part> named =
        direct.stream()
            .filter(
                part ->
                    stoppedAt
                        .map(load -> load == part.load())
                        .orElseGet(() -> failure.mentions(part.reader.file().content())))
            .toList();
    for (Part part :
        failure.isOutOfResources()
            // Staged text takes less memory to read, above all if it was wide JSON.
            ? direct.stream()
                .filter(part -> failure.isOutOfMemory() && part.isDirectText())
                .toList()
            : named.isEmpty() || suspectAll ? direct : named) {
      if (part.isDirectText()) {
        sources.stage(part);
      } else if (stoppedAt.isEmpty()) {
        probe(part);
      }
    }
    if (sources.parts.values().stream().filter(part -> part.direct != null).count()
        == direct.size()) {
      throw quality.rowFaults().isEmpty()
          ? failure
          : failure
              .at(
                  Place.of(workshop.table()),
                  Code.CHECK_FAILED,
                  "guard the SQL in the table's or the job's 'checks' with TRY_CAST or NULLIF")
              .toException()
              .because(failure);
    }
  }

  private void probe(Part part) {
    DataReader.Direct direct = requireNonNull(part.direct);
    try {
      workshop
          .engine()
          .readThrough(
              direct
                  .way()
                  .shape()
                  .with(List.of(new RowSource.Part(direct.content(), part.load()))));
    } catch (EngineException e) {
      sources.fail(part, ParquetReader.unreadable(part.reader.file(), e).problem());
    }
  }

  private Written written(Upsert.Outcome outcome, Pass pass, Rejects rejects) throws IOException {
    Set<Long> loads = sources.parts.keySet();
    Multiset<Long> unsettled =
        HashMultiset.create(Lists.transform(outcome.unsettled(), Upsert.Unsettled::load));
    return new Written(
        outcome.rows(),
        outcome.removal(),
        ImmutableMap.copyOf(
            Maps.transformValues(
                sources.parts,
                part ->
                    result(
                        part,
                        pass.rows(part.load()) - unsettled.count(part.load()),
                        outcome.counts().getOrDefault(part.load(), KeyCounts.NONE),
                        rejects))),
        sources.failures,
        Stream.concat(sources.misfits.of(loads).stream(), rejects.of(loads).stream()).toList());
  }

  private Written.Result result(Part part, long rows, KeyCounts byKey, Rejects rejects) {
    long load = part.load();
    Optional<Problem> first =
        Stream.concat(sources.misfits.first(load).stream(), rejects.first(load).stream())
            .min(Comparator.comparing(problem -> requireNonNullElse(problem.place().line(), 0L)));
    return new Written.Result(
        rows,
        sources.misfits.count(load) + rejects.count(load),
        part.shortRows,
        byKey,
        first,
        first.map(
            unused ->
                new Reading(
                    workshop.options().given(),
                    part.reader.csvLayout().orElse(null),
                    part.reader.custom(),
                    part.signs.byColumn())));
  }
}
