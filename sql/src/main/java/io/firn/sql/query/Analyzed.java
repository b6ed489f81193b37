package io.firn.sql.query;

import io.firn.sql.tree.Query;
import java.util.List;
import java.util.Optional;

/** A query with the user's names for its columns, where they have one. */
record Analyzed(Query query, List<Optional<String>> names) {}
