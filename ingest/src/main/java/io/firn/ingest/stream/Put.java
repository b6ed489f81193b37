package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The records of one call, which are taken or refused together.
 *
 * @param key what a repeat of the call is known by, or an empty string
 */
record Put(long arrivedMillis, String key, List<byte[]> records) {
  /** Its size in the log. A key is ASCII. */
  int bytes() {
    return 16 + key.length() + records.stream().mapToInt(data -> 4 + data.length).sum();
  }

  byte[] encode() {
    byte[] name = key.getBytes(UTF_8);
    ByteBuffer out = ByteBuffer.allocate(bytes());
    out.putLong(arrivedMillis).putInt(name.length).put(name).putInt(records.size());
    records.forEach(data -> out.putInt(data.length).put(data));
    return out.array();
  }

  static Put decode(ByteBuffer in) {
    long arrived = in.getLong();
    String key = new String(next(in), UTF_8);
    byte[][] records = new byte[in.getInt()][];
    Arrays.setAll(records, unused -> next(in));
    return new Put(arrived, key, Arrays.asList(records));
  }

  private static byte[] next(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }
}
