package io.firn.core.type;

import java.util.stream.Stream;

/** A list of values of one type. */
public record ArrayType(DataType element) implements DataType {
  @Override
  public Stream<DataType> leaves() {
    return element.leaves();
  }

  @Override
  public String toString() {
    return "array<" + element + ">";
  }

  @Override
  public int listDepth() {
    return 1 + element.listDepth();
  }
}
