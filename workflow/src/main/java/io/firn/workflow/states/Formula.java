package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A part of a definition that gives a value when its state runs. It throws {@link FailureException}
 * if it cannot.
 */
interface Formula {
  JsonNode evaluate(Bindings bindings);

  /** One that is written out. */
  record Constant(JsonNode value) implements Formula {
    @Override
    public JsonNode evaluate(Bindings bindings) {
      return value;
    }
  }
}
