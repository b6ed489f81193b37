package io.firn.core.type;

/** A name with a type: a field of a struct, or a column of a result. */
public record Field(String name, DataType type) {}
