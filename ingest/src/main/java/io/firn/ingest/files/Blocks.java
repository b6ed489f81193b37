package io.firn.ingest.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Reads a file block by block on all cores. */
public final class Blocks {
  public static final int BLOCK_BYTES = 256 << 10;
  private static final int BLOCKS_PER_TASK = 32;

  /** Looks at one block. The array is used again afterwards. */
  public interface Visitor<T> {
    T visit(byte[] content, int length);
  }

  private Blocks() {}

  /**
   * Visits the first bytes of a file, and gives the results in order.
   *
   * @param overlap how many bytes of the next block each one also holds
   */
  public static <T> List<T> map(Path file, long bytes, int overlap, Visitor<T> visitor)
      throws IOException {
    long span = (long) BLOCK_BYTES * BLOCKS_PER_TASK;
    return LongStream.range(0, (bytes + span - 1) / span)
        .parallel()
        .mapToObj(
            task -> {
              List<T> results = new ArrayList<>();
              byte[] content = new byte[(int) Math.min(bytes, BLOCK_BYTES + overlap)];
              try (FileChannel channel = FileChannel.open(file)) {
                for (long start = task * span;
                    start < Math.min(bytes, (task + 1) * span);
                    start += BLOCK_BYTES) {
                  int length =
                      Channels.newInputStream(channel.position(start))
                          .readNBytes(content, 0, (int) Math.min(content.length, bytes - start));
                  results.add(visitor.visit(content, length));
                }
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
              return results;
            })
        .toList()
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}
