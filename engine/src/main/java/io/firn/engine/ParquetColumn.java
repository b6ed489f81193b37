package io.firn.engine;

import io.firn.core.type.DataType;

/**
 * A column of a Parquet file.
 *
 * @param type the type that a new table would give it
 * @param readAs the type in which none of its values is altered; for nanoseconds that is text
 */
public record ParquetColumn(String name, DataType type, DataType readAs) {}
