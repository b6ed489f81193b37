package io.firn.jobs;

import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.engine.QuerySink;
import io.firn.engine.QueryStats;
import io.firn.ingest.Receipt;
import io.firn.ingest.Undone;
import java.util.List;

/** All that a user can ask of Firn. It is answered in this process, or by a server. */
public interface Firn extends AutoCloseable {
  /**
   * Loads files.
   *
   * @param files their real paths
   */
  Receipt load(
      List<String> files, TableName table, LoadOptions options, boolean force, Progress progress);

  Undone undo(long load, Progress progress);

  QueryStats query(String sql, QuerySink sink);

  Plan plan(Project project);

  /**
   * Makes the live definitions those of a project.
   *
   * @param allowedLosses the tables and columns whose data may go
   */
  Applied apply(Project project, List<String> allowedLosses, Progress progress);

  Status status();

  @Override
  void close();
}
