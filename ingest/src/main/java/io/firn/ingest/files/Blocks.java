package io.firn.ingest.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** Reads a file block by block on all cores. */
public final class Blocks {
  public static final int BLOCK_BYTES = 256 << 10;
  private static final int BLOCKS_PER_TASK = 32;

  /** After a block's content, so that a visitor can mark its end and look beyond. */
  private static final int SPARE_BYTES = 64;

  /** Looks at one block, from a place in its file. The array is used again afterwards. */
  public interface Visitor {
    /** Says whether to go on. */
    boolean visit(byte[] content, int length, long start);
  }

  private Blocks() {}

  /**
   * Visits the first bytes of a file in any order, and says whether it got to the end.
   *
   * @param overlap how many bytes of the next block each one also holds
   */
  public static boolean visit(Path file, long bytes, int overlap, Visitor visitor)
      throws IOException {
    long span = (long) BLOCK_BYTES * BLOCKS_PER_TASK;
    return LongStream.range(0, (bytes + span - 1) / span)
        .parallel()
        .allMatch(
            task -> {
              int most = (int) Math.min(bytes, BLOCK_BYTES + overlap);
              byte[] content = new byte[most + SPARE_BYTES];
              try (FileChannel channel = FileChannel.open(file)) {
                for (long start = task * span;
                    start < Math.min(bytes, (task + 1) * span);
                    start += BLOCK_BYTES) {
                  int length =
                      Channels.newInputStream(channel.position(start))
                          .readNBytes(content, 0, (int) Math.min(most, bytes - start));
                  if (!visitor.visit(content, length, start)) {
                    return false;
                  }
                }
                return true;
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }
}
