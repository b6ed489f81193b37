package io.firn.bench;

/** A column, with its type as a project spells it. */
record Column(String name, String type) {}
