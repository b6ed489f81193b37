package io.firn.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Lab.Shared.class)
class ChecksumsIT {
  @Test
  void aBenchmarkFailsIfOneValueDiffers(Lab lab) throws Exception {
    try (DuckDb db = DuckDb.open()) {
      Bench bench = new Bench(new Plan(lab.firn().folder(), 1, 1, 1), lab.firn(), lab.spark(), db);
      Orders orders = new Orders();
      Path input = bench.smallFiles(1).get(0);
      lab.declare(orders.table("orders", List.of()));
      lab.server().load("bench.orders", input);
      bench.verify(orders, List.of(input), "firn.bench.orders");

      Files.writeString(input, Files.readString(input).replaceFirst("shipped", "pending"));

      assertThatThrownBy(() -> bench.verify(orders, List.of(input), "firn.bench.orders"))
          .hasMessageContainingAll("differs from its input", "sum(hash(status))")
          .hasMessageNotContaining("sum(hash(region))");
    }
  }
}
