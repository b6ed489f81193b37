package io.firn.ingest;

import io.firn.core.error.Code;
import io.firn.ingest.ledger.Batch;
import io.firn.ingest.ledger.Lanes;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.ingest.write.Written;
import io.firn.lake.Changes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes back what was loaded from the start of a file that was still being written. */
record Fragments(Loader.Parts parts, LoadRequest request, Lanes.Lane lane, Docket docket) {
  /**
   * The start of a file that ended within a line may have cut a key short, and so replaced the
   * wrong row.
   */
  boolean undoUpsert() throws IOException {
    Undoer undoer = new Undoer(parts, lane);
    for (Docket.Entry entry : docket.numbered().values()) {
      Load start = entry.verdict().start();
      if (start != null
          && start.origin().byKey()
          && !entry.file().endsLineAt(start.content().bytes())
          && undoer.isLastChange(start)
          && parts.ledger().isAloneInCommit(start)) {
        undoer.undoOverwrite(start, Outcome.WITHDRAWN);
        return true;
      }
    }
    return false;
  }

  /**
   * A table that was made from nothing but a file's unfinished start must not decide what the whole
   * file may hold.
   */
  boolean dropTable(Written written) throws IOException {
    for (long id : docket.numbered().keySet()) {
      Load start = docket.entry(id).verdict().start();
      boolean fits =
          Optional.ofNullable(written.results().get(id))
              .filter(result -> result.rejected() == 0)
              .isPresent();
      if (start != null
          && !start.origin().byKey()
          && !fits
          && lane.table().orElseThrow().isOnlyInferred()
          && parts.ledger().past().isOnlyLoadOf(start, lane.table().orElseThrow())) {
        lane.drop();
        lane.commit(
            Batch.of(
                Map.of(start.id(), Outcome.WITHDRAWN),
                parts
                    .rejects()
                    .promise(
                        request.table(),
                        List.of(),
                        start.rows().rejected() > 0 ? Set.of(start.id()) : Set.of())),
            Changes.NONE);
        return true;
      }
    }
    return false;
  }

  /**
   * If a file that was overwriting as it grew turns out bad, the table goes back to what it was.
   */
  void undoOverwrites(List<Load> loads) throws IOException {
    for (Load load : loads) {
      if (load.origin().overwrites()
          && load.problem() != null
          && load.problem().code() != Code.FILE_UNSTEADY) {
        Candidate file = docket.entry(load.id()).file();
        Undoer undoer = new Undoer(parts, lane);
        for (Load start = docket.entry(load.id()).verdict().start();
            start != null && undoer.isLastChange(start);
            start = Verdict.on(file, lane.table().orElseThrow(), parts.ledger(), request).start()) {
          undoer.undoOverwrite(start, Outcome.WITHDRAWN);
        }
      }
    }
  }
}
