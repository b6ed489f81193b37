package io.firn.jobs;

import io.firn.ingest.stream.LogDisk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A disk that keeps writes in memory until they are synced, so that a killed process loses them.
 */
final class ForgetfulDisk implements LogDisk {
  /** What goes wrong with the next write. */
  enum Fault {
    FULL,
    FAILED_SYNC
  }

  final AtomicReference<Fault> next = new AtomicReference<>();
  volatile long room = Long.MAX_VALUE;

  @Override
  public Appender create(Path file) throws IOException {
    Appender real = REAL.create(file);
    ByteArrayOutputStream unsynced = new ByteArrayOutputStream();
    return new Appender() {
      @Override
      public void write(byte[] bytes) throws IOException {
        if (next.compareAndSet(Fault.FULL, null)) {
          real.write(Arrays.copyOf(bytes, bytes.length / 2));
          throw new IOException("No space left on device");
        }
        unsynced.write(bytes);
      }

      @Override
      public void sync() throws IOException {
        boolean fails = unsynced.size() > 0 && next.compareAndSet(Fault.FAILED_SYNC, null);
        real.write(unsynced.toByteArray());
        unsynced.reset();
        if (fails) {
          throw new IOException("Input/output error");
        }
      }

      @Override
      public void close() throws IOException {
        real.close();
      }
    };
  }

  @Override
  public long room(Path folder) {
    return room;
  }
}
