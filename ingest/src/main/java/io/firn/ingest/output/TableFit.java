package io.firn.ingest.output;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.project.ColumnDefinition;
import io.firn.core.project.Destination;
import io.firn.core.project.Keying;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.lake.Evolution;
import io.firn.lake.LakeTable;
import io.firn.lake.Layout;
import io.firn.sql.query.Statement;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Exprs;
import io.firn.sql.tree.Query;
import io.firn.sql.tree.Relation;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The table that a query's rows are written for: as it is, with more columns, or yet to be made.
 * Columns are matched by name or alias, in any case.
 *
 * @param table empty if it is yet to be made
 * @param added the columns that it must first be given
 */
record TableFit(Optional<LakeTable> table, Layout layout, List<String> added) {
  /** Throws {@link BadText} if the rows do not suit the table, as do all methods. */
  static TableFit of(Optional<LakeTable> table, Statement rows, Destination to) {
    if (table.isEmpty()) {
      TableDefinition wanted =
          new TableDefinition(
              TableDefinition.untraced().with(storable(rows, name -> true)).columns(),
              to.partitionBy(),
              to.key(),
              to.orderBy(),
              ZoneId.of("UTC"),
              false,
              List.of(),
              null);
      for (int i = 0; i < to.partitionBy().size(); i++) {
        wanted.checkPartitioning(to.partitionBy().get(i), to.partitionBy().subList(0, i));
      }
      wanted.checkKey();
      wanted.checkOrder();
      return new TableFit(table, Layout.of(wanted), List.of());
    }
    TableDefinition current = table.get().layout().definition();
    Keying.checkAgrees(current, to.key());
    if (!to.partitionBy().isEmpty()
        && !Set.copyOf(to.partitionBy()).equals(Set.copyOf(current.partitionBy()))) {
      throw new BadText(
          "the table is "
              + (current.partitionBy().isEmpty()
                  ? "not partitioned"
                  : "partitioned by " + Joiner.on(", ").join(current.partitionBy()))
              + ", unlike what 'partition-by' says",
          "leave 'partition-by' out, or change the table");
    }
    List<Field> extra =
        to.newColumns() == LoadOptions.NewColumns.IGNORE
            ? List.of()
            : storable(rows, name -> columnFor(name, current).isEmpty());
    if (extra.isEmpty()) {
      return new TableFit(table, table.get().layout(), List.of());
    }
    if (to.newColumns() == LoadOptions.NewColumns.FAIL) {
      throw new BadText(
          "the table has no column " + Words.quote(extra.get(0).name()),
          Words.didYouMean(
              extra.get(0).name(),
              current.columns().keySet(),
              "name it with AS, leave it out, or set 'new-columns' to add or ignore"));
    }
    Map<String, ColumnDefinition> columns = new LinkedHashMap<>(current.columns());
    columns.putAll(current.with(extra).columns());
    return new TableFit(
        table,
        new Evolution(table.get(), current.with(columns)).layout(),
        Lists.transform(extra, Field::name));
  }

  /** The rows in the table's columns and types. Their marks stay at their ends. */
  Query arrange(Statement rows, RowOrigin origin, Destination to) {
    TableDefinition definition = layout.definition();
    ZoneId zone = origin.zoneFor(definition);
    int beyond = origin.marks();
    List<Expr.Column> given = rows.query().columns();
    Map<String, Expr> values = new HashMap<>();
    for (int i = 0; i < given.size() - beyond; i++) {
      Optional<String> column = columnFor(rows.result().get(i).name(), definition);
      if (column.isPresent() && values.put(column.get(), given.get(i)) != null) {
        throw twice(column.get());
      }
    }
    List<Field> fields = new ArrayList<>(definition.fields());
    List<Expr> row = new ArrayList<>();
    for (Field column : fields) {
      if (!values.containsKey(column.name())
          && to.missingColumns() == LoadOptions.MissingColumns.FAIL) {
        throw new BadText(
            "the rows have no column " + Words.quote(column.name()),
            "select it, or set 'missing-columns: \"null\"'");
      }
      row.add(
          new ExactValues(column.name(), zone)
              .as(values.getOrDefault(column.name(), Exprs.nullOf(column.type())), column.type()));
    }
    row.addAll(given.subList(given.size() - beyond, given.size()));
    fields.addAll(rows.result().subList(given.size() - beyond, given.size()));
    List<Query.Output> outputs = new ArrayList<>();
    row.forEach(
        value ->
            outputs.add(
                new Query.Output(new Expr.Column("new" + outputs.size(), value.type()), value)));
    return new Statement(Query.Select.of(outputs, new Relation.Derived(rows.query())), fields)
        .storedAs(fields, zone)
        .query();
  }

  private static Optional<String> columnFor(String name, TableDefinition table) {
    return Optional.of(name.toLowerCase(Locale.ROOT))
        .filter(table.columns()::containsKey)
        .or(
            () ->
                table.columns().entrySet().stream()
                    .filter(
                        column ->
                            column.getValue().aliases().stream().anyMatch(name::equalsIgnoreCase))
                    .map(Map.Entry::getKey)
                    .findFirst());
  }

  /** Some of the query's columns, as a table would have them. */
  private static List<Field> storable(Statement rows, Predicate<String> wanted) {
    Map<String, Field> columns = new LinkedHashMap<>();
    List<Field> chosen =
        rows.result().stream().filter(column -> wanted.test(column.name())).toList();
    for (Field column : new Statement(rows.query(), chosen).storableResult()) {
      String name = column.name().toLowerCase(Locale.ROOT);
      TableDefinition.checkColumnName(name);
      // Stored in DDL's spelling, a type meets the same limits as a declared one.
      if (columns.put(name, new Field(name, DataType.parse(column.type().toString()))) != null) {
        throw twice(name);
      }
    }
    if (columns.size() > TableDefinition.MAX_COLUMNS) {
      throw new BadText(
          "there are more than " + Words.count(TableDefinition.MAX_COLUMNS, "column"),
          "put some in a struct");
    }
    return List.copyOf(columns.values());
  }

  private static BadText twice(String name) {
    return new BadText("two columns are named " + Words.quote(name), "rename one of them");
  }
}
