package io.firn.ingest.ledger;

import java.util.List;
import java.util.Map;

/**
 * All that one commit does to the ledger. It is stored before the commit, and applied once the
 * commit is known to have landed.
 *
 * @param retired the new outcome of each earlier load whose rows go
 */
public record Batch(List<Load> loads, Map<Long, Outcome> retired, int traceField) {}
