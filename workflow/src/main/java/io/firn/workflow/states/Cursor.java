package io.firn.workflow.states;

import io.firn.core.Choice;
import io.firn.workflow.run.Payload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one strand of a state machine stands.
 *
 * @param variables those of its own scope
 * @param entry the history's entry for entering the state
 * @param retries how often each of the state's retriers has been used
 * @param items what a Map or Parallel state hands to its branches
 * @param caught where a caught error came from, until the strand has recovered from it
 */
public record Cursor(
    String state,
    Phase phase,
    Payload input,
    Payload variables,
    long enteredAtMillis,
    long entry,
    List<Integer> retries,
    @Nullable Payload items,
    @Nullable Cursor caught) {
  /** How far it has got with its state. */
  public enum Phase implements Choice {
    /** It is a branch of the state, and has yet to get its input. */
    BRANCHING,
    ARRIVING,
    RETRYING,
    ASLEEP,
    CALLING,
    FORKED
  }

  static Cursor at(String state, Phase phase, Payload input) {
    return new Cursor(state, phase, input, Payload.EMPTY, 0, 0, List.of(), null, null);
  }

  Cursor onTo(String next, Payload output, Payload nextVariables) {
    return new Cursor(next, Phase.ARRIVING, output, nextVariables, 0, 0, List.of(), null, caught);
  }

  Cursor entered(long atMillis, long historyEntry) {
    return new Cursor(
        state, phase, input, variables, atMillis, historyEntry, retries, items, caught);
  }

  Cursor in(Phase next) {
    return with(next, retries, items);
  }

  Cursor with(Phase next, List<Integer> nextRetries, @Nullable Payload nextItems) {
    return new Cursor(
        state, next, input, variables, enteredAtMillis, entry, nextRetries, nextItems, caught);
  }

  Cursor withCaught(@Nullable Cursor cause) {
    return new Cursor(
        state, phase, input, variables, enteredAtMillis, entry, retries, items, cause);
  }

  /** Where a retry takes this one up. A fork keeps its branches. */
  Cursor again() {
    return switch (phase) {
      case BRANCHING -> this;
      case FORKED -> with(Phase.FORKED, List.of(), items);
      default -> afresh();
    };
  }

  Cursor afresh() {
    return with(Phase.ARRIVING, List.of(), null);
  }
}
