package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.ExactJson;
import io.firn.core.Json;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.StreamDefinition;
import io.firn.core.type.Field;
import io.firn.engine.Queries;
import io.firn.engine.QuerySink;
import io.firn.engine.ResultValues;
import io.firn.engine.RowSource;
import io.firn.ingest.read.JsonReader;
import io.firn.ingest.read.SourceFile;
import io.firn.ingest.write.Rejects;
import io.firn.ingest.write.Workshop;
import io.firn.ingest.write.Written;
import io.firn.lake.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Gives records the stream's {@code columns} by the usual rules, and runs its query on them. */
record SelectTransform(
    StreamDefinition stream,
    ZoneId zone,
    Workshop.Parts parts,
    Path folder,
    Sidings sidings,
    Patience patience) {
  /** Takes records that are each one line of JSON. */
  List<StreamRecord> apply(List<StreamRecord> records) throws IOException {
    List<StreamRecord> rows = new ArrayList<>();
    for (List<StreamRecord> alike :
        records.stream()
            .collect(
                Collectors.groupingBy(
                    StreamRecord::address, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      select(alike, rows);
    }
    return rows;
  }

  private void select(List<StreamRecord> records, List<StreamRecord> all) throws IOException {
    Layout layout = Layout.of(stream.records().in(zone));
    List<StreamRecord> rows = new ArrayList<>();
    Written written;
    try {
      written = convert(records, layout);
      if (!written.files().isEmpty()) {
        parts
            .queries()
            .run(
                requireNonNull(stream.select()),
                new Queries.Draft(StreamDefinition.RECORDS, layout, written.files(), null, false),
                sink(records.get(0), rows));
      }
    } catch (FirnException e) {
      if (e.problem().code().kind() != Code.Kind.DATA) {
        throw e;
      }
      // A record that the query fails on must not hold up the others.
      List<List<StreamRecord>> halves = patience.halves(records);
      for (List<StreamRecord> half : halves) {
        select(half, all);
      }
      if (halves.isEmpty()) {
        Problem why = Patience.blame(e.problem(), records.size());
        records.forEach(
            record ->
                sidings.reject(
                    record,
                    why.code(),
                    new BadText("the stream's 'select' fails: " + why.cause(), why.fix())));
      }
      return;
    }
    for (RowSource.Staged staged : written.rejects()) {
      for (Problem problem : Rejects.read(staged)) {
        StreamRecord record =
            records.get(Math.toIntExact(requireNonNull(problem.place().line())) - 1);
        sidings.reject(
            record,
            new Problem(
                problem.code(),
                problem.place().atLine(record.number()),
                problem.cause(),
                problem.fix()));
      }
    }
    sidings.drop(
        Math.max(
            0,
            written.results().values().stream().mapToLong(Written.Result::rows).sum()
                - rows.size()));
    all.addAll(rows);
  }

  private Written convert(List<StreamRecord> records, Layout layout) throws IOException {
    LoadOptions options =
        stream
            .loadOptions()
            .with(ExactJson.object().put("new-columns", "ignore").set("checks", ExactJson.array()));
    Workshop workshop =
        Workshop.ofRecords(parts, StreamDefinition.RECORDS, options, Workshop.Effect.ADDS, folder);
    LinesFile file = new LinesFile(workshop.newPath());
    try (file) {
      records.forEach(record -> file.add(record.data()));
    }
    Written written =
        workshop.write(
            layout,
            JsonReader.ofRecords(
                new SourceFile(
                    1, sidings.placeOf(records.get(0)), file.path(), Files.size(file.path()))));
    if (!written.failures().isEmpty()) {
      throw new FirnException(List.copyOf(written.failures().values()));
    }
    return written;
  }

  private static QuerySink sink(StreamRecord first, List<StreamRecord> rows) {
    return new QuerySink() {
      private List<Field> fields = List.of();

      @Override
      public void columns(List<Field> columns) {
        fields = columns;
      }

      @Override
      public void row(List<JsonNode> values) {
        ObjectNode row = ExactJson.object();
        for (int i = 0; i < values.size(); i++) {
          row.set(fields.get(i).name(), ResultValues.asInFile(values.get(i), fields.get(i).type()));
        }
        rows.add(
            new StreamRecord(
                StreamRecord.NO_NUMBER,
                first.arrivedMillis(),
                Json.write(row).getBytes(UTF_8),
                first.address(),
                false));
      }
    };
  }
}
