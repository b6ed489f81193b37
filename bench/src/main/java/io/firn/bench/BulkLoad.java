package io.firn.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** One large file into an empty table, by a warm Firn, a warm Spark and DuckDB's bare COPY. */
record BulkLoad(Workload workload, List<String> partitionBy, double timesSpark, double timesCopy)
    implements Case {
  @Override
  public List<Finding> run(Bench bench) throws Exception {
    Path input = bench.largeFile(workload, 1);
    Race race = new Race(1, bench.plan().rounds());
    List<TableSpec> tables =
        IntStream.range(0, race.laps())
            .mapToObj(round -> workload.table("round_" + round, partitionBy))
            .toList();
    bench.firn().apply(Project.of(tables));
    List<Times> times;
    try (FirnServer server = new FirnServer(bench.firn())) {
      times =
          race.run(
              round -> () -> server.load(tables.get(round).name(), input),
              round -> {
                SparkLoader spark = new SparkLoader(bench.spark(), workload, tables.get(round));
                spark.create();
                return () -> spark.load(input);
              },
              round -> {
                Path folder = bench.folder(tables.get(round).name());
                return () -> bench.duckDb().copy(workload, input, tables.get(round), folder);
              });
    }
    verify(bench, input, tables.get(tables.size() - 1).name());

    String work = workload.title() + ", " + Report.layout(partitionBy);
    Times firn = times.get(0);
    Times copy = times.get(2);
    return List.of(
        Finding.fasterThanSpark(work, firn, times.get(1), timesSpark),
        Finding.atMost(
            work,
            "Firn " + firn + "; DuckDB " + copy,
            firn.median() / copy.median(),
            timesCopy,
            "× COPY's time"));
  }

  private void verify(Bench bench, Path input, String table) throws IOException, SQLException {
    bench.verify(workload, List.of(input), "firn." + table, "peer." + table);
    DuckDb db = bench.duckDb();
    db.checksums(workload, workload.duckDbScan(List.of(input)))
        .requireSame(
            "DuckDB's copy",
            db.checksums(
                workload,
                DuckDb.parquetScan(List.of(bench.folder(table).resolve("**/*.parquet")))));
  }
}
