package io.firn.jobs.live;

import io.firn.workflow.run.Call;
import io.firn.workflow.run.Move;
import io.firn.workflow.run.Scene;

/** Puts a run's input, or the files that its events name, into a stream. */
public final class FeedProgram extends RetryingProgram {
  public static final String SERVICE = "feed";

  @Override
  public String stepAt(Integer failures) {
    return SERVICE;
  }

  @Override
  public Move<Integer> step(Integer failures, Scene<Integer> scene) {
    return new Move.Ask<>(
        failures,
        new Call(
            SERVICE, scene.run().target(), scene.input(), scene.run().name(), null, null, null));
  }
}
