package io.firn.ingest;

import com.google.common.collect.Iterables;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.ingest.files.KeyFolders;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.lake.LakeTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger makes of a file.
 *
 * @param skippedFor the earlier load of this very file
 * @param heldFor why it must wait for a person
 * @param replaces the whole load that goes if this file loads
 * @param start the load of this file's unfinished start, which goes in any case
 */
record Verdict(
    @Nullable Load skippedFor,
    @Nullable Problem heldFor,
    @Nullable Load replaces,
    @Nullable Load start) {
  static final Verdict NEW = new Verdict(null, null, null, null);

  /** Judges a file as if its unfinished start had never been loaded. */
  static Verdict on(Candidate file, LakeTable table, Ledger ledger, LoadRequest request) {
    List<Load> samePath = new ArrayList<>(ledger.past().loadedFrom(file.source(), table));
    Load start =
        startOf(file, samePath, table, ledger)
            .filter(load -> load.origin().byKey() == request.options().upserts())
            .filter(load -> load.origin().displaces() || load.isTracedIn(table.layout()))
            .orElse(null);
    samePath.remove(start);
    LoadOptions options = request.options();
    // An upsert of content that the path once had sets its rows back.
    for (Load earlier :
        options.upserts() ? Iterables.limit(samePath, start == null ? 1 : 0) : samePath) {
      if (earlier.content().equals(file.content())
          && !(options.upserts() && request.force())
          && !(options.overwrites() && ledger.past().hasOverwriteAfter(earlier, table))) {
        return new Verdict(earlier, null, null, start);
      }
    }
    Load latest =
        options.overwrites() || options.upserts() ? null : Iterables.getFirst(samePath, null);
    // Nothing can be doubled by replacing a load that had no rows.
    boolean replaces =
        latest != null
            && (file.startsWith(latest.content())
                || (start == null
                    && (latest.rows().read() == 0
                        || options.onChangedFile() == LoadOptions.OnChangedFile.REPLACE)));
    Place place = Place.of(file.source());
    Problem hold = null;
    if (latest != null && replaces && !latest.isTracedIn(table.layout())) {
      replaces = false;
      hold =
          new Problem(
              Code.NOT_REVERSIBLE,
              place,
              "it should replace load "
                  + latest.id()
                  + ", whose rows have no _load to find them by (trace: false)",
              "put just the new rows in a file of another name, or add all of them with --force");
    } else if (latest != null
        && !replaces
        && start == null
        && options.onChangedFile() == LoadOptions.OnChangedFile.HOLD) {
      hold =
          new Problem(
              Code.FILE_CHANGED,
              place,
              "this path was loaded before with other content, as load " + latest.id(),
              "load it with --on-changed-file replace if it is a correction, or append if it is a"
                  + " new drop");
    } else if (options.onSameContent() == LoadOptions.OnSameContent.HOLD
        // One part of a new set of rows may well be as it was in the last.
        && !(options.overwrites() && request.files().size() > 1)) {
      hold =
          ledger
              .past()
              .loadedCopy(file.content(), file.source(), table)
              .map(copy -> copyOf(file, copy.source() + ", load " + copy.id()))
              .orElse(null);
    }
    if (hold == null) {
      hold = stale(file, table, ledger, request).orElse(null);
    }
    return new Verdict(null, request.force() ? null : hold, replaces ? latest : null, start);
  }

  /** Why a file is older than the rows that it would replace, if it seems to be. */
  private static Optional<Problem> stale(
      Candidate file, LakeTable table, Ledger ledger, LoadRequest request) {
    LoadOptions options = request.options();
    return options.upserts()
            && options.orderBy() == null
            && table.layout().definition().orderBy() == null
        ? ledger
            .past()
            .firstRefusal(file.source(), file.content(), request.table())
            .flatMap(first -> ledger.past().upsertAfter(first, table))
            .map(
                later ->
                    olderThanRows(
                        file,
                        "it first came before load "
                            + later.id()
                            + ", whose rows it could set back"))
        : Optional.empty();
  }

  static Problem olderThanRows(Candidate file, String cause) {
    return new Problem(
        Code.FILE_STALE,
        Place.of(file.source()),
        cause,
        "delete it if it is out of date, or else load it with 'firn load' and --force");
  }

  static Problem copyOf(Candidate file, String other) {
    return new Problem(
        Code.SAME_CONTENT,
        Place.of(file.source()),
        "it has the same content as " + other,
        KeyFolders.of(file.arrival().path()).isEmpty()
            ? "delete it if it is a copy, or load it with --force"
            : "delete it if it is a copy; if partitions may be alike, set 'on-same-content' to"
                + " load");
  }

  /** A writer may finish a file in place, or finish it and then rename it. */
  private static Optional<Load> startOf(
      Candidate file, List<Load> samePath, LakeTable table, Ledger ledger) {
    Optional<Load> inPlace =
        samePath.stream()
            .findFirst()
            .filter(
                latest ->
                    latest.origin().provisional()
                        && file.arrival().provisional()
                        && file.startsWith(latest.content()));
    return inPlace.or(
        () ->
            ledger.past().provisionalWithInode(file.inode(), table).stream()
                .filter(
                    load ->
                        !Files.exists(Path.of(load.source()))
                            && load.content().bytes() > 0
                            && file.startsWith(load.content()))
                .findFirst());
  }

  boolean loads() {
    return skippedFor == null && heldFor == null;
  }
}
