package io.firn.ingest.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import io.firn.core.Json;
import io.firn.core.error.Problem;
import io.firn.engine.RowSource;
import io.firn.lake.NewFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The data files of a batch, and what became of each load.
 *
 * @param files they hold all good rows of the loads that have a result, and none of those that
 *     failed
 * @param rejects their bad rows
 */
public record Written(
    List<NewFile> files,
    Map<Long, Result> results,
    Map<Long, Problem> failures,
    List<RowSource.Staged> rejects) {
  public static final Written NOTHING = new Written(List.of(), Map.of(), Map.of(), List.of());

  /**
   * What became of a file that did not fail.
   *
   * @param shortRows how many lacked trailing fields
   * @param reading how to read its rejects again
   */
  public record Result(
      long rows,
      long rejected,
      long shortRows,
      Optional<Problem> firstReject,
      Optional<Reading> reading) {}

  /** How each load with rejects was read, as it is stored. */
  public Map<Long, JsonNode> readings() {
    Map<Long, JsonNode> readings = new HashMap<>();
    results.forEach(
        (load, result) ->
            result.reading.ifPresent(
                reading -> readings.put(load, Json.MAPPER.valueToTree(reading))));
    return readings;
  }

  /** These rows, with the failures of other files. */
  Written besides(Map<Long, Problem> more) {
    return new Written(
        files,
        results,
        ImmutableMap.<Long, Problem>builder().putAll(failures).putAll(more).buildKeepingLast(),
        rejects);
  }
}
