package io.firn.core;

/** Hears what a long piece of work is doing or waiting for. It may be called from any thread. */
public interface Progress {
  Progress NONE = message -> {};

  void report(String message);
}
