package io.firn.bench;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Rows of the scalar samples' columns that are mostly distinct, with the awkward ones strewn in.
 */
final class ManyRows {
  private ManyRows() {}

  static List<Map<String, Object>> make(int count) {
    SplittableRandom random = new SplittableRandom(1);
    List<Map<String, Object>> awkward = Sample.rows(Sample.SCALARS);
    List<Map<String, Object>> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      Map<String, Object> row = new LinkedHashMap<>(awkward.get(id % awkward.size()));
      row.put("id", id);
      if (id % 101 != 0) {
        Instant time = Instant.ofEpochSecond(random.nextInt(), 1000L * random.nextInt(1_000_000));
        row.putAll(
            Values.row(
                "small",
                random.nextInt(),
                "big",
                random.nextLong(),
                "single",
                (float) random.nextGaussian(),
                "wide",
                random.nextGaussian(),
                "exact18",
                BigDecimal.valueOf(random.nextLong() / 10, 6),
                "exact38",
                BigDecimal.valueOf(random.nextLong(), 10),
                "at_instant",
                time,
                "words",
                "語" + random.nextLong(),
                "octets",
                ByteBuffer.allocate(Long.BYTES).putLong(0, random.nextLong())));
      }
      rows.add(row);
    }
    return rows;
  }
}
