package io.firn.jobs.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.ingest.ledger.Lanes;
import io.firn.lake.Alteration;
import io.firn.lake.Crawled;
import io.firn.lake.Lake;
import io.firn.sql.statement.Alter;
import io.firn.sql.statement.ObjectName;
import io.firn.sql.statement.Parsed;
import io.firn.sql.statement.Placed;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** ALTER TABLE and DROP TABLE. */
record TableChanges(Errand errand) {

  void alter(Parsed.AlterTable statement) {
    TableName name = statement.name().ownTable(errand.session());
    Alter change = statement.change();
    Runnable check =
        () -> {
          if (!(change instanceof Alter.SetProperties || change instanceof Alter.UnsetProperties)) {
            errand.custody(statement.name()).requireReshapeable(errand.table(statement.name()));
          }
        };
    check.run();
    // A batch that is on its way holds the values of a renamed column under its old name.
    boolean renames =
        change instanceof Alter.RenameColumn
            || (change instanceof Alter.ChangeColumn column
                && !column.old().value().equals(column.next().name().value()));
    errand
        .exclusion()
        .run(
            attempt ->
                errand.parts().streamer().holding(renames ? Set.of(name) : Set.of(), attempt),
            () -> Set.of(name),
            lanes -> {
              check.run();
              Lanes.Lane lane = requireNonNull(lanes.get(name));
              Alteration alteration =
                  new Alteration(lane.table().orElseThrow(() -> errand.noTable(statement.name())));
              apply(change, alteration);
              new Placed<>(alteration, statement.name().place()).check(lane::alter);
            });
  }

  private void apply(Alter change, Alteration table) {
    if (change instanceof Alter.AddColumns add) {
      add.columns()
          .forEach(
              column ->
                  column.name().check(name -> table.add(name, column.type(), column.comment())));
    } else if (change instanceof Alter.DropColumn drop) {
      drop.path().check(table::drop);
    } else if (change instanceof Alter.RenameColumn rename) {
      rename.old().check(old -> table.rename(old, rename.next().value()));
    } else if (change instanceof Alter.ChangeColumn column) {
      changeColumn(column, table);
    } else if (change instanceof Alter.Repartition partition) {
      partition.field().check(partition.adds() ? table::partition : table::unpartition);
    } else if (change instanceof Alter.SetProperties set) {
      AthenaProperties.toIceberg(set.properties(), errand.notes()).forEach(table::set);
    } else {
      ((Alter.UnsetProperties) change)
          .properties()
          .forEach(property -> table.unset(AthenaProperties.removable(property)));
    }
  }

  private static void changeColumn(Alter.ChangeColumn change, Alteration table) {
    Alter.Column next = change.next();
    change.old().check(old -> table.change(old, next.type(), next.comment()));
    if (change.first()) {
      table.move(change.old().value(), null);
    } else if (change.after() != null) {
      change.after().check(after -> table.move(change.old().value(), after));
    }
    next.name().check(name -> table.rename(change.old().value(), name));
  }

  void rename(Parsed.RenameTable statement) {
    TableName from = statement.name().ownTable(errand.session());
    TableName to = statement.to().ownTable(errand.session());
    errand
        .exclusion()
        .run(
            () -> Sets.union(moves(from, to).keySet(), Set.copyOf(moves(from, to).values())),
            lanes -> {
              errand
                  .custody(statement.name())
                  .requireRemovable(errand.table(statement.name()).name());
              Crawled.requireNone(errand.table(statement.name()));
              errand.custody(statement.to()).requireUndeclared(to);
              if (errand.parts().loading().ledger().owes(from)) {
                throw statement
                    .name()
                    .refusal(
                        Code.CONFLICT,
                        "some of its rejects have yet to reach " + from.rejects(),
                        "run the statement again once they have");
              }
              Map<TableName, TableName> moves = moves(from, to);
              moves.forEach(
                  (old, next) ->
                      StatementRights.ofRename(old, next).forEach(errand.rights()::require));
              moves.values().forEach(name -> requireFree(statement.to(), name));
              errand.provideDatabase(to);
              errand.parts().loading().lanes().rename(moves, sql -> {});
            });
  }

  private Map<TableName, TableName> moves(TableName from, TableName to) {
    return Sidings.moves(errand.lake(), from, to);
  }

  private void requireFree(ObjectName at, TableName name) {
    if (errand.isTaken(name)) {
      throw errand.taken(at, name);
    }
  }

  void drop(Parsed.DropTable statement) {
    TableName name = statement.name().ownTable(errand.session());
    errand
        .exclusion()
        .run(
            () -> Exclusion.withLanes(errand.lake(), Stream.of(Lake.identifier(name))),
            lanes -> {
              if (!errand.lake().isHusk(name) && errand.lake().find(name).isEmpty()) {
                if (statement.ifExists() && !errand.isTaken(name)) {
                  return;
                }
                throw errand.noTable(statement.name());
              }
              errand.custody(statement.name()).requireRemovable(name);
              drop(name, lanes.get(name));
              Sidings.NAMES.stream()
                  .map(siding -> siding.apply(name))
                  .filter(siding -> Sidings.isSiding(errand.lake(), siding))
                  .forEach(siding -> errand.notes().add(siding + " stays"));
            });
  }

  /** A table that Firn cannot open has no lane. */
  void drop(TableName name, Lanes.@Nullable Lane lane) {
    if (lane == null) {
      errand.lake().forget(name);
    }
    if (lane == null || !lane.drop()) {
      errand.notes().add("the files of " + name + " were left where they are");
    }
    errand.parts().outputs().tidy(problem -> errand.notes().add(problem.sentence()));
  }
}
