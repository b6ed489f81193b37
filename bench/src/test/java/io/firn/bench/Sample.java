package io.firn.bench;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A column and its awkward values. Those of a scalar type ascend, with NaN last. */
record Sample(Column column, List<?> values) {
  static final List<Sample> SCALARS =
      List.of(
          of("flag", "boolean", false, true),
          of("small", "int", Integer.MIN_VALUE, -5, -4, -1, 0, 3, 4, 34, Integer.MAX_VALUE),
          of("big", "bigint", Long.MIN_VALUE, -5L, -1L, 0L, 4L, (1L << 53) + 1, Long.MAX_VALUE),
          of(
              "single",
              "float",
              Float.NEGATIVE_INFINITY,
              -Float.MAX_VALUE,
              -0.0f,
              0.0f,
              Float.MIN_VALUE,
              0.1f,
              1.0000001f,
              Float.MAX_VALUE,
              Float.POSITIVE_INFINITY,
              Float.NaN),
          of(
              "wide",
              "double",
              Double.NEGATIVE_INFINITY,
              -Double.MAX_VALUE,
              -0.0,
              0.0,
              Double.MIN_VALUE,
              0.1,
              0.1 + 0.2,
              Double.MAX_VALUE,
              Double.POSITIVE_INFINITY,
              Double.NaN),
          decimals(4, 2),
          decimals(9, 0),
          decimals(18, 6),
          decimals(38, 10),
          parsed(
              "on_day",
              "date",
              LocalDate::parse,
              "0001-01-01",
              "1582-10-10",
              "1969-01-01",
              "1969-12-31",
              "1970-01-01",
              "2024-02-29",
              "9999-12-31"),
          times("at_local", "timestamp", LocalDateTime::parse),
          times("at_instant", "timestamptz", text -> Instant.parse(text + "Z")),
          // By code point, U+FF5E comes before the emoji; by UTF-16 unit, after.
          of(
              "words",
              "string",
              "",
              " padded ",
              "NULL",
              "a\"b',\\c\nd",
              "a/b=c%20",
              "null",
              "x".repeat(5000),
              "é",
              "日本語の長い文章".repeat(20),
              "～",
              "😀".repeat(17),
              "𠮷野家",
              Character.toString(Character.MAX_CODE_POINT).repeat(17)),
          parsed(
              "octets",
              "binary",
              hex -> ByteBuffer.wrap(HexFormat.of().parseHex(hex)),
              "",
              "00",
              "0000ff",
              "275c7822",
              "61".repeat(300),
              "7f",
              "80",
              "fe" + "ff".repeat(20),
              "ff00",
              "ff".repeat(20)));

  static final List<Sample> NESTED =
      List.of(
          of("numbers", "array<int>", List.of(), Arrays.asList(1, null, Integer.MIN_VALUE)),
          of(
              "grid",
              "array<array<string>>",
              List.of(List.of()),
              Arrays.asList(null, Arrays.asList("", null, "null", "😀"))),
          of(
              "scores",
              "map<string,double>",
              Map.of(),
              Values.row("", -0.0, "鍵", null, "nan", Double.NaN)),
          of(
              "by_number",
              "map<int,array<date>>",
              Map.of(-1, List.of(LocalDate.of(1, 1, 1)), 2, List.of())),
          of(
              "place",
              "struct<name:string,at:struct<x:double,n:bigint>>",
              Values.row("name", null, "at", null),
              Values.row("name", "", "at", Values.row("x", null, "n", null)),
              Values.row("name", "東京", "at", Values.row("x", -1.5, "n", Long.MAX_VALUE))),
          nest("all_in_struct", "struct<%s>", rows -> rows),
          nest(
              "all_in_array",
              "array<struct<%s>>",
              rows -> List.of(rows, Collections.singletonList(null))));

  static final List<Sample> ALL = Stream.concat(SCALARS.stream(), NESTED.stream()).toList();

  static TableSpec table(String name, List<Sample> samples, List<String> partitionBy) {
    return new TableSpec(
        name,
        Stream.concat(
                Stream.of(new Column("id", "int not null")), samples.stream().map(Sample::column))
            .toList(),
        partitionBy);
  }

  /** Row {@code id} has each sample's value of that index, or null; the last row has only nulls. */
  static List<Map<String, Object>> rows(List<Sample> samples) {
    int longest = samples.stream().mapToInt(sample -> sample.values.size()).max().orElseThrow();
    return IntStream.rangeClosed(0, longest)
        .mapToObj(
            id -> {
              Map<String, Object> row = Values.row("id", id);
              samples.forEach(
                  sample -> row.put(sample.column.name(), Iterables.get(sample.values, id, null)));
              return row;
            })
        .toList();
  }

  private static Sample of(String name, String type, Object... values) {
    return new Sample(new Column(name, type), List.of(values));
  }

  private static Sample parsed(
      String name, String type, Function<String, Object> parse, String... texts) {
    return of(name, type, Stream.of(texts).map(parse).toArray());
  }

  private static Sample decimals(int precision, int scale) {
    String most = "9".repeat(precision);
    return parsed(
        "exact" + precision,
        "decimal(%d,%d)".formatted(precision, scale),
        digits -> new BigDecimal(digits).movePointLeft(scale),
        "-" + most,
        "-129",
        "-128",
        "-1",
        "0",
        "127",
        "128",
        "1420",
        most);
  }

  private static Sample times(String name, String type, Function<String, Object> parse) {
    return parsed(
        name,
        type,
        parse,
        "0001-01-01T00:00:00",
        "1582-10-10T12:00:00",
        "1969-12-31T23:00:00",
        "1969-12-31T23:59:59.999999",
        "1970-01-01T00:00:00",
        "1970-01-01T00:00:00.000001",
        "2024-02-29T23:59:59.123456",
        "9999-12-31T23:59:59.999999");
  }

  /** Every scalar sample again, as the fields of a struct. */
  private static Sample nest(String name, String type, Function<List<?>, List<?>> values) {
    String fields =
        SCALARS.stream()
            .map(sample -> sample.column.name() + ":" + sample.column.type())
            .collect(joining(",", "id:int,", ""));
    return new Sample(new Column(name, type.formatted(fields)), values.apply(rows(SCALARS)));
  }
}
