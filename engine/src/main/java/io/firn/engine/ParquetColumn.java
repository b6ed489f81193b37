package io.firn.engine;

import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.UNKNOWN;

import io.firn.core.type.DataType;

/**
 * A column of a Parquet file.
 *
 * @param type the type that a new table would give it
 * @param readAs the type in which none of its values is altered; for nanoseconds that is text
 */
public record ParquetColumn(String name, DataType type, DataType readAs) {
  /** Its type, but unknown where it is Parquet's null type, so that another file may decide. */
  public DataType stated() {
    return readAs.withLeaves(leaf -> leaf == UNKNOWN ? STRING : leaf).equals(type) ? readAs : type;
  }
}
