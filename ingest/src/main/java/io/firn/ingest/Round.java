package io.firn.ingest;

import static java.util.Objects.requireNonNull;

import io.firn.core.Progress;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.ingest.files.Fingerprint;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.SourceFile;
import io.firn.ingest.write.Workshop;
import io.firn.ingest.write.Written;
import io.firn.lake.Changes;
import io.firn.lake.LakeTable;
import io.firn.lake.Layout;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes files through one commit: it judges each, writes those that may load, and records them all.
 */
final class Round {
  /**
   * What a round did.
   *
   * @param deferred copies of other files of the round, which can be judged only once those are in
   */
  record Result(
      List<Load> loads,
      List<Candidate> deferred,
      Optional<Long> snapshot,
      Optional<Layout> created) {}

  private record Entry(Candidate file, Verdict verdict) {}

  private final Loader.Parts parts;
  private final LoadRequest request;
  private final Lanes.Lane lane;
  private final Progress progress;
  private final long startedMillis;

  private final Map<Long, Entry> entries = new LinkedHashMap<>();
  private final List<Entry> skipped = new ArrayList<>();
  private final List<Candidate> deferred = new ArrayList<>();
  private final Map<Long, Problem> failures = new HashMap<>();
  private final Map<Long, Outcome> retired = new HashMap<>();

  Round(Loader.Parts parts, LoadRequest request, Lanes.Lane lane, Progress progress) {
    this.parts = parts;
    this.request = request;
    this.lane = lane;
    this.progress = progress;
    this.startedMillis = parts.clock().millis();
  }

  Result run(List<Candidate> files, Path folder) throws IOException {
    judge(files);
    Workshop workshop =
        new Workshop(
            parts.engine().get(),
            request.table(),
            folder,
            parts.directFromBytes(),
            load -> requireNonNull(entries.get(load)).file.unsteady(),
            progress);
    List<DataReader> readers = open(workshop);
    Optional<Layout> created = Optional.empty();
    Written written;
    if (lane.table().isPresent()) {
      written = workshop.write(lane.table().get().layout(), readers);
    } else {
      Workshop.Inferred inferred = workshop.inferAndWrite(readers, request.options());
      written = inferred.written();
      created = inferred.layout();
      created.ifPresent(lane::create);
    }
    failures.putAll(written.failures());

    List<Load> loads = new ArrayList<>();
    entries.forEach((id, entry) -> loads.add(settle(id, entry, written.counts().get(id))));
    for (Entry entry : skipped) {
      retire(entry.verdict.withdraws(), Outcome.WITHDRAWN);
      loads.add(
          requireNonNull(entry.verdict.skippedFor())
              .with(Outcome.SKIPPED, Load.Rows.NONE, null, null));
    }
    progress.report("committing");
    int trace = lane.table().map(table -> table.layout().traceField()).orElse(0);
    Changes removal =
        retired.isEmpty() || trace == 0
            ? Changes.NONE
            : workshop
                .engine()
                .removeLoads(lane.table().orElseThrow(), retired.keySet(), workshop.newPath())
                .changes();
    Optional<Long> snapshot =
        lane.commit(
            new Batch(loads, retired, trace),
            new Changes(written.files(), List.of()).plus(removal));
    return new Result(
        loads.stream().map(load -> load.landed(trace, snapshot.orElse(null))).toList(),
        deferred,
        snapshot,
        created);
  }

  private void judge(List<Candidate> files) {
    boolean holdsCopies =
        !request.force() && request.options().onSameContent() == LoadOptions.OnSameContent.HOLD;
    Set<Fingerprint> contents = new HashSet<>();
    List<Entry> numbered = new ArrayList<>();
    for (Candidate file : files) {
      Verdict verdict =
          lane.table()
              .filter(unused -> file.unreadable() == null)
              .map(table -> verdict(file, table))
              .orElse(Verdict.NEW);
      if (verdict.skippedFor() != null) {
        skipped.add(new Entry(file, verdict));
      } else if (verdict.loads()
          && holdsCopies
          && file.unreadable() == null
          && !contents.add(file.content())) {
        deferred.add(file);
      } else {
        numbered.add(new Entry(file, verdict));
      }
    }
    long first = numbered.isEmpty() ? 0 : parts.ledger().reserve(numbered.size());
    numbered.forEach(entry -> entries.put(first + entries.size(), entry));
  }

  private Verdict verdict(Candidate file, LakeTable table) {
    List<Load> samePath = parts.ledger().loadedFrom(file.source(), table);
    boolean grown = !samePath.isEmpty() && file.startsWith(samePath.get(0).content());
    return Verdict.on(
        file.arrival(),
        file.content(),
        new Verdict.History(
            samePath,
            grown,
            parts.ledger().loadedCopy(file.content(), file.source(), table),
            table.layout()),
        request);
  }

  private List<DataReader> open(Workshop workshop) throws IOException {
    List<DataReader> readers = new ArrayList<>();
    for (Map.Entry<Long, Entry> numbered : entries.entrySet()) {
      Candidate file = numbered.getValue().file;
      try {
        if (file.unreadable() != null) {
          failures.put(numbered.getKey(), file.unreadable());
        } else if (numbered.getValue().verdict.loads()) {
          readers.add(
              SourceFile.open(
                  file.arrival().path(),
                  numbered.getKey(),
                  request.options(),
                  workshop.engine(),
                  workshop.folder()));
        }
      } catch (FirnException | NoSuchFileException e) {
        failures.put(numbered.getKey(), Problem.of(e).get(0));
      }
    }
    return readers;
  }

  private Load settle(long id, Entry entry, Written.@Nullable Counts counts) {
    Candidate file = entry.file;
    Load load =
        new Load(
            id,
            request.table(),
            file.source(),
            file.content(),
            Outcome.FAILED,
            Load.Rows.NONE,
            file.arrival().provisional(),
            0,
            request.rule(),
            null,
            null,
            startedMillis,
            null);
    if (counts != null) {
      return load.with(
          Outcome.LOADED,
          new Load.Rows(counts.rows(), counts.rows(), counts.shortRows()),
          retire(entry.verdict.replaces(), Outcome.REPLACED),
          null);
    }
    // Whatever seemed wrong with a file that was being written says nothing of the finished one.
    Optional<Problem> unsteady = file.unsteady();
    if (unsteady.isPresent()) {
      return load.with(Outcome.FAILED, Load.Rows.NONE, null, unsteady.get());
    }
    Problem hold = entry.verdict.heldFor();
    return load.with(
        hold == null ? Outcome.FAILED : Outcome.HELD,
        Load.Rows.NONE,
        retire(entry.verdict.withdraws(), Outcome.WITHDRAWN),
        hold == null ? requireNonNull(failures.get(id)) : hold);
  }

  private @Nullable Long retire(@Nullable Load earlier, Outcome outcome) {
    if (earlier == null) {
      return null;
    }
    retired.put(earlier.id(), outcome);
    return earlier.id();
  }
}
