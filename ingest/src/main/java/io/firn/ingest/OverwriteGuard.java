package io.firn.ingest;

import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.write.Written;
import io.firn.lake.LakeTable;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * An overwrite takes rows away, so it goes ahead only with all of its files, and with some rows.
 */
record OverwriteGuard(
    Loader.Parts parts, LoadRequest request, Optional<LakeTable> table, Docket docket) {
  Optional<LongFunction<Problem>> refusalOf(Written written) {
    LongFunction<Place> place = load -> Place.of(docket.entry(load).file().source());
    if (written.results().size() < docket.numbered().size()) {
      return Optional.of(
          load ->
              new Problem(
                  Code.BAD_FILE,
                  place.apply(load),
                  "it was not loaded, because an overwrite needs all of its files",
                  "mend the others, and load them together again"));
    }
    if (isOutdated(written)) {
      return Optional.of(
          load ->
              Verdict.olderThanRows(
                  Code.BAD_FILE,
                  docket.entry(load).file(),
                  "it would overwrite the rows of a file that came after it"));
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

  /** Whether a rule offers a file again that could not load before a newer one did. */
  private boolean isOutdated(Written written) {
    if (request.rule() == null || table.isEmpty()) {
      return false;
    }
    return docket.numbered().values().stream()
        .map(Docket.Entry::file)
        .flatMap(
            file ->
                parts
                    .ledger()
                    .firstRefusal(file.source(), file.content(), request.table())
                    .stream())
        .min(Comparator.comparingLong(Load::id))
        .filter(first -> parts.ledger().hasOverwriteAfter(first, table.get()))
        .filter(
            first ->
                request.options().overwriteScope() == LoadOptions.OverwriteScope.TABLE
                    || new Retirement(parts.workshop().engine().get(), parts.ledger())
                        .meetsLaterOverwrite(table.get(), first, written.files()))
        .isPresent();
  }
}
