package io.firn.workflow.states;

import io.firn.workflow.run.Failure;
import io.firn.workflow.run.Move;

/**
 * One state of a machine.
 *
 * @param type as the definition spells it
 * @param input gives its effective input
 */
record State(String type, Formula input, Behaviour behaviour, Recovery recovery) {
  /** What a type of state does. Each method may throw {@link FailureException}. */
  interface Behaviour {
    Move<Cursor> attempt(Visit visit);
  }

  /** One that waits for something, and then leaves with its result. */
  interface Waiting extends Behaviour {
    Exit exit();
  }

  /** One that waits for branches. */
  interface Forking extends Waiting {
    /** Where the visit's strand starts, as a branch of the visit's state. */
    Cursor branch(Visit visit);

    default void joined(Visit visit) {}

    /** The state's failure, given that of the branch which ended it. */
    default Failure failed(Visit visit, Failure culprit) {
      return culprit;
    }
  }
}
