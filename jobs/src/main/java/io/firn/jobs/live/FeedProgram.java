package io.firn.jobs.live;

import io.firn.workflow.run.Call;
import io.firn.workflow.run.Ending;
import io.firn.workflow.run.Move;
import io.firn.workflow.run.Payload;
import io.firn.workflow.run.Program;
import io.firn.workflow.run.Scene;

/**
 * Puts a run's input, or the files that its events name, into a stream. Its position is the number
 * of failed attempts.
 */
public final class FeedProgram implements Program<Integer> {
  public static final String SERVICE = "feed";

  @Override
  public Class<Integer> positions() {
    return Integer.class;
  }

  @Override
  public Integer start(Payload input) {
    return 0;
  }

  @Override
  public String stepAt(Integer failures) {
    return SERVICE;
  }

  @Override
  public Integer resume(Integer failures, boolean rewinds) {
    return 0;
  }

  @Override
  public Move<Integer> step(Integer failures, Scene<Integer> scene) {
    return new Move.Ask<>(
        failures,
        new Call(
            SERVICE, scene.run().target(), scene.input(), scene.run().name(), null, null, null));
  }

  @Override
  public Move<Integer> answer(Integer failures, Ending ending, Scene<Integer> scene) {
    return JobProgram.retryOrEnd(failures, ending, scene);
  }
}
