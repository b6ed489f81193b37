package io.firn.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/** CSV of 500 columns, eight types in turn, with one cell in ten empty. */
record Wide() implements CsvWorkload {
  private record Kind(String type, Function<SplittableRandom, Object> value) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("bigint", random -> random.nextLong(10_000_000_000L)),
          new Kind("string", random -> "item_" + random.nextInt(1000)),
          new Kind("int", random -> random.nextInt(1000)),
          new Kind("decimal(10,2)", random -> BigDecimal.valueOf(random.nextInt(1_000_000), 2)),
          new Kind("date", Wide::day),
          new Kind("double", random -> random.nextInt(1_000_000) / 1e3),
          new Kind("boolean", SplittableRandom::nextBoolean),
          new Kind("timestamp", random -> day(random) + " " + time(random)));
  private static final List<Kind> LAYOUT =
      IntStream.range(0, 500).mapToObj(i -> KINDS.get(i % KINDS.size())).toList();

  @Override
  public String title() {
    return LAYOUT.size() + " columns";
  }

  @Override
  public String fileName() {
    return "wide.csv";
  }

  @Override
  public long fullRows() {
    return 47_000;
  }

  @Override
  public List<Column> columns() {
    return IntStream.range(0, LAYOUT.size())
        .mapToObj(i -> new Column("c" + i, LAYOUT.get(i).type()))
        .toList();
  }

  @Override
  public void write(Path file, SplittableRandom random, long firstRow, long rows)
      throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write(header());
      for (long row = 0; row < rows; row++) {
        out.write(
            LAYOUT.stream()
                .map(kind -> random.nextInt(10) == 0 ? "" : kind.value().apply(random).toString())
                .collect(joining(",", "", "\n")));
      }
    }
  }

  private static LocalDate day(SplittableRandom random) {
    return LocalDate.ofYearDay(2025, random.nextInt(1, 366));
  }

  private static String time(SplittableRandom random) {
    return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofSecondOfDay(random.nextInt(86_400)));
  }
}
