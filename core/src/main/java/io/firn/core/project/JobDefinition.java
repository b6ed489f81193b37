package io.firn.core.project;

import io.firn.core.settings.Setting;
import org.jspecify.annotations.Nullable;

/** A named piece of work. */
public record JobDefinition(
    @Setting("Loads files into a table.") LoadJob load,
    @Setting("The most runs at a time; more wait their turn.") @Nullable Concurrency concurrency) {}
