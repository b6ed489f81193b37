package io.firn.core.project;

import io.firn.core.settings.Setting;
import io.firn.core.type.DataType;
import java.util.List;

/** A column of a table. Its type alone may stand for it. */
public record ColumnDefinition(
    @Setting("An Athena type, with 'not null' if every row needs a value.") ColumnType type,
    @Setting("Other names that files have for the column.") List<String> aliases) {
  public static ColumnDefinition parse(String text) {
    return new ColumnDefinition(ColumnType.parse(text), List.of());
  }

  public DataType dataType() {
    return type.dataType();
  }

  public boolean required() {
    return type.required();
  }
}
