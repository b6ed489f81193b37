package io.firn.lake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.ColumnDefinition;
import io.firn.core.project.Partitioning;
import io.firn.core.project.Plan.Action;
import io.firn.core.project.Plan.Detail;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The steps from a table as it is to a definition. Nothing changes before {@link #commit}. */
public final class Evolution {
  private final LakeTable table;
  private final Transaction transaction;
  private final List<Detail> details = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();

  public Evolution(LakeTable table, TableDefinition wanted) {
    this.table = table;
    this.transaction = new BaseTable(table.operations(), table.name().toString()).newTransaction();
    TableDefinition current = table.layout().definition();
    // A column cannot go while it partitions the table, nor partition it before it is there.
    List<Partitioning> kept =
        current.partitionBy().stream()
            .filter(
                field ->
                    wanted.partitionBy().contains(field) && keepsValues(field.column(), wanted))
            .toList();
    repartition(current.partitionBy(), kept, Action.DELETE);
    changeColumns(current, wanted);
    reorder(wanted);
    repartition(wanted.partitionBy(), kept, Action.CREATE);
    changeProperties(current, wanted);
    NestedNames.findReused(table.metadata().schemas(), transaction.table().schema())
        .ifPresent(
            field ->
                refuse(
                    field,
                    "a nested field cannot change its type, or take the name of a dropped one",
                    "give the new field another name"));
  }

  public List<Detail> details() {
    return details;
  }

  /** Why the change cannot be made at all. */
  public List<Problem> problems() {
    return problems;
  }

  public void commit() {
    synchronized (table.operations()) {
      transaction.commitTransaction();
    }
  }

  /** The layout that the table will have. */
  public Layout layout() {
    return Layout.of(((HasTableOperations) transaction.table()).operations().current());
  }

  private void changeProperties(TableDefinition current, TableDefinition wanted) {
    Detail.between("zone", current.zone(), wanted.zone())
        .map(
            detail ->
                new Detail(
                    detail.action(),
                    detail.text() + " (rows that are loaded keep their local times)",
                    null))
        .forEach(details::add);
    current.checks().stream()
        .filter(check -> !wanted.checks().contains(check))
        .forEach(check -> details.add(new Detail(Action.DELETE, "check: " + check, null)));
    wanted.checks().stream()
        .filter(check -> !current.checks().contains(check))
        .forEach(check -> details.add(new Detail(Action.CREATE, "check: " + check, null)));
    wanted
        .columns()
        .forEach(
            (name, column) ->
                Detail.between(
                        "aliases of " + name,
                        Optional.ofNullable(current.columns().get(name))
                            .map(ColumnDefinition::aliases)
                            .orElse(List.of()),
                        column.aliases())
                    .forEach(details::add));
    UpdateProperties update = transaction.updateProperties().remove(Layout.INFERRED_PROPERTY);
    Layout.properties(wanted).forEach(update::set);
    update.commit();
  }

  private boolean keepsValues(String column, TableDefinition wanted) {
    return evolves(
        table.layout().schema().findType(column),
        iceberg(requireNonNull(wanted.columns().get(column)).dataType()));
  }

  private static boolean evolves(Type from, Type to) {
    return to.isPrimitiveType()
        ? TypeUtil.isPromotionAllowed(from, to.asPrimitiveType())
        : from.typeId() == to.typeId()
            && (!from.isMapType() || from.asMapType().keyType().equals(to.asMapType().keyType()))
            && (from.isStructType() || evolves(content(from).type(), content(to).type()))
            && (!from.isStructType()
                || to.asStructType().fields().stream()
                    .anyMatch(field -> from.asStructType().field(field.name()) != null));
  }

  private void repartition(List<Partitioning> fields, List<Partitioning> kept, Action action) {
    for (Partitioning field : fields) {
      if (!kept.contains(field)) {
        details.add(new Detail(action, "partition-by: " + field, null));
        UpdatePartitionSpec spec = transaction.updateSpec();
        (action == Action.DELETE
                ? spec.removeField(term(field))
                : spec.addField(
                    Layout.partitionName(field, transaction.table().schema()), term(field)))
            .commit();
      }
    }
  }

  private void changeColumns(TableDefinition current, TableDefinition wanted) {
    UpdateSchema update = transaction.updateSchema().allowIncompatibleChanges();
    changeFields(
        update, null, table.layout().schema().asStruct(), Layout.of(wanted).schema().asStruct());
    wanted
        .columns()
        .forEach(
            (name, column) -> {
              boolean isNew = !current.columns().containsKey(name) || !keepsValues(name, wanted);
              boolean wasRequired =
                  !isNew && requireNonNull(current.columns().get(name)).required();
              if (column.required()
                  && !wasRequired
                  && (isNew
                      ? !table.plan(Expressions.alwaysTrue()).isEmpty()
                      : !table.plan(Expressions.isNull(name)).isEmpty())) {
                refuse(
                    name,
                    "it cannot be 'not null', as rows that are in the table may have no value for"
                        + " it",
                    "leave 'not null' out");
              } else if (!isNew && column.required() != wasRequired) {
                details.add(
                    new Detail(
                        column.required() ? Action.CREATE : Action.DELETE,
                        "column " + name + ": not null",
                        null));
                var unused =
                    column.required()
                        ? update.requireColumn(name)
                        : update.makeColumnOptional(name);
              }
            });
    update.commit();
  }

  private void changeFields(
      UpdateSchema update, @Nullable String parent, Types.StructType from, Types.StructType to) {
    String prefix = parent == null ? "" : parent + ".";
    for (Types.NestedField old : from.fields()) {
      String path = prefix + old.name();
      Types.NestedField field = to.field(old.name());
      if (field != null && evolves(old.type(), field.type())) {
        changeType(update, path, old.type(), field.type());
      } else {
        Detail.between(
                "column " + path, athena(old.type()), field == null ? null : athena(field.type()))
            .forEach(detail -> details.add(detail.losing(table.name() + "." + path)));
        update.deleteColumn(path);
      }
    }
    for (Types.NestedField field : to.fields()) {
      Types.NestedField old = from.field(field.name());
      if (old == null) {
        Detail.between(
                "column " + prefix + field.name(),
                null,
                athena(field.type()) + (field.isRequired() ? " not null" : ""))
            .forEach(details::add);
      }
      if (old == null || !evolves(old.type(), field.type())) {
        var unused =
            field.isRequired()
                ? update.addRequiredColumn(parent, field.name(), field.type())
                : update.addColumn(parent, field.name(), field.type());
      }
    }
  }

  private void changeType(UpdateSchema update, String path, Type from, Type to) {
    if (from.isStructType()) {
      changeFields(update, path, from.asStructType(), to.asStructType());
    } else if (from.isNestedType()) {
      Types.NestedField part = content(from);
      changeType(update, path + "." + part.name(), part.type(), content(to).type());
    } else if (!from.equals(to)) {
      Detail.between("column " + path, athena(from), athena(to)).forEach(details::add);
      update.updateColumn(path, to.asPrimitiveType());
    }
  }

  private void reorder(TableDefinition wanted) {
    UpdateSchema update = transaction.updateSchema();
    reorder(update, "", table.layout().schema().asStruct(), Layout.of(wanted).schema().asStruct());
    update.commit();
  }

  private void reorder(UpdateSchema update, String prefix, @Nullable Type old, Type wanted) {
    if (wanted.isStructType()) {
      List<String> order = names(wanted);
      List<String> before = old != null && old.isStructType() ? names(old) : List.of();
      if (!before.stream()
          .filter(order::contains)
          .toList()
          .equals(order.stream().filter(before::contains).toList())) {
        details.add(
            new Detail(
                Action.UPDATE,
                "order of columns: "
                    + order.stream()
                        .filter(name -> !name.equals(TableDefinition.LOAD_COLUMN))
                        .map(name -> prefix + name)
                        .collect(joining(", ")),
                null));
      }
      Lists.reverse(order).forEach(name -> update.moveFirst(prefix + name));
    }
    if (wanted.isNestedType()) {
      for (Types.NestedField field : wanted.asNestedType().fields()) {
        reorder(
            update,
            prefix + field.name() + ".",
            old != null && old.typeId() == wanted.typeId()
                ? old.asNestedType().fieldType(field.name())
                : null,
            field.type());
      }
    }
  }

  /** An array's element or a map's value. */
  private static Types.NestedField content(Type container) {
    return container.asNestedType().fields().get(container.isMapType() ? 1 : 0);
  }

  private static List<String> names(Type struct) {
    return struct.asStructType().fields().stream().map(Types.NestedField::name).toList();
  }

  private static Term term(Partitioning field) {
    return switch (field.transform()) {
      case IDENTITY -> Expressions.ref(field.column());
      case YEAR -> Expressions.year(field.column());
      case MONTH -> Expressions.month(field.column());
      case DAY -> Expressions.day(field.column());
      case HOUR -> Expressions.hour(field.column());
      case BUCKET -> Expressions.bucket(field.column(), field.size());
      case TRUNCATE -> Expressions.truncate(field.column(), field.size());
    };
  }

  private static Type iceberg(DataType type) {
    return IcebergTypes.toIceberg(type, new AtomicInteger());
  }

  private static String athena(Type type) {
    return IcebergTypes.toAthena(type).toString();
  }

  private void refuse(String column, String cause, String fix) {
    problems.add(
        new Problem(Code.BAD_DEFINITION, Place.of(table.name()).inColumn(column), cause, fix));
  }
}
