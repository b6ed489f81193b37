package io.firn.workflow.run;

/** Work that looks at the database every so often, within the kernel's transactions. */
public interface Chore {
  void tend(Turn turn);
}
