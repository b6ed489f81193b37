package io.firn.dataflow.flow;

import io.firn.core.error.Place;
import io.firn.core.type.Field;
import java.time.Instant;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a script asks of a source.
 *
 * @param isUnformatted whether the column at an index is read by the rules of loads alone
 * @param patterns of its files, within the folder that it is bound to
 * @param hasQuery whether the script chooses its rows in another database's SQL
 */
public record FlowSource(
    String name,
    Place at,
    List<Field> declared,
    IntPredicate isUnformatted,
    boolean drifts,
    boolean infersTypes,
    boolean validates,
    boolean mayBeMissing,
    List<String> patterns,
    @Nullable Instant modifiedAfter,
    @Nullable Instant modifiedBefore,
    boolean hasQuery,
    long skipLines,
    FlowDialect dialect) {}
