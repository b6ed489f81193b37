package io.firn.ingest;

import io.firn.core.TableName;
import io.firn.core.project.LoadOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Files to load into one table.
 *
 * @param force whether to load files that would be held
 * @param dryRun whether to do all but commit
 * @param isWhole whether an overwrite is asked for as it stands, rather than by its files' arrival
 * @param rule the rule that started the job itself
 */
public record LoadRequest(
    List<Arrival> files,
    TableName table,
    LoadOptions options,
    boolean force,
    boolean dryRun,
    boolean isWhole,
    @Nullable String rule,
    @Nullable String job) {}
