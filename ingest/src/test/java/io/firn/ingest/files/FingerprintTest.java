package io.firn.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FingerprintTest {
  private static final int BLOCK = 256 << 10;

  /** Ledgers hold these hashes, so the definition in the docs must stay true. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, BLOCK, BLOCK + 1, 40 * BLOCK + 7})
  void isTheHashOfTheBlocksHashes(int length, @TempDir Path folder) throws IOException {
    byte[] content = new byte[length + 100];
    new Random(length).nextBytes(content);
    ByteBuffer hashes =
        ByteBuffer.allocate(16 * ((length + BLOCK - 1) / BLOCK)).order(ByteOrder.LITTLE_ENDIAN);
    for (int start = 0; start < length; start += BLOCK) {
      HashValue128 block =
          Hashing.xxh3_128().hashBytesTo128Bits(content, start, Math.min(BLOCK, length - start));
      hashes.putLong(block.getMostSignificantBits()).putLong(block.getLeastSignificantBits());
    }
    HashValue128 expected = Hashing.xxh3_128().hashBytesTo128Bits(hashes.array());

    assertThat(Fingerprint.of(Files.write(folder.resolve("file"), content), length).hash())
        .isEqualTo(
            "%016x%016x"
                .formatted(expected.getMostSignificantBits(), expected.getLeastSignificantBits()));
  }
}
