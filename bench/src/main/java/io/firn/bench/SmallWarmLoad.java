package io.firn.bench;

import java.nio.file.Path;
import java.util.List;

/**
 * 500 rows at a time into one table, through a running server's API and through a running Spark.
 */
record SmallWarmLoad() implements Case {
  @Override
  public List<Finding> run(Bench bench) throws Exception {
    // So short a job needs many laps, both to get compiled and for a steady median.
    Race race = new Race(10 * bench.plan().rounds(), 10 * bench.plan().rounds());
    List<Path> files = bench.smallFiles(race.laps());
    TableSpec table = new Orders().table("orders", List.of());
    bench.firn().apply(Project.of(List.of(table)));
    SparkLoader spark = new SparkLoader(bench.spark(), new Orders(), table);
    spark.create();
    List<Times> times;
    try (FirnServer server = new FirnServer(bench.firn())) {
      times =
          race.run(
              round -> () -> server.load(table.name(), files.get(round)),
              round -> () -> spark.load(files.get(round)));
    }
    bench.verify(new Orders(), files, "firn." + table.name(), spark.name());
    return List.of(
        Finding.fasterThanSpark("500 rows, running server", times.get(0), times.get(1), 5));
  }
}
