package io.firn.bench;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The memory of a server in which 100,000 runs wait. */
record WaitingRuns() implements Case {
  @Override
  public List<Finding> run(Bench bench) throws Exception {
    int runs = Math.toIntExact(bench.plan().scaled(100_000));
    String input = Firn.JSON.writeValueAsString(Map.of("note", "x".repeat(500)));
    bench
        .firn()
        .apply(
            new Project(
                Map.of(
                    "project",
                    "runs",
                    "workflows",
                    Map.of("rest", Map.of("states", Machines.waitADay())))));
    try (FirnServer server = new FirnServer(bench.firn())) {
      Times times =
          new Race(0, 1)
              .run(round -> () -> Clients.call(runs, () -> server.start("rest", input)))
              .get(0);
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> server.get("/api/status").at("/runs/running").asInt() == runs);
      return List.of(
          Finding.atMost(
              runs + " waiting runs",
              "Started in " + times,
              server.peakResidentBytes() / 1e9,
              1,
              " GB"));
    }
  }
}
