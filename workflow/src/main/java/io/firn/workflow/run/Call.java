package io.firn.workflow.run;

import org.jspecify.annotations.Nullable;

/**
 * A task that a run asks for.
 *
 * @param key the same for every repeat and retry of this task
 * @param token if there is one, the task ends only when it comes back
 */
public record Call(
    String service,
    String action,
    Payload parameters,
    String key,
    @Nullable String token,
    @Nullable Long timeoutMillis,
    @Nullable Long heartbeatMillis) {}
