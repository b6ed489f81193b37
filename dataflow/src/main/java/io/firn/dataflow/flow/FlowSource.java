package io.firn.dataflow.flow;

import io.firn.core.error.Place;
import io.firn.core.type.Field;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a script asks of a source.
 *
 * @param unformatted the indexes of the declared columns that are read by the rules of loads alone
 * @param patterns of its files, within the folder that it is bound to
 * @param hasQuery whether the script chooses its rows in another database's SQL
 */
public record FlowSource(
    String name,
    Place at,
    List<Field> declared,
    Set<Integer> unformatted,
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
