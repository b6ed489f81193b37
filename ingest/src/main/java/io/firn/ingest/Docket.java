package io.firn.ingest;

import static java.util.Objects.requireNonNull;

import io.firn.core.project.LoadOptions;
import io.firn.ingest.files.Fingerprint;
import io.firn.ingest.ledger.Ledger;
import io.firn.lake.LakeTable;
import io.firn.lake.Lineage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The files of one round, judged and numbered.
 *
 * @param numbered those that get an entry in the ledger, by its id
 * @param deferred copies of other files of the round, which can be judged only once those are in
 */
record Docket(Map<Long, Entry> numbered, List<Entry> skipped, List<Candidate> deferred) {
  record Entry(Candidate file, Verdict verdict) {}

  static Docket of(
      List<Candidate> files, Optional<LakeTable> table, Ledger ledger, LoadRequest request) {
    LoadOptions options = request.options();
    List<Entry> judged =
        files.stream()
            .map(
                file ->
                    new Entry(
                        file,
                        table
                            .filter(unused -> file.unreadable() == null)
                            .map(found -> Verdict.on(file, found, ledger, request))
                            .orElse(Verdict.NEW)))
            .toList();
    // An overwrite that left out the files which it had loaded before would take their rows away.
    // One that a person or a marker asks for must also take away what else has changed the rows.
    boolean loadsAll =
        options.overwrites()
            && (judged.stream().anyMatch(entry -> entry.verdict.skippedFor() == null)
                || request.force()
                || (request.isWhole()
                    && table.filter(found -> hasOtherRows(found, judged, ledger)).isPresent()));
    boolean holdsCopies =
        !request.force()
            && !options.overwrites()
            && options.onSameContent() == LoadOptions.OnSameContent.HOLD;

    Docket docket = new Docket(new LinkedHashMap<>(), new ArrayList<>(), new ArrayList<>());
    Map<Fingerprint, Candidate> contents = new HashMap<>();
    List<Entry> entries = new ArrayList<>();
    for (Entry entry : judged) {
      Candidate twin =
          holdsCopies && entry.file.unreadable() == null && entry.verdict.loads()
              ? contents.putIfAbsent(entry.file.content(), entry.file)
              : null;
      if (entry.verdict.skippedFor() != null) {
        (loadsAll ? entries : docket.skipped)
            .add(loadsAll ? new Entry(entry.file, Verdict.NEW) : entry);
      } else if (twin != null && !request.dryRun()) {
        docket.deferred.add(entry.file);
      } else {
        entries.add(
            twin == null
                ? entry
                : new Entry(
                    entry.file,
                    new Verdict(null, Verdict.copyOf(entry.file, twin.source()), null, null)));
      }
    }
    long first = entries.isEmpty() || request.dryRun() ? 1 : ledger.reserve(entries.size());
    entries.forEach(entry -> docket.numbered.put(first + docket.numbered.size(), entry));
    return docket;
  }

  private static boolean hasOtherRows(LakeTable table, List<Entry> skipped, Ledger ledger) {
    return ledger.loadedInto(table).size() > skipped.size()
        || skipped.stream()
            .flatMap(
                entry -> Stream.ofNullable(requireNonNull(entry.verdict.skippedFor()).snapshot()))
            .distinct()
            // An erasure ends the history, and its rows must stay out.
            .anyMatch(
                snapshot ->
                    Lineage.includes(table, snapshot) && !Lineage.hasRowsOf(table, snapshot));
  }

  Entry entry(long load) {
    return requireNonNull(numbered.get(load));
  }
}
