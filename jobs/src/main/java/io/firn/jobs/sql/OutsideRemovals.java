package io.firn.jobs.sql;

import com.google.common.collect.Maps;
import io.firn.core.TableName;
import io.firn.core.access.Rights;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.engine.Cancellation;
import io.firn.ingest.Loader;
import io.firn.jobs.live.Live;
import io.firn.lake.Crawled;
import io.firn.lake.Lake;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;

/** Holds other engines' drops and renames to the rules and the locks of SQL's. */
public record OutsideRemovals(Loader.Parts parts, Supplier<Live> live) {
  public void drop(TableIdentifier table, Runnable drop) {
    remove(table, () -> Stream.of(table), drop);
  }

  /** The table's rejects and extras go with it. */
  public void rename(TableIdentifier from, TableIdentifier to, Rights rights, Runnable rename) {
    remove(
        from,
        () ->
            Stream.concat(
                Stream.of(from, to),
                sidings(from, to).entrySet().stream()
                    .flatMap(move -> Stream.of(move.getKey(), move.getValue()))
                    .map(Lake::identifier)),
        () -> {
          forbidding(
              () ->
                  Exclusion.withLanes(parts.lake(), Stream.of(from))
                      .forEach(name -> parts.lake().find(name).ifPresent(Crawled::requireNone)));
          Map<TableName, TableName> sidings = sidings(from, to);
          sidings.forEach(
              (old, next) -> {
                StatementRights.ofRename(old, next).forEach(rights::require);
                if (parts.lake().isHusk(next) || parts.lake().find(next).isPresent()) {
                  throw new AlreadyExistsException("%s would become %s, which exists", old, next);
                }
              });
          rename.run();
          parts.lanes().rename(sidings, sql -> {});
          Exclusion.withLanes(parts.lake(), Stream.of(to))
              .forEach(name -> parts.lake().find(name).ifPresent(parts.ledger()::follow));
        });
  }

  private Map<TableName, TableName> sidings(TableIdentifier from, TableIdentifier to) {
    Optional<TableName> old = Lake.nameOf(from);
    Optional<TableName> next = Lake.nameOf(to);
    return old.isEmpty() || next.isEmpty()
        ? Map.of()
        : Maps.filterKeys(
            Sidings.moves(parts.lake(), old.get(), next.get()), name -> !name.equals(old.get()));
  }

  private void remove(
      TableIdentifier table, Supplier<Stream<TableIdentifier>> names, Runnable change) {
    new Exclusion(parts, new Cancellation())
        .run(
            () -> Exclusion.withLanes(parts.lake(), names.get()),
            lanes -> {
              forbidding(
                  () ->
                      Lake.nameOf(table)
                          .ifPresent(new Custody(live.get(), Place.of(table))::requireRemovable));
              change.run();
            });
  }

  private static void forbidding(Runnable check) {
    try {
      check.run();
    } catch (FirnException e) {
      throw new ForbiddenException(e, "%s", e.problem().sentence());
    }
  }
}
