package io.firn.lake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.ColumnDefinition;
import io.firn.core.project.Partitioning;
import io.firn.core.project.Plan.Action;
import io.firn.core.project.Plan.Detail;
import io.firn.core.project.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The steps from a table as it is to a definition. Nothing changes before {@link #commit}. */
public final class Evolution {
  private final LakeTable table;
  private final Transaction transaction;

  /** The table as it is, but for the renames. */
  private final Layout renamed;

  private final List<Detail> details = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();

  public Evolution(LakeTable table, TableDefinition wanted) {
    this.table = table;
    this.transaction = new BaseTable(table.operations(), table.name().toString()).newTransaction();
    details.addAll(ColumnRenames.make(transaction, wanted.renamedColumns()));
    this.renamed = details.isEmpty() ? table.layout() : layout();
    TableDefinition current = renamed.definition();
    // A column cannot go while it partitions the table, nor partition it before it is there.
    List<Partitioning> kept =
        current.partitionBy().stream()
            .filter(
                field ->
                    wanted.partitionBy().contains(field) && keepsValues(field.column(), wanted))
            .toList();
    repartition(current.partitionBy(), kept, Action.DELETE);
    // Nor can it go, or be made optional, while it is in the key.
    boolean keepsKey =
        Set.copyOf(current.key()).equals(Set.copyOf(wanted.key()))
            && wanted.key().stream()
                .filter(wanted.columns()::containsKey)
                .allMatch(column -> keepsValues(column, wanted));
    if (!keepsKey) {
      transaction.updateSchema().setIdentifierFields(List.of()).commit();
    }
    changeColumns(current, wanted);
    if (!keepsKey && problems.isEmpty()) {
      changeKey(current.key(), wanted.key());
    }
    reorder(wanted);
    repartition(wanted.partitionBy(), kept, Action.CREATE);
    changeProperties(current, wanted);
    try {
      FormerPartitions.requireKept(table, transaction.table().schema());
    } catch (BadText e) {
      problems.add(e.at(Code.BAD_DEFINITION, Place.of(table.name())));
    }
  }

  public List<Detail> details() {
    return details;
  }

  public static boolean isRename(Detail detail) {
    return detail.text().contains(ColumnRenames.WORDS);
  }

  /** Why the change cannot be made at all. */
  public List<Problem> problems() {
    return problems;
  }

  /** Takes the table from the SQL that made it. */
  public void disown() {
    transaction.updateProperties().remove(Blank.OWNER_PROPERTY).commit();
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

  private void changeKey(List<String> current, List<String> wanted) {
    transaction.updateSchema().setIdentifierFields(wanted).commit();
    String warning =
        wanted.isEmpty() || table.snapshot().isEmpty()
            ? ""
            : " (rows that share this key all stay, until an upsert replaces them with one)";
    Detail.between(
            "key",
            Strings.emptyToNull(String.join(", ", current)),
            Strings.emptyToNull(String.join(", ", wanted)))
        .forEach(detail -> details.add(new Detail(detail.action(), detail.text() + warning, null)));
  }

  private void changeProperties(TableDefinition current, TableDefinition wanted) {
    Detail.between("order-by", current.orderBy(), wanted.orderBy()).forEach(details::add);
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
    return TypeChange.evolves(
        renamed.schema().findType(column),
        TypeChange.iceberg(requireNonNull(wanted.columns().get(column)).dataType()));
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
    new TypeChange(table.name(), update, details)
        .ofFields(null, renamed.schema().asStruct(), Layout.of(wanted).schema().asStruct());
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
                      : !table.plan(Expressions.isNull(nameNow(name))).isEmpty())) {
                boolean isKey = wanted.key().contains(name);
                refuse(
                    name,
                    "it cannot be "
                        + (isKey ? "in the key" : "'not null'")
                        + ", as rows that are in the table may have no value for it",
                    isKey
                        ? "give those rows a value or delete them, and run OPTIMIZE on the table"
                        : "leave 'not null' out");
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

  private String nameNow(String column) {
    return table.layout().schema().findColumnName(renamed.schema().findField(column).fieldId());
  }

  private void reorder(TableDefinition wanted) {
    UpdateSchema update = transaction.updateSchema();
    reorder(update, "", renamed.schema().asStruct(), Layout.of(wanted).schema().asStruct());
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

  private static List<String> names(Type struct) {
    return struct.asStructType().fields().stream().map(Types.NestedField::name).toList();
  }

  static Term term(Partitioning field) {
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

  private void refuse(String column, String cause, String fix) {
    problems.add(
        new Problem(Code.BAD_DEFINITION, Place.of(table.name()).inColumn(column), cause, fix));
  }
}
