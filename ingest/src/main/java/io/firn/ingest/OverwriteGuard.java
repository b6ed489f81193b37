package io.firn.ingest;

import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.ingest.files.Fingerprint;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.write.Written;
import io.firn.lake.LakeTable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * An overwrite takes rows away, so it goes ahead only with all of its files, and with some rows.
 */
record OverwriteGuard(
    Loader.Parts parts, LoadRequest request, Optional<LakeTable> table, Docket docket) {
  Optional<LongFunction<Problem>> refusalOf(Written written) {
    LongFunction<Place> place = load -> Place.of(docket.entry(load).file().source());
    Map<Long, Problem> copies = copies(written);
    if (written.results().size() < docket.numbered().size() || !copies.isEmpty()) {
      return Optional.of(
          load ->
              copies.getOrDefault(
                  load,
                  new Problem(
                      Code.BAD_FILE,
                      place.apply(load),
                      "it was not loaded, because an overwrite needs all of its files",
                      "mend the others, and load them together again")));
    }
    Optional<String> staleness =
        table.filter(unused -> request.rule() != null).flatMap(found -> staleness(found, written));
    if (staleness.isPresent()) {
      return Optional.of(load -> Verdict.olderThanRows(docket.entry(load).file(), staleness.get()));
    }
    if (!written.files().isEmpty() || request.options().allowEmpty()) {
      return Optional.empty();
    }
    Optional<Problem> bad =
        written.results().values().stream()
            .flatMap(result -> result.firstReject().stream())
            .findFirst();

    return Optional.of(
        load ->
            bad.map(
                    row ->
                        new Problem(
                            Code.BAD_FILE,
                            row.place(),
                            "the overwrite has only bad rows: " + row.cause(),
                            row.fix()))
                .orElseGet(
                    () ->
                        new Problem(
                            Code.BAD_FILE,
                            place.apply(load),
                            "the overwrite has no rows, and would only take rows away",
                            "set 'allow-empty' (--allow-empty) if that is meant")));
  }

  /** The files that would repeat the rows of another among them. */
  private Map<Long, Problem> copies(Written written) {
    Map<Long, Problem> copies = new HashMap<>();
    Map<Fingerprint, Candidate> firsts = new HashMap<>();
    if (!request.force() && request.options().onSameContent() == LoadOptions.OnSameContent.HOLD) {
      for (long load : docket.numbered().keySet()) {
        Candidate file = docket.entry(load).file();
        Written.Result result = written.results().get(load);
        Candidate first =
            result == null || result.rows() == 0 ? null : firsts.putIfAbsent(file.content(), file);
        if (first != null) {
          copies.put(load, Verdict.copyOf(file, first.source()));
        }
      }
    }
    return copies;
  }

  /**
   * What shows that a rule offers nothing but files from before the rows that they would replace.
   */
  private Optional<String> staleness(LakeTable table, Written written) {
    List<Candidate> files = docket.numbered().values().stream().map(Docket.Entry::file).toList();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    if (files.stream().allMatch(file -> wasOverwritten(file, table))) {
      return Optional.of("it was loaded before, and has been overwritten since");
    }
    Ledger ledger = parts.ledger();
    List<Load> refusals =
        files.stream()
            .flatMap(
                file ->
                    ledger
                        .past()
                        .firstRefusal(file.source(), file.content(), request.table())
                        .stream())
            .toList();
    return refusals.stream()
        .max(Comparator.comparingLong(Load::id))
        .filter(
            first ->
                refusals.size() == files.size() && ledger.past().hasOverwriteAfter(first, table))
        .filter(
            first ->
                request.options().overwriteScope() == LoadOptions.OverwriteScope.TABLE
                    || new Retirement(parts.workshop().engine().get(), ledger)
                        .meetsLaterOverwrite(table, first, written.files()))
        .map(unused -> "it would overwrite the rows of a file that came after it");
  }

  /** A newer file may have been given the inode of one that was deleted. */
  private boolean wasOverwritten(Candidate file, LakeTable table) {
    long modified =
        file.stamp().map(stamp -> stamp.modified().toEpochMilli()).orElse(Long.MAX_VALUE);
    return parts
        .ledger()
        .past()
        .overwrittenAs(file.content(), file.inode(), table)
        .filter(load -> load.source().equals(file.source()) || modified <= load.origin().atMillis())
        .isPresent();
  }
}
