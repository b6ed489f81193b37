package io.firn.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The clean orders against the same orders with rules, loose dates, bad rows, and in cp932. */
record OrdersVariants() implements Case {
  private static final Orders ORDERS = new Orders();
  private static final List<String> RULES =
      List.of(
          "IsComplete \"customer_id\"",
          "ColumnValues \"quantity\" between 0 and 21",
          "ColumnValues \"unit_price\" > 0",
          "ColumnValues \"status\" in [\"completed\", \"shipped\", \"pending\", \"cancelled\"]",
          "ColumnValues \"status\" matches \"[a-z]+\"",
          "ColumnLength \"product_name\" between 1 and 40",
          "ColumnValues \"discount_rate\" < 0.2 with threshold > 0.5",
          "IsUnique \"order_id\"",
          "Mean \"quantity\" between 5 and 15",
          "RowCount > 0");
  private static final Pattern ISO_DATE = Pattern.compile("(\\d{4})-0?(\\d+)-0?(\\d+)");

  /** The customer of each order whose id is a multiple of 100. */
  private static final Pattern SPOILED = Pattern.compile("^(\\d+00),\\d+");

  private record Variant(
      String name, String title, Path input, List<String> checks, Map<String, String> options) {
    TableSpec table(int round) {
      return ORDERS.table(name + "_" + round, List.of()).withChecks(checks);
    }

    Race.Contender through(FirnServer server) {
      return round -> {
        String table = table(round).name();
        return () -> server.load(table, List.of(input), options);
      };
    }

    Finding against(Times clean, Times own, double target) {
      return Finding.atMost(
          "Orders, " + title,
          "Firn " + own + "; clean " + clean,
          own.median() / clean.median(),
          target,
          "× the clean time");
    }
  }

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    Path input = bench.largeFile(ORDERS, 1);
    Variant clean = new Variant("clean", "clean", input, List.of(), Map.of());
    Variant rules = new Variant("rules", "with ten rules", input, RULES, Map.of());
    Variant dates =
        new Variant(
            "dates",
            "dates as `2024/1/5`",
            resave(bench, input, "dates", UTF_8, replacing(ISO_DATE, "$1/$2/$3")),
            List.of(),
            Map.of());
    Variant bad =
        new Variant(
            "bad",
            "1% of rows rejected",
            resave(bench, input, "bad", UTF_8, replacing(SPOILED, "$1,unknown")),
            List.of(),
            Map.of("on-bad-row", "reject"));
    Variant cp932 =
        new Variant(
            "cp932",
            "in cp932",
            resave(bench, input, "cp932", Charset.forName("windows-31j"), line -> line),
            List.of(),
            Map.of("encoding", "cp932"));
    List<Variant> variants = List.of(clean, rules, dates, bad, cp932);

    Race race = new Race(1, bench.plan().rounds());
    List<TableSpec> tables = new ArrayList<>();
    IntStream.range(0, race.laps())
        .forEach(round -> variants.forEach(variant -> tables.add(variant.table(round))));
    bench.firn().apply(Project.of(tables));
    int last = race.laps() - 1;
    List<Times> times;
    try (FirnServer server = new FirnServer(bench.firn())) {
      times =
          race.run(
              variants.stream().map(each -> each.through(server)).toArray(Race.Contender[]::new));
    }
    bench.verify(
        ORDERS,
        List.of(input),
        variants.stream()
            .filter(variant -> !variant.equals(bad))
            .map(variant -> "firn." + variant.table(last).name())
            .toArray(String[]::new));
    verifyRejects(bench, input, "firn." + bad.table(last).name());

    return List.of(
        rules.against(times.get(0), times.get(1), 1.5),
        dates.against(times.get(0), times.get(2), 1.5),
        bad.against(times.get(0), times.get(3), 2),
        cp932.against(times.get(0), times.get(4), 2));
  }

  private static void verifyRejects(Bench bench, Path clean, String table)
      throws IOException, SQLException {
    bench.verify(ORDERS, ORDERS.duckDbScan(List.of(clean)) + " WHERE order_id % 100 <> 0", table);
    long rows = bench.plan().scaled(ORDERS.fullRows());
    long loaded = bench.spark().session().table(table).count();
    // With no bad row, there need be no table of rejects.
    long rejected = rows < 100 ? 0 : bench.spark().session().table(table + "_rejects").count();
    checkState(
        loaded + rejected == rows,
        "%s: of %s rows, %s were loaded and %s rejected",
        table,
        rows,
        loaded,
        rejected);
  }

  private static UnaryOperator<String> replacing(Pattern pattern, String replacement) {
    return line -> pattern.matcher(line).replaceAll(replacement);
  }

  /** No order has a line break within a field, so a line is a row. */
  private static Path resave(
      Bench bench, Path clean, String name, Charset charset, UnaryOperator<String> edit)
      throws IOException, SQLException {
    return bench.kept(
        name + "-" + clean.getFileName(),
        file -> {
          try (BufferedReader in = Files.newBufferedReader(clean);
              Writer out = Files.newBufferedWriter(file, charset)) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
              out.write(edit.apply(line) + "\n");
            }
          }
        });
  }
}
