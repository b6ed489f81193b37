package io.firn.core.project;

import io.firn.core.settings.Setting;

/** A named piece of work. */
public record JobDefinition(@Setting("Loads files into a table.") LoadJob load) {}
