package io.firn.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** How soon a query sees 500 rows that were moved into a watched folder, or written there. */
record SmallArrival() implements Case {
  private static final Duration PAUSE = Duration.ofMillis(10);

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    Race race = new Race(1, 2 * bench.plan().rounds());
    List<Path> files = bench.smallFiles(2 * race.laps());
    List<Times> times;
    try (Landing landing = Landing.open(bench, false)) {
      times =
          race.run(
              round -> {
                Path staged = landing.stage(files.get(2 * round));
                return untilSeen(landing, () -> landing.moveIn(staged));
              },
              round -> untilSeen(landing, () -> landing.writeInPlace(files.get(2 * round + 1))));
    }
    bench.verify(new Orders(), files, "firn." + Landing.TABLE.name());
    return List.of(
        finding("being moved in", times.get(0)),
        finding("the end of `settle`", times.get(1).minus(Landing.SETTLE)));
  }

  private static Race.Work untilSeen(Landing landing, Race.Work drop) throws Exception {
    long rows = landing.rows() + Bench.SMALL_FILE_ROWS;
    return () -> {
      drop.run();
      landing.awaitRows(rows, PAUSE);
    };
  }

  private static Finding finding(String since, Times times) {
    return Finding.atMost(
        "500 rows, queryable after " + since, "Firn " + times, times.median(), 1, " s");
  }
}
