package io.firn.ingest.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.ingest.read.CsvLayout;
import io.firn.sql.convert.Sign;
import io.firn.sql.convert.Spelling;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a file was read. It is stored with a load that has rejects, so that a replay gives their text
 * the same meaning.
 *
 * @param options those that were not at their defaults
 * @param csv null if the rejects' text is JSON
 */
public record Reading(
    ObjectNode options,
    @Nullable CsvLayout csv,
    Spelling.Custom custom,
    Map<String, Set<Sign>> signs) {}
