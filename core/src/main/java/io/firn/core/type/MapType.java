package io.firn.core.type;

import java.util.stream.Stream;

/** Distinct keys, each with a value. */
public record MapType(DataType key, DataType value) implements DataType {
  @Override
  public Stream<DataType> leaves() {
    return Stream.concat(key.leaves(), value.leaves());
  }

  @Override
  public String toString() {
    return "map<" + key + "," + value + ">";
  }

  @Override
  public int listDepth() {
    return 1 + value.listDepth();
  }
}
