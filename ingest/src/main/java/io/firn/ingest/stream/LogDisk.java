package io.firn.ingest.stream;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;

/** The disk under streams' logs. Tests put one that fails or forgets in its place. */
public interface LogDisk {
  /** Streams, not channels: an interrupt must not close a file that all producers share. */
  LogDisk REAL =
      new LogDisk() {
        @Override
        public Appender create(Path file) throws IOException {
          FileOutputStream out = new FileOutputStream(file.toFile());
          return new Appender() {
            @Override
            public void write(byte[] bytes) throws IOException {
              out.write(bytes);
            }

            @Override
            public void sync() throws IOException {
              out.getFD().sync();
            }

            @Override
            public void close() throws IOException {
              out.close();
            }
          };
        }

        @Override
        public long room(Path folder) {
          return folder.toFile().getUsableSpace();
        }
      };

  /** A file that only grows. */
  interface Appender extends Closeable {
    void write(byte[] bytes) throws IOException;

    void sync() throws IOException;
  }

  /** Makes an empty file, in the place of any of that name. */
  Appender create(Path file) throws IOException;

  /** How many more bytes a folder can take. */
  long room(Path folder);
}
