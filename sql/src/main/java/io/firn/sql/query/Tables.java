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
}
