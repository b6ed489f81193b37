package io.firn.jobs;

import io.firn.core.TableName;
import io.firn.core.error.Problem;
import io.firn.ingest.ledger.Load;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is waiting, held or failed, and why.
 *
 * @param serving whether a server is watching for files
 * @param unresolved held and failed files that are still there
 */
public record Status(
    boolean serving,
    List<Rule> rules,
    List<Table> tables,
    List<Load> unresolved,
    List<Backlog> backlogs) {
  /** A rule, with the files that it has yet to load. */
  public record Rule(
      String name,
      String files,
      TableName table,
      List<Waiting> waiting,
      @Nullable Problem trouble) {}

  /** A file that is not loaded yet. */
  public record Waiting(String file, String reason) {}

  /** A table and its last commit. */
  public record Table(TableName name, long rows, @Nullable Long committedAtMillis) {}

  /** The files that were there before a rule, and the command that loads them. */
  public record Backlog(String rule, int files, String example, String command) {}
}
