package io.firn.jobs.batch;

import static java.util.Objects.requireNonNull;

import io.firn.core.error.BadText;
import io.firn.core.project.Destination;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.StorePath;
import io.firn.core.state.Scratch;
import io.firn.core.type.Field;
import io.firn.engine.Export;
import io.firn.engine.FileTable;
import io.firn.engine.PartWriter;
import io.firn.engine.QueryRun;
import io.firn.engine.SqlRequest;
import io.firn.ingest.ledger.Deed;
import io.firn.ingest.output.Delivered;
import io.firn.ingest.output.FileOutput;
import io.firn.ingest.output.Outputs;
import io.firn.ingest.output.RowOrigin;
import io.firn.ingest.output.Staged;
import io.firn.sql.query.Session;
import io.firn.sql.query.Statement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One destination of one go at a job. Its rows are staged, and then published once for the go's
 * key.
 *
 * @param step tells it from the job's other destinations
 */
public record JobOutput(Workers.Parts parts, Attempt attempt, Destination to, String step) {
  /** What an earlier go wrote here, all of which has then appeared. */
  public Optional<Delivered> done() throws IOException {
    Optional<Delivered> done = parts.outputs().done(deed(), Delivered.class);
    done.ifPresent(earlier -> attempt.log().accept("an earlier go " + earlier.sentence()));
    return done;
  }

  /**
   * Stages and publishes the rows of one query, unless an earlier go has.
   *
   * @param memos what to keep with them, by name, for {@link Outputs#memo}
   */
  public Delivered deliver(
      SqlRequest request, Function<QueryRun, Statement> rows, Map<String, String> memos)
      throws IOException {
    Optional<Delivered> done = done();
    if (done.isPresent()) {
      return done.get();
    }
    try (Scratch.Folder scratch = parts.loading().scratch().newFolder();
        Staged staged =
            parts
                .loading()
                .workshop()
                .queries()
                .within(
                    request, run -> stage(run, rows.apply(run), RowOrigin.QUERY, scratch.path()))) {
      return publish(staged, memos);
    }
  }

  /**
   * The same for the Parquet files of a {@link PartWriter}, which have just these columns. Where
   * they already have the form that is wanted, they are moved.
   */
  public Delivered deliver(
      List<Path> files, List<Field> columns, long rows, Map<String, String> memos)
      throws IOException {
    if (to.format() == Destination.Format.PARQUET
        && to.compression() == Destination.Compression.ZSTD
        && to.partitionBy().isEmpty()
        && !to.isOneFile()) {
      try (Scratch.Folder scratch = parts.loading().scratch().newFolder();
          Staged staged =
              files().adopt(files, rows, scratch.path(), parts.outputs(), attempt.cancellation())) {
        return publish(staged, memos);
      }
    }
    SqlRequest request =
        new SqlRequest(
            "SELECT * FROM staged",
            Session.DEFAULT_DATABASE,
            List.of(),
            attempt.cancellation(),
            Map.of("staged", () -> FileTable.of(files, columns)),
            attempt.rights(),
            null,
            true);
    return deliver(
        request, run -> Statement.analyze(request.sql(), run.tables(), run.session()), memos);
  }

  /**
   * Writes and checks rows where nobody sees them.
   *
   * @param scratch an empty folder that the run may write, and that stays until they are published
   */
  public Staged stage(QueryRun run, Statement rows, RowOrigin origin, Path scratch) {
    return to.into() == null
        ? parts.outputs().stage(files(), run, rows, scratch, attempt.cancellation())
        : parts.outputs().stage(to, run, rows, origin, scratch, attempt.cancellation());
  }

  public Delivered publish(Staged staged, Map<String, String> memos) throws IOException {
    Delivered done = staged.publish(deed().keeping(memos));
    attempt.log().accept(done.sentence());
    done.notes().forEach(attempt.log());
    return done;
  }

  /**
   * The folder or the file, with the run's properties filled in. Throws {@link BadText} if it is no
   * place for files.
   */
  public FileOutput files() {
    StorePath path = attempt.properties().path(requireNonNull(to.to()));
    return new FileOutput(
        path.toString(),
        parts.sql().placeForFiles("s3://" + path, to.isOneFile(), attempt.rights()),
        Export.of(to),
        manner(),
        to.mode() == null);
  }

  private FileOutput.Manner manner() {
    if (to.isOneFile()) {
      return FileOutput.Manner.REPLACE_FILE;
    }
    if (!to.overwrites()) {
      return FileOutput.Manner.APPEND;
    }
    return to.overwriteScope() == LoadOptions.OverwriteScope.TABLE
        ? FileOutput.Manner.REPLACE_FOLDER
        : FileOutput.Manner.REPLACE_PARTITIONS;
  }

  private Deed deed() {
    return Deed.of(attempt.job(), attempt.key(), step, attempt.run());
  }
}
