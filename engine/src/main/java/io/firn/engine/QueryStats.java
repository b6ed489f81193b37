package io.firn.engine;

/** What a query cost. Files are counted once for each mention of their table. */
public record QueryStats(
    long rows, long filesScanned, long filesSkipped, long bytesScanned, long millis) {}
