package io.firn.ingest.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that one commit does to the ledger. It is stored before the commit, and applied once the
 * commit is known to have landed.
 *
 * @param outcomes the new outcome of each earlier load whose rows go or come back
 * @param replayed what has now become of each earlier load's rejects
 * @param readings how each load with rejects was read
 * @param rejects what the table of rejects is then owed
 * @param settles the debt to a table of rejects that this commit pays
 * @param statementRows how many rows SQL inserts or updates
 * @param deed the step of a job that this commit is
 */
public record Batch(
    List<Load> loads,
    int traceField,
    Map<Long, Outcome> outcomes,
    Map<Long, Replay> replayed,
    Map<Long, JsonNode> readings,
    @Nullable Debt rejects,
    @Nullable String settles,
    long statementRows,
    @Nullable Deed deed,
    @Nullable CrawlEntry crawl) {
  /** The source tells the sum that a stream's batch may have joined by the time that this lands. */
  public record Replay(String source, Load.Rows rows) {}

  /** A batch of loads. */
  public Batch(
      List<Load> loads,
      int traceField,
      Map<Long, Outcome> outcomes,
      Map<Long, Replay> replayed,
      Map<Long, JsonNode> readings,
      @Nullable Debt rejects) {
    this(loads, traceField, outcomes, replayed, readings, rejects, null, 0, null, null);
  }

  public static Batch ofStatement(long rowsWritten, @Nullable Deed deed) {
    return new Batch(
        List.of(), 0, Map.of(), Map.of(), Map.of(), null, null, rowsWritten, deed, null);
  }

  /** A batch that only changes the outcomes of earlier loads. */
  public static Batch of(Map<Long, Outcome> outcomes, @Nullable Debt rejects) {
    return new Batch(List.of(), 0, outcomes, Map.of(), Map.of(), rejects);
  }

  public static Batch settling(Debt debt) {
    return new Batch(List.of(), 0, Map.of(), Map.of(), Map.of(), null, debt.id(), 0, null, null);
  }

  /** This batch as a crawl's, which alone may change a crawled table's rows. */
  public Batch ofCrawl(CrawlEntry entry) {
    return new Batch(
        loads,
        traceField,
        outcomes,
        replayed,
        readings,
        rejects,
        settles,
        statementRows,
        deed,
        entry);
  }
}
