package io.firn.workflow.run;

import io.firn.core.project.Kind;
import java.util.OptionalInt;

/** Gives the kernel what it must know of definitions. */
public interface Programs {
  Program<?> compile(Kind kind, String body);

  /** How many runs of a job or workflow may now go on at a time. */
  OptionalInt concurrency(String target);
}
