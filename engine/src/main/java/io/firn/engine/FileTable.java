package io.firn.engine;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.firn.core.type.Field;
import io.firn.sql.query.Pushdown;
import io.firn.sql.tree.DuckDbPrinter;
import io.firn.sql.tree.DuckDbText;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Exprs;
import io.firn.sql.tree.Op;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Files that a query reads as one table.
 *
 * @param converted none if they are Parquet and read in place. Otherwise these hold the rows of
 *     all, each followed by the number of its file, from 1.
 */
public record FileTable(List<Field> columns, List<File> files, List<Path> converted) {
  /**
   * One of the files. A column that neither it nor its folders hold is null.
   *
   * @param stored its own columns, in its order and by the table's names
   * @param keys the text of the columns that its folders give, or empty for a null
   */
  public record File(
      Path path, long bytes, List<Field> stored, Map<String, Optional<String>> keys) {}

  /** Files that have just these columns. */
  public static FileTable of(List<Path> files, List<Field> columns) {
    return new FileTable(
        columns,
        files.stream()
            .map(file -> new File(file, file.toFile().length(), columns, Map.of()))
            .toList(),
        List.of());
  }

  /** The SELECT of some of its files, under its own column names. */
  String rows(List<File> chosen) {
    if (chosen.isEmpty()) {
      return "SELECT " + values(column -> "NULL") + " WHERE false";
    }
    if (!converted.isEmpty()) {
      String number = "t" + files.get(0).stored.size();
      return select(files, converted, number + " - 1", 1) + among(number, chosen);
    }
    // DuckDB would cast the values of all files that it reads together to the first one's types.
    return Multimaps.index(chosen, File::stored).asMap().values().stream()
        .map(alike -> select(List.copyOf(alike), paths(alike), "CAST(file_index AS BIGINT)", 0))
        .collect(joining(" UNION ALL "));
  }

  /** The clause that keeps only the converted rows of some files. */
  String among(String number, List<File> chosen) {
    Set<File> wanted = Set.copyOf(chosen);
    return chosen.size() == files.size()
        ? ""
        : IntStream.range(0, files.size())
            .filter(i -> wanted.contains(files.get(i)))
            .mapToObj(i -> Integer.toString(i + 1))
            .collect(joining(", ", " WHERE " + number + " IN (", ")"));
  }

  /** For each file, what its folders give a column. */
  static List<String> keys(Field column, List<File> files, UnaryOperator<String> quoted) {
    return files.stream()
        .map(
            file ->
                file.keys.getOrDefault(column.name(), Optional.empty()).map(quoted).orElse("NULL"))
        .toList();
  }

  /** What reading some of its files opens. */
  List<Path> paths(Collection<File> chosen) {
    return converted.isEmpty() ? chosen.stream().map(File::path).toList() : converted;
  }

  private String select(List<File> alike, List<Path> paths, String index, int moreColumns) {
    List<String> names = Lists.transform(alike.get(0).stored, Field::name);
    return "SELECT %s FROM %s AS source(%s)"
        .formatted(
            values(
                column -> {
                  if (!names.contains(column.name())) {
                    return keyOf(column, alike, index);
                  }
                  String own = "t" + names.indexOf(column.name());
                  // Converted files all have a column that one had, and the others' folders fill
                  // it.
                  return alike.stream().anyMatch(file -> file.keys.containsKey(column.name()))
                      ? "coalesce(%s, CAST(%s AS %s))"
                          .formatted(
                              own, keyOf(column, alike, index), DuckDbText.type(column.type()))
                      : own;
                }),
            DuckDb.readParquet(paths.stream()),
            IntStream.range(0, names.size() + moreColumns)
                .mapToObj(i -> "t" + i)
                .collect(joining(", ")));
  }

  private String values(Function<Field, String> sql) {
    return columns.stream()
        .map(
            column ->
                "CAST(%s AS %s) AS %s"
                    .formatted(
                        sql.apply(column),
                        DuckDbText.type(column.type()),
                        DuckDbText.name(column.name())))
        .collect(joining(", "));
  }

  /** The list is cast once, and not each row's value. */
  private static String keyOf(Field column, List<File> files, String index) {
    List<String> values = keys(column, files, DuckDbText::string);
    return Set.copyOf(values).size() == 1
        ? values.get(0)
        : "CAST([%s] AS %s[])[%s + 1]"
            .formatted(String.join(", ", values), DuckDbText.type(column.type()), index);
  }

  /** The files whose folders do not rule out a row that meets a query's conditions. */
  List<File> matching(Pushdown.Filter filter, Supplier<DuckDb> db) {
    Map<Expr, Field> keys = new HashMap<>();
    filter
        .fieldNames()
        .forEach(
            (column, name) -> {
              if (files.stream().allMatch(file -> file.keys.containsKey(name))) {
                keys.put(column, new Field(name, column.type()));
              }
            });
    List<Expr> conditions =
        filter.conditions().stream()
            .flatMap(FileTable::conjuncts)
            .filter(
                condition ->
                    condition
                        .replace(
                            part ->
                                Optional.ofNullable(keys.get(part))
                                    .map(key -> Exprs.nullOf(key.type())))
                        .isConstant())
            .toList();
    if (conditions.isEmpty() || keys.isEmpty() || files.isEmpty()) {
      return files;
    }
    DuckDbPrinter printer = new DuckDbPrinter();
    String values =
        keys.entrySet().stream()
            .map(
                key ->
                    "CAST(%s AS %s) AS %s"
                        .formatted(
                            keyOf(key.getValue(), files, "range"),
                            DuckDbText.type(key.getValue().type()),
                            printer.print(key.getKey())))
            .collect(joining(", "));
    try {
      return DuckDb.statements(db.get().root())
          .list(
              "SELECT range FROM (SELECT range, %s FROM range(%s)) WHERE %s ORDER BY 1"
                  .formatted(values, files.size(), printer.print(Exprs.allOf(conditions))),
              row -> files.get(row.getInt(1)));
    } catch (EngineException e) {
      // The query itself reports this, if a row ever gets there.
      return files;
    }
  }

  private static Stream<Expr> conjuncts(Expr condition) {
    return condition instanceof Expr.Call call && call.op() == Op.AND
        ? call.children().stream().flatMap(FileTable::conjuncts)
        : Stream.of(condition);
  }
}
