package io.firn.jobs.topic;

import io.firn.core.event.Message;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * A way to one recipient, open for some messages. It throws {@link IOException} if the recipient
 * cannot be reached at all.
 */
interface Channel extends Closeable {
  /** Sends a message, and gives the reason if the recipient refused this one. */
  Optional<String> send(Message message) throws IOException, InterruptedException;

  @Override
  default void close() {}
}
