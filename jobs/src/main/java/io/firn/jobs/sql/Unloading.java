package io.firn.jobs.sql;

import io.firn.core.Choice;
import io.firn.core.error.Code;
import io.firn.core.state.Lock;
import io.firn.core.state.Scratch;
import io.firn.engine.Export;
import io.firn.engine.QueryRun;
import io.firn.engine.QuerySink;
import io.firn.engine.QueryStats;
import io.firn.ingest.output.FileOutput;
import io.firn.ingest.output.Staged;
import io.firn.sql.query.Refusals;
import io.firn.sql.query.Statement;
import io.firn.sql.statement.Parsed;
import io.firn.sql.statement.Placed;
import io.firn.sql.statement.Property;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** UNLOAD. Its folder appears whole or not at all. */
record Unloading(Errand errand) {
  private static final List<String> PROPERTIES =
      List.of("format", "compression", "field_delimiter", "partitioned_by");

  QueryStats run(Parsed.Unload statement, QuerySink sink) {
    Map<String, Property> properties = Property.byKey(statement.properties());
    Export export = export(properties, statement.to());
    Locations locations = new Locations(errand.parts(), errand.rights());
    FileOutput files =
        new FileOutput(
            statement.to().value(),
            statement.to().read(locations::forFiles),
            export,
            FileOutput.Manner.APPEND,
            true);
    try (Scratch.Folder scratch = errand.parts().loading().scratch().newFolder();
        Staged staged =
            errand
                .parts()
                .queries()
                .within(errand.request(), run -> stage(statement, files, run, scratch.path()));
        Lock unused = errand.exclusion().definitions()) {
      statement.to().read(locations::forFiles);
      errand.rights().trail().note(errand.rights(), "write " + statement.to().value(), true);
      String folder = statement.to().value().replaceFirst("/*$", "/");
      staged.files().forEach(key -> sink.file(folder + key));
      staged.publish(errand.deed());
      return staged.stats();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Staged stage(Parsed.Unload statement, FileOutput files, QueryRun run, Path scratch) {
    Statement rows = errand.analyze(statement.query(), run);
    Statement stored =
        rows.storedAs(Errand.columnsOf(rows, List.of(), statement.query()), ZoneOffset.UTC);
    Refusals.at(statement.query(), () -> files.export().check(stored));
    return errand
        .parts()
        .outputs()
        .stage(files, run, stored, scratch, errand.request().cancellation());
  }

  private static Export export(Map<String, Property> properties, Placed<String> to) {
    properties.values().stream()
        .filter(given -> !PROPERTIES.contains(given.key()))
        .findFirst()
        .ifPresent(
            given -> {
              throw given.unknown(PROPERTIES);
            });
    Export.Format format =
        Choice.parse(
            Export.Format.class,
            Optional.ofNullable(properties.get("format"))
                .orElseThrow(
                    () ->
                        to.refusal(
                            Code.BAD_SQL,
                            "UNLOAD needs a format",
                            "add format = 'PARQUET', 'JSON' or 'TEXTFILE'"))
                .oneOf("parquet", "json", "textfile"));
    Property delimiter = properties.get("field_delimiter");
    if (delimiter != null
        && (format != Export.Format.TEXTFILE
            || !delimiter.text().value().matches("[^\\r\\n\\x00\\\\N]"))) {
      throw delimiter.refusal(
          Code.BAD_SQL,
          "must be one character, and is only for a TEXTFILE",
          "give one such as ',' or '\\t', or leave it out");
    }
    return new Export(
        format,
        Optional.ofNullable(properties.get("compression"))
            .map(
                given ->
                    format == Export.Format.PARQUET
                        ? given.oneOf("gzip", "snappy", "zstd", "none")
                        : given.oneOf("gzip", "zstd", "none"))
            .orElse("gzip"),
        delimiter == null ? "\u0001" : delimiter.text().value(),
        false,
        Stream.ofNullable(properties.get("partitioned_by"))
            .flatMap(given -> given.array().stream())
            .map(column -> column.value().toLowerCase(Locale.ROOT))
            .distinct()
            .toList());
  }
}
