package io.firn.sql.convert;

import java.time.ZoneId;

/**
 * What is known of how a column's values are written.
 *
 * @param zone the zone of times that name none
 * @param guessed whether the type was inferred from only part of the input. Text such as 007 is
 *     then refused, because it shows that the guess was wrong.
 */
public record Spelling(ZoneId zone, boolean guessed) {}
