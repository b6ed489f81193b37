package io.firn.core;

/** A named point in durable work, at which tests stop the process. */
public interface Checkpoint {
  String name();
}
