package io.firn.ingest.stream;

import io.firn.core.TableName;
import io.firn.core.error.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream's counts. Those accepted and added are those written, rejected, dropped and lagging.
 *
 * @param added how many more rows than records there were, from envelopes and records of many lines
 * @param dropped the records that a transform left out on purpose
 * @param lag the records that are durable, and not yet in a table
 * @param trouble why it cannot deliver
 */
public record StreamStatus(
    String name,
    List<TableName> into,
    boolean paused,
    long accepted,
    long added,
    long written,
    long rejected,
    long dropped,
    long lag,
    long logBytes,
    @Nullable Problem trouble) {}
