package io.firn.ingest;

import com.google.common.collect.Iterables;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.ingest.files.Fingerprint;
import io.firn.ingest.ledger.Load;
import io.firn.lake.Layout;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger makes of a file.
 *
 * @param skippedFor the earlier load of this very file
 * @param heldFor why it must wait for a person
 * @param replaces the load that goes if this file loads
 * @param withdraws the load that goes even if this file does not, since it was this file's
 *     unfinished start
 */
record Verdict(
    @Nullable Load skippedFor,
    @Nullable Problem heldFor,
    @Nullable Load replaces,
    @Nullable Load withdraws) {
  static final Verdict NEW = new Verdict(null, null, null, null);

  /**
   * What the table has had before.
   *
   * @param samePath the loads of the file's path, the newest first
   * @param grown whether the file starts with all that the newest of those held
   * @param copy a load of the same content from another path
   */
  record History(List<Load> samePath, boolean grown, Optional<Load> copy, Layout layout) {}

  static Verdict on(Arrival file, Fingerprint content, History history, LoadRequest request) {
    Place place = Place.of(file.path());
    Load latest = Iterables.getFirst(history.samePath, null);
    Load start =
        latest != null
                && history.grown
                && latest.provisional()
                && file.provisional()
                && latest.isTracedIn(history.layout)
            ? latest
            : null;
    for (Load earlier : history.samePath) {
      if (earlier.content().equals(content)) {
        return new Verdict(earlier, null, null, start);
      }
    }
    LoadOptions options = request.options();
    // Nothing can be doubled by replacing a load that had no rows.
    boolean replaces =
        latest != null
            && (history.grown
                || latest.rows().loaded() == 0
                || options.onChangedFile() == LoadOptions.OnChangedFile.REPLACE);
    Problem hold = null;
    if (latest != null && replaces && !latest.isTracedIn(history.layout)) {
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
        && options.onChangedFile() == LoadOptions.OnChangedFile.HOLD) {
      hold =
          new Problem(
              Code.FILE_CHANGED,
              place,
              "this path was loaded before with other content, as load " + latest.id(),
              "load it with --on-changed-file replace if it is a correction, or append if it is a"
                  + " new drop");
    } else if (history.copy.isPresent()
        && options.onSameContent() == LoadOptions.OnSameContent.HOLD) {
      hold =
          new Problem(
              Code.SAME_CONTENT,
              place,
              "it has the same content as "
                  + history.copy.get().source()
                  + ", load "
                  + history.copy.get().id(),
              "delete it if it is a copy, or load it with --force");
    }
    return new Verdict(null, request.force() ? null : hold, replaces ? latest : null, start);
  }

  boolean loads() {
    return skippedFor == null && heldFor == null;
  }
}
