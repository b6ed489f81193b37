package io.firn.bench;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * 2,000 files of 500 rows moved into a watched folder at once, until a query sees every row.
 *
 * @param throughWorkflow whether each goes through the example's state machine
 */
record ManyFiles(boolean throughWorkflow) implements Case {
  private static final int FEW_COMMITS = 20;

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    int count = Math.toIntExact(bench.plan().scaled(2000));
    Race race = new Race(1, bench.plan().rounds());
    List<Path> files = bench.smallFiles(count * race.laps());
    String table = "firn." + Landing.TABLE.name();
    List<Integer> snapshots = new ArrayList<>();
    Times times;
    try (Landing landing = Landing.open(bench, throughWorkflow)) {
      times =
          race.run(
                  round -> {
                    snapshots.add(Iterables.size(bench.spark().table(table).snapshots()));
                    List<Path> staged = new ArrayList<>();
                    for (Path file : files.subList(round * count, (round + 1) * count)) {
                      staged.add(landing.stage(file));
                    }
                    return () -> {
                      for (Path file : staged) {
                        landing.moveIn(file);
                      }
                      landing.awaitRows(
                          (round + 1L) * count * Bench.SMALL_FILE_ROWS, Duration.ofMillis(100));
                      landing.awaitRuns();
                    };
                  })
              .get(0);
    }
    snapshots.add(Iterables.size(bench.spark().table(table).snapshots()));
    bench.verify(new Orders(), files, table);

    List<Integer> commits =
        IntStream.range(race.warmUps(), race.laps())
            .mapToObj(round -> snapshots.get(round + 1) - snapshots.get(round))
            .toList();
    String work =
        count + " small files at once" + (throughWorkflow ? ", each through a state machine" : "");
    return List.of(
        Finding.atLeast(
            work, "Firn " + times, count / times.median(), throughWorkflow ? 100 : 200, " files/s"),
        Finding.atMost(
            work, "The most of " + commits, Collections.max(commits), FEW_COMMITS, " commits"));
  }
}
