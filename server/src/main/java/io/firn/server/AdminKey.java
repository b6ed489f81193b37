package io.firn.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.state.Disk;
import io.firn.core.state.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The key that may do everything. It is made on the first start, in a file that only the home's
 * owner can read.
 */
public record AdminKey(String accessKeyId, String secret) {
  static AdminKey readOrCreate(Home home) throws IOException {
    if (!Files.exists(home.adminKey())) {
      Disk.writePrivately(
          home.adminKey(),
          "FIRN" + randomHex(8).toUpperCase(Locale.ROOT) + "." + randomHex(32) + "\n");
    }
    return read(home);
  }

  public static AdminKey read(Home home) throws IOException {
    List<String> parts = Splitter.on('.').splitToList(Files.readString(home.adminKey()).strip());
    if (parts.size() != 2 || parts.get(1).length() < 32) {
      throw new FirnException(
          Code.NOT_AUTHORIZED,
          Place.of(home.adminKey()),
          "this is not a key",
          "delete the file; the next start of the server makes a new one");
    }
    return new AdminKey(parts.get(0), parts.get(1));
  }

  /** The key as a bearer token. */
  public String token() {
    return accessKeyId + "." + secret;
  }

  boolean authorizes(@Nullable String header) {
    return header != null
        && MessageDigest.isEqual(
            header.replaceFirst("^(?i)bearer ", "Bearer ").getBytes(UTF_8),
            ("Bearer " + token()).getBytes(UTF_8));
  }

  private static String randomHex(int bytes) {
    byte[] random = new byte[bytes];
    new SecureRandom().nextBytes(random);
    return HexFormat.of().formatHex(random);
  }

  @Override
  public String toString() {
    return accessKeyId;
  }
}
