package io.firn.ingest;

import io.firn.core.TableName;
import org.jspecify.annotations.Nullable;

/**
 * What taking a load out of its table did.
 *
 * @param restored whether rows that it had replaced or deleted came back
 */
public record Undone(
    long load,
    TableName table,
    String source,
    long rows,
    boolean restored,
    @Nullable Long snapshot) {}
