package io.firn.sql.query;

import io.firn.core.TableName;
import io.firn.core.type.Field;
import java.util.List;
import java.util.Optional;

/** The tables that a statement may name. */
public interface Tables {
  /** A table's columns, {@code _load} included. */
  Optional<List<Field>> columns(TableName table);

  List<TableName> names();

  /** Just one table. */
  static Tables of(TableName only, List<Field> columns) {
    return new Tables() {
      @Override
      public Optional<List<Field>> columns(TableName table) {
        return Optional.of(columns).filter(unused -> table.equals(only));
      }

      @Override
      public List<TableName> names() {
        return List.of(only);
      }
    };
  }
}
