package io.firn.core.type;

import java.util.Locale;

/** The types that have no parameters. Timestamps hold microseconds. */
public enum Scalar implements DataType {
  BOOLEAN,
  INT,
  BIGINT,
  FLOAT,
  DOUBLE,
  DATE,
  TIMESTAMP,
  TIMESTAMPTZ,
  STRING,
  BINARY,
  /** The type of a bare NULL in SQL; no column has it. */
  UNKNOWN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
