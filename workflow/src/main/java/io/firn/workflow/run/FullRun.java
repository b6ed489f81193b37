package io.firn.workflow.run;

import org.jspecify.annotations.Nullable;

/** A run with its data. */
public record FullRun(Run run, Payload input, @Nullable Payload output) {}
