package io.firn.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Ten times the orders against the orders, on one server whose peak memory is then read. */
record TenfoldLoad(List<String> partitionBy) implements Case {
  /** Ten times the time, and a tenth more for noise. */
  private static final double LINEAR = 11;

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    Orders orders = new Orders();
    Path once = bench.largeFile(orders, 1);
    Path tenfold = bench.largeFile(orders, 10);
    Race race = new Race(1, bench.plan().rounds());
    List<TableSpec> tables =
        IntStream.range(0, 2 * race.laps())
            .mapToObj(i -> orders.table("load_" + i, partitionBy))
            .toList();
    bench.firn().apply(Project.of(tables));
    List<Times> times;
    long peakBytes;
    try (FirnServer server = new FirnServer(bench.firn())) {
      times =
          race.run(
              round -> () -> server.load(tables.get(2 * round).name(), once),
              round -> () -> server.load(tables.get(2 * round + 1).name(), tenfold));
      peakBytes = server.peakResidentBytes();
    }
    String last = "firn." + tables.get(tables.size() - 1).name();
    bench.verify(orders, List.of(tenfold), last);

    String work = "Ten times the orders, " + Report.layout(partitionBy);
    return List.of(
        Finding.atMost(
            work,
            "10×: " + times.get(1) + "; 1×: " + times.get(0),
            times.get(1).median() / times.get(0).median(),
            LINEAR,
            "× the time"),
        Finding.atMost(
            work,
            "Data files at 10×: " + bench.spark().files(last).size(),
            peakBytes / 1e9,
            2,
            " GB resident"));
  }
}
