package io.firn.ingest;

import io.firn.core.TableName;
import org.jspecify.annotations.Nullable;

/** What taking a load out of its table did. */
public record Undone(
    long load, TableName table, String source, long rows, @Nullable Long snapshot) {}
