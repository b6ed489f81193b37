package io.firn.core.project;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.type.DataType;

/** A type, and whether nulls are refused. */
public record ColumnType(DataType dataType, boolean required) {
  public static ColumnType parse(String text) {
    String bare = text.replaceFirst("(?i)\\snot\\s+null\\s*$", "");
    return new ColumnType(DataType.parse(bare), !bare.equals(text));
  }

  @JsonValue
  @Override
  public String toString() {
    return dataType + (required ? " not null" : "");
  }
}
