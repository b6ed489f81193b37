package io.firn.lake;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.project.ColumnType;
import io.firn.core.project.Partitioning;
import io.firn.core.project.Plan;
import io.firn.core.project.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * One ALTER TABLE. Each step throws {@link BadText} if it cannot be made, and nothing changes
 * before {@link #commit}.
 */
public final class Alteration {
  private final LakeTable table;
  private final Transaction transaction;

  /** The table no longer counts as one that a load made up, and may make anew. */
  public Alteration(LakeTable table) {
    this.table = table;
    this.transaction = new BaseTable(table.operations(), table.name().toString()).newTransaction();
    unset(Layout.INFERRED_PROPERTY);
  }

  /** A table's Iceberg properties. */
  public static Map<String, String> properties(LakeTable table) {
    return table.metadata().properties();
  }

  public void set(String property, String value) {
    transaction.updateProperties().set(property, value).commit();
  }

  public void unset(String property) {
    transaction.updateProperties().remove(property).commit();
  }

  public void add(String name, ColumnType type, @Nullable String comment) {
    requireFree(name);
    if (type.required()) {
      throw new BadText("a new column cannot be NOT NULL", "leave NOT NULL out");
    }
    if (schema().columns().size() >= TableDefinition.MAX_COLUMNS) {
      throw new BadText(
          "a table can have at most " + Words.count(TableDefinition.MAX_COLUMNS, "column"),
          "put some in a struct");
    }
    transaction
        .updateSchema()
        .addColumn(null, name, TypeChange.iceberg(type.dataType()), comment)
        .commit();
  }

  /** Adds and widens columns, so that the table has a schema that was worked out from its own. */
  void unite(Schema wanted) {
    transaction.updateSchema().unionByNameWith(wanted).commit();
    checkState(schema().sameSchema(wanted), "the field ids of %s changed", table.name());
  }

  /** Drops a column, or a field within one. */
  public void drop(String given) {
    String path = find(given);
    int id = schema().findField(path).fieldId();
    if (transaction.table().spec().fields().stream().anyMatch(field -> field.sourceId() == id)) {
      throw new BadText(
          "the table is partitioned by " + Words.quote(path),
          "first use ALTER TABLE ... DROP PARTITION FIELD");
    }
    if (schema().identifierFieldIds().contains(id) || isOrder(path)) {
      throw new BadText(
          Words.quote(path)
              + " is "
              + (isOrder(path) ? "the table's 'order-by'" : "in the table's key"),
          "first change that, in the table's project");
    }
    Integer parent = TypeUtil.indexParents(schema().asStruct()).get(id);
    if (parent == null
        ? table.layout().definition().columns().size() == 1
        : !(schema().findType(parent) instanceof Types.StructType struct
            && struct.fields().size() > 1)) {
      throw new BadText(
          Words.quote(path) + " is all that there is of its table or its column", "drop that");
    }
    transaction.updateSchema().deleteColumn(path).commit();
    FormerPartitions.requireKept(table, schema());
  }

  public void rename(String given, String name) {
    String old = find(given);
    if (!old.equalsIgnoreCase(name)) {
      requireFree(name);
      transaction.updateSchema().renameColumn(old, name).commit();
      if (isOrder(old)) {
        set(Layout.ORDER_PROPERTY, name);
      }
    }
  }

  /** Widens a column's type. A comment that is not given stays, and so does NOT NULL. */
  public void change(String given, ColumnType type, @Nullable String comment) {
    Types.NestedField column = schema().findField(find(given));
    Type wanted = TypeChange.iceberg(type.dataType());
    UpdateSchema update = transaction.updateSchema();
    List<Plan.Detail> details = new ArrayList<>();
    boolean evolves = TypeChange.evolves(column.type(), wanted);
    if (evolves) {
      new TypeChange(table.name(), update, details).ofType(column.name(), column.type(), wanted);
    }
    if (!evolves || details.stream().anyMatch(detail -> detail.loses() != null)) {
      throw new BadText(
          "the type " + IcebergTypes.toAthena(column.type()) + " cannot become " + type.dataType(),
          "only widen int to bigint, float to double or a decimal's precision, or add fields to a"
              + " struct");
    }
    if (type.required() && column.isOptional()) {
      throw new BadText("a column cannot become NOT NULL", "leave NOT NULL out");
    }
    (comment == null ? update : update.updateColumnDoc(column.name(), comment)).commit();
  }

  /** Moves a column after another, or else to the front. */
  public void move(String given, @Nullable String after) {
    String name = find(given);
    if (after != null && find(after).equals(name)) {
      throw new BadText("a column cannot come after itself", "name another");
    }
    UpdateSchema update = transaction.updateSchema();
    (after == null ? update.moveFirst(name) : update.moveAfter(name, find(after))).commit();
  }

  /** Rows that are in the table stay as they were partitioned. */
  public void partition(Partitioning field) {
    TableDefinition definition = table.layout().definition();
    definition.checkPartitioning(field, definition.partitionBy());
    transaction
        .updateSpec()
        .caseSensitive(false)
        .addField(Layout.partitionName(field, schema()), Evolution.term(field))
        .commit();
  }

  public void unpartition(Partitioning field) {
    List<Partitioning> fields = table.layout().definition().partitionBy();
    if (!fields.contains(field)) {
      throw new BadText(
          "the table is not partitioned by " + field,
          fields.isEmpty()
              ? "leave it as it is"
              : "name one of " + Words.quoteAll(Lists.transform(fields, Partitioning::toString)));
    }
    transaction.updateSpec().caseSensitive(false).removeField(Evolution.term(field)).commit();
  }

  public void commit() {
    synchronized (table.operations()) {
      transaction.commitTransaction();
    }
  }

  private boolean isOrder(String column) {
    return column.equalsIgnoreCase(table.layout().definition().orderBy());
  }

  private Schema schema() {
    return transaction.table().schema();
  }

  private String find(String path) {
    Types.NestedField field = schema().caseInsensitiveFindField(path);
    if (field == null || path.equals(TableDefinition.LOAD_COLUMN)) {
      Set<String> names = table.layout().definition().columns().keySet();
      throw new BadText(
          field == null
              ? "the table has no column " + Words.quote(path)
              : "the column '_load' is Firn's own",
          Words.didYouMean(path, names, "use one of " + Words.quoteAll(names)));
    }
    return schema().findColumnName(field.fieldId());
  }

  private void requireFree(String name) {
    TableDefinition.checkColumnName(name);
    if (schema().caseInsensitiveFindField(name) != null
        || transaction.table().spec().fields().stream()
            .anyMatch(field -> field.name().equals(name))) {
      throw new BadText(
          "the table already has a column or a partition field " + Words.quote(name),
          "choose another name");
    }
  }
}
