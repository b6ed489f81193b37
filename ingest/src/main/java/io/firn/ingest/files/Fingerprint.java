package io.firn.ingest.files;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * A hash of a file's first bytes. It is stored, so its definition must stay: XXH3-128 over the
 * XXH3-128 of each 256 KiB block, which lets all cores share the work.
 */
public record Fingerprint(String hash, long bytes) {
  /** Stands for a file that could not be read. */
  public static final Fingerprint NONE = new Fingerprint("", 0);

  private static final Hasher128 HASHER = Hashing.xxh3_128();

  public static Fingerprint of(Path file, long bytes) throws IOException {
    HashValue128[] blocks =
        new HashValue128[(int) ((bytes + Blocks.BLOCK_BYTES - 1) / Blocks.BLOCK_BYTES)];
    Blocks.visit(
        file,
        bytes,
        0,
        (content, length, start) -> {
          blocks[(int) (start / Blocks.BLOCK_BYTES)] =
              HASHER.hashBytesTo128Bits(content, 0, length);
          return true;
        });
    HashStream128 whole = HASHER.hashStream();
    for (HashValue128 block : blocks) {
      whole.putLong(block.getMostSignificantBits()).putLong(block.getLeastSignificantBits());
    }
    HashValue128 hash = whole.get();
    return new Fingerprint(
        HexFormat.of().toHexDigits(hash.getMostSignificantBits())
            + HexFormat.of().toHexDigits(hash.getLeastSignificantBits()),
        bytes);
  }
}
