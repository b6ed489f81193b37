package io.firn.workflow.run;

import com.fasterxml.jackson.databind.JsonNode;

/** An ending with a result. */
public record Success(Payload output) implements Ending {
  public static Success of(JsonNode output) {
    return new Success(Payload.of(output));
  }
}
