package io.firn.ingest.stream;

/**
 * The answer to a put.
 *
 * @param first the number of its first record in the stream, from 1
 * @param repeated whether its key showed that it had been taken before
 */
public record Accepted(int records, long first, boolean repeated) {}
