package io.firn.workflow.run;

/** How a task, a branch or a run came out. */
public sealed interface Ending permits Success, Failure {}
