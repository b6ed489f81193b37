package io.firn.jobs.dataflow;

import static io.firn.core.type.Scalar.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import io.firn.core.Glob;
import io.firn.core.Json;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.Destination;
import io.firn.core.project.Encoding;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.SinkBinding;
import io.firn.core.project.StorePath;
import io.firn.core.settings.Binder;
import io.firn.core.type.Field;
import io.firn.dataflow.flow.FlowDialect;
import io.firn.dataflow.flow.FlowSink;
import io.firn.engine.CsvStyle;
import io.firn.engine.QueryRun;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.output.FileOutput;
import io.firn.ingest.output.RowOrigin;
import io.firn.ingest.output.Staged;
import io.firn.jobs.batch.JobOutput;
import io.firn.sql.query.Statement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where and how one sink writes: what its binding says, and else what its script does. */
record SinkTarget(FlowSink sink, Destination destination, CsvStyle style) {
  /** Throws {@link BadText} if the two do not go together. */
  static SinkTarget of(FlowSink sink, SinkBinding binding, FlowValues values) {
    ObjectNode settings =
        Json.MAPPER
            .<ObjectNode>valueToTree(binding)
            .remove(List.of("to", "file", "encoding", "escape", "null-value"));
    FlowDialect script = sink.dialect();
    boolean isOneFile = false;
    if (binding.to() == null) {
      if (sink.changesByKey()
          && binding.mode() != null
          && binding.mode() != LoadOptions.Mode.UPSERT) {
        throw new BadText(
            "the sink changes rows by key, and its 'mode' is " + binding.mode().word(),
            "remove the 'mode'");
      }
      if (sink.changesByKey() && sink.clears()) {
        throw new BadText(
            "a sink that both truncates and changes rows by key is not supported",
            "remove one from the script");
      }
      if (sink.changesByKey() || binding.mode() == LoadOptions.Mode.UPSERT) {
        settings.put("mode", "upsert").set("key", Json.MAPPER.valueToTree(sink.keys()));
      }
    } else {
      isOneFile = toFiles(sink, binding, values, settings);
    }
    if (!settings.has("mode") && !isOneFile) {
      settings.put("mode", sink.clears() ? "overwrite" : "append");
    }
    settings.put("overwrite-scope", sink.clears() ? "table" : "partitions");
    Destination destination = bind(settings);
    Encoding encoding = binding.encoding() == null ? script.encoding() : binding.encoding();
    CsvStyle style =
        new CsvStyle(
            sink.quotesAll(),
            FlowDialect.escape(binding.escape() == null ? script.escape() : binding.escape()),
            Optional.ofNullable(binding.nullValue())
                .orElse(requireNonNullElse(script.nullValue(), "")),
            encoding == null ? UTF_8 : encoding.charset(),
            script.isCrLf());
    if (!style.charset().equals(UTF_8)
        && binding.to() != null
        && (destination.format() != Destination.Format.CSV
            || destination.compression() != Destination.Compression.NONE)) {
      throw new BadText(
          "only CSV that is not compressed can be in " + encoding, "remove the 'encoding'");
    }
    return new SinkTarget(sink, destination, style);
  }

  Staged stage(JobOutput output, QueryRun run, Path scratch) throws IOException {
    Statement rows = new Statement(sink.rows(), sink.columns());
    if (destination.into() == null) {
      FileOutput plain = output.files();
      if (sink.clears() && sink.file() != null && destination.mode() == null) {
        requireAlone(plain.path());
      }
      return output
          .parts()
          .outputs()
          .stage(
              new FileOutput(
                  plain.shown(),
                  plain.path(),
                  plain.export().styled(style),
                  plain.manner(),
                  plain.sparesAppends() && !sink.clears()),
              run,
              rows,
              scratch,
              output.attempt().cancellation());
    }
    if (!sink.changesByKey()) {
      return output.stage(run, rows, RowOrigin.FLOW, scratch);
    }
    List<Field> marked =
        Stream.concat(sink.columns().stream(), Stream.of(new Field("action", STRING))).toList();
    return output.stage(
        run, new Statement(sink.rows(), marked), RowOrigin.FLOW_OF_CHANGES, scratch);
  }

  /** Adds the settings of files, and says whether they are one. */
  private static boolean toFiles(
      FlowSink sink, SinkBinding binding, FlowValues values, ObjectNode settings) {
    if (sink.changesByKey()) {
      throw new BadText(
          "the sink changes rows by key, which files do not allow", "bind it 'into' a table");
    }
    StorePath path = values.path(requireNonNull(binding.to()), binding.file());
    // A path that names a file wins over the script's name.
    boolean isNamed =
        binding.file() != null
            || path.path()
                .matches("(?is).*\\.(csv|tsv|txt|json|jsonl|ndjson|parquet)(\\.gz|\\.zst)?");
    if (!isNamed) {
      path = FlowValues.within(path, requireNonNullElse(sink.file(), ""));
    }
    boolean isOneFile = isNamed || sink.file() != null;
    String name = Ascii.toLowerCase(path.path()).replaceFirst("\\.(gz|zst)$", "");
    if (isOneFile && !name.matches("(?s)(.*/)?[^/=]+\\.[a-z][a-z0-9]*")) {
      throw new BadText(
          "the file's name " + Words.quote(path.toString()) + " has no extension",
          "end it with one, such as .csv");
    }
    settings.put("to", path + (isOneFile || path.toString().endsWith("/") ? "" : "/"));
    if (binding.format() == null
        && !(isOneFile && name.matches("(?s).*\\.(csv|tsv|json|jsonl|ndjson|parquet)"))) {
      settings.put("format", format(sink, name, isOneFile));
    }
    if (binding.compression() == null
        && sink.compression() != null
        && !path.path().matches("(?s).*\\.(gz|zst)")) {
      settings.put("compression", compression(sink.compression(), bind(settings)));
    }
    if (binding.partitionBy().isEmpty()) {
      settings.set("partition-by", Json.MAPPER.valueToTree(sink.partitionBy()));
    }
    if (bind(settings).format() == Destination.Format.CSV) {
      Optional.ofNullable(sink.dialect().delimiter())
          .ifPresent(mark -> settings.putIfAbsent("delimiter", TextNode.valueOf(mark.toString())));
      Optional.ofNullable(sink.dialect().header())
          .ifPresent(header -> settings.putIfAbsent("header", BooleanNode.valueOf(header)));
    }
    return isOneFile;
  }

  private static String format(FlowSink sink, String name, boolean isOneFile) {
    String format =
        name.matches("(?s).*\\.(avro|orc|xml|xlsx?)")
            ? name.substring(name.lastIndexOf('.') + 1)
            : requireNonNullElse(sink.format(), isOneFile ? "csv" : "parquet");
    if (!format.matches("csv|json|parquet")) {
      throw new BadText(
          "writing the format " + Words.quote(format) + " is not supported",
          "give the sink a 'format' of csv, json or parquet, and its file a name to match");
    }
    return format;
  }

  private static String compression(String wanted, Destination files) {
    if (!wanted.matches("none|uncompressed|gzip|zstd")
        && !(wanted.equals("snappy") && files.format() == Destination.Format.PARQUET)) {
      throw new BadText(
          "the script's compression " + Words.quote(wanted) + " is not supported for these files",
          "give the sink a 'compression' of none, gzip or zstd");
    }
    return wanted.equals("uncompressed") ? "none" : wanted;
  }

  /** Data Factory would delete the folder's other files, and Firn replaces only the named one. */
  private void requireAlone(Path file) throws IOException {
    List<Path> others = new ArrayList<>();
    FileFinder.walk(Glob.under(requireNonNull(file.getParent()), ""), folder -> {}, others::add);
    others.removeIf(other -> other.equals(file) || FileFinder.isPassedOver(other));
    if (!others.isEmpty()) {
      throw new FirnException(
          Code.UNSUPPORTED,
          sink.at(),
          "the sink "
              + sink.name()
              + " names one file and truncates its folder, which also holds "
              + Collections.min(others),
          "give it a folder of its own, or 'mode: overwrite' to replace just its file");
    }
  }

  private static Destination bind(ObjectNode settings) {
    try {
      return Binder.bind(settings, Destination.class, Place::of);
    } catch (FirnException e) {
      throw new BadText(e.problem().cause(), e.problem().fix());
    }
  }

  /** Two sinks may share only a folder, by both appending to it. */
  void requireApartFrom(SinkTarget other) {
    Destination theirs = other.destination;
    boolean shares =
        (destination.to() != null && theirs.to() != null)
            ? destination.to().holds(theirs.to()) || theirs.to().holds(destination.to())
            : destination.into() != null && destination.into().equals(theirs.into());
    if (shares && (destination.into() != null || destination.overwrites() || theirs.overwrites())) {
      throw new BadText(
          "the sinks " + other.sink.name() + " and " + sink.name() + " write to the same place",
          "give each its own, or put their rows together with union");
    }
  }
}
