package io.firn.workflow.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * One thing that happened in a run. Its type and details are those of Step Functions' history.
 *
 * @param previous the entry that it follows from
 * @param hidden whether Step Functions would not have it
 */
public record HistoryEntry(
    long number,
    long previous,
    long atMillis,
    String type,
    ObjectNode details,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hidden) {
  public static final String LOG = "Log";
}
