package io.firn.core.project;

import io.firn.core.Choice;
import io.firn.core.settings.JsonText;
import io.firn.core.settings.Setting;
import org.jspecify.annotations.Nullable;

/** A state machine. */
public record WorkflowDefinition(
    @Setting("A JSON file in Amazon States Language, or the definition itself.") JsonText states,
    @Setting("The most runs at a time; more wait their turn.") @Nullable Concurrency concurrency,
    @Setting(
            value = "Its type in Step Functions' API. Both kinds are durable.",
            otherwise = "standard")
        Type type,
    @Setting("The role that Step Functions' API reports for it. It grants nothing.")
        @Nullable String roleArn) {

  /** An express one has no callbacks, and can be started synchronously. */
  public enum Type implements Choice {
    STANDARD,
    EXPRESS
  }
}
