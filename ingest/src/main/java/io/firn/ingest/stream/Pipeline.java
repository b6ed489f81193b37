package io.firn.ingest.stream;

import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.RowOperation;
import io.firn.core.project.StreamDefinition;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Scratch;
import io.firn.core.type.DataType;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.RecordReader;
import io.firn.lake.LakeTable;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Takes one batch's records through a stream's transforms, and into parcels. */
final class Pipeline {
  /**
   * Records go on in portions, so that few are in memory. A query costs too much to start for each
   * small one.
   */
  private static final long PORTION_BYTES = 1 << 20;

  private static final long QUERY_PORTION_BYTES = 64 << 20;

  private final String name;
  private final StreamDefinition stream;
  private final Streamer.Parts parts;
  private final Packing packing;
  private final Routing routing;
  private final LoadOptions.NewColumns newColumns;
  private final RecordReader splitter;
  private final Patience patience = new Patience();
  private final LogEnvelopes envelopes;
  private final List<StreamRecord> portion = new ArrayList<>();
  private long portionBytes;
  private final Map<TableName, Optional<LakeTable>> tables = new HashMap<>();
  private final Set<TableName> keyed = new HashSet<>();
  private final Map<TableName, Optional<RecordReader>> readers = new HashMap<>();

  Pipeline(String name, StreamDefinition stream, Streamer.Parts parts, Packing packing) {
    this.name = name;
    this.stream = stream;
    this.parts = parts;
    this.packing = packing;
    this.routing = new Routing(stream);
    this.newColumns = stream.loadOptions().newColumns();
    this.envelopes = new LogEnvelopes(this::wantsEnvelopeKey, packing);
    this.splitter = readerOf(TableDefinition.empty());
  }

  void add(long first, Put put) throws IOException {
    long number = first;
    for (byte[] data : put.records()) {
      for (StreamRecord record :
          unpacked(
              new StreamRecord(++number, put.arrivedMillis(), data, Routing.Address.NONE, true))) {
        portion.add(record);
        portionBytes += record.data().length + 1;
      }
      if (portionBytes >= (stream.select() == null ? PORTION_BYTES : QUERY_PORTION_BYTES)) {
        finish();
      }
    }
  }

  /** Passes on the records that are still in hand. */
  void finish() throws IOException {
    transform(portion);
    portion.clear();
    portionBytes = 0;
  }

  private List<StreamRecord> unpacked(StreamRecord record) {
    return stream.unpack() == null
        ? List.of(record)
        : stream.unpack() == StreamDefinition.Unpack.GZIP
            ? envelopes.gunzip(record)
            : envelopes.open(record);
  }

  /** A plain table gets only the keys of the envelope that it has columns for. */
  private boolean wantsEnvelopeKey(String key) {
    return stream.function() != null
        || stream.select() != null
        || stream.route() != null
        || readerOf(stream.into().get(0)).map(reader -> reader.hasColumn(key)).orElse(true);
  }

  private void transform(List<StreamRecord> given) throws IOException {
    List<StreamRecord> records =
        stream.function() == null
            ? given
            : new FunctionTransform(
                    name, stream.function(), stream.functionRetries(), parts.functions(), packing)
                .apply(given);
    if (stream.select() != null) {
      try (Scratch.Folder folder = parts.loading().scratch().newFolder()) {
        records =
            new SelectTransform(
                    stream,
                    zoneOfRecords(),
                    parts.loading().workshop(),
                    folder.path(),
                    packing,
                    patience)
                .apply(
                    objectsOf(
                        records,
                        readerOf(stream.records()),
                        (record, line) ->
                            admits(record, line, stream.into().get(0), "the stream's 'columns'")));
      }
    } else if (routing.readsRecords()) {
      records = objectsOf(records, splitter, (record, line) -> true);
    }
    records.forEach(this::pack);
  }

  /** A query must see times as the tables would take them, or passing one on would change it. */
  private ZoneId zoneOfRecords() {
    List<ZoneId> zones =
        stream.into().stream()
            .map(table -> tables.computeIfAbsent(table, parts.loading().lake()::find))
            .map(
                table ->
                    table
                        .map(found -> found.layout().definition().zone().normalized())
                        .orElse(ZoneOffset.UTC))
            .distinct()
            .toList();
    if (zones.size() > 1
        && stream.records().fields().stream()
            .flatMap(column -> column.type().leaves())
            .anyMatch(DataType::isTime)) {
      throw new FirnException(
          Code.BAD_DEFINITION,
          Place.of("stream " + name),
          "its tables have different zones, so its 'select' has none to read times in",
          "give the tables one 'zone', or declare those 'columns' as strings");
    }
    return zones.get(0);
  }

  private List<StreamRecord> objectsOf(
      List<StreamRecord> records,
      RecordReader reader,
      BiPredicate<StreamRecord, RecordReader.Line> goesOn) {
    return records.stream()
        .flatMap(
            record ->
                linesOf(record, reader).stream()
                    .filter(line -> goesOn.test(record, line))
                    .map(line -> record.part(line)))
        .toList();
  }

  private List<RecordReader.Line> linesOf(StreamRecord record, RecordReader reader) {
    try {
      return reader.read(record.data());
    } catch (BadText e) {
      packing.reject(
          record,
          Code.BAD_ROW,
          stream.function() == null
              ? e
              : new BadText(
                  "in the reply of the function " + stream.function() + ", " + e.getMessage(),
                  e.fix()));
      return List.of();
    }
  }

  private void pack(StreamRecord record) {
    Routing.Destination destination;
    try {
      destination = routing.destinationOf(record);
      requireKey(destination);
    } catch (BadText e) {
      packing.reject(record, Code.NOT_ROUTED, e);
      return;
    }
    TableName table = destination.table();
    Optional<RecordReader> reader = readerOf(table);
    // A table that is made meanwhile must not ignore keys that no one has kept.
    LoadOptions.NewColumns choice =
        reader.isEmpty() && stream.newColumns() == StreamDefinition.NewKeys.KEEP
            ? LoadOptions.NewColumns.FAIL
            : newColumns;
    for (RecordReader.Line line : linesOf(record, reader.orElse(splitter))) {
      if (choice == LoadOptions.NewColumns.ADD
          || reader.isEmpty()
          || admits(record, line, table, table.toString())) {
        packing.addRow(table, choice, destination.operation().marking(line.json()));
      }
    }
  }

  /** Throws {@link BadText} if a record asks for a change that its table has no key for. */
  private void requireKey(Routing.Destination destination) {
    TableName name = destination.table();
    // A stream that upserts waits for its key to be mended, since none of its records can land.
    if (destination.operation() != RowOperation.INSERT
        && stream.mode() == StreamDefinition.Mode.APPEND
        && !keyed.contains(name)) {
      Optional<LakeTable> table = tables.computeIfAbsent(name, parts.loading().lake()::find);
      if (table.isPresent() || stream.loadOptions(name).key().isEmpty()) {
        stream.checkKeying(
            name,
            table.map(found -> found.layout().definition()).orElseGet(TableDefinition::empty));
      }
      keyed.add(name);
    }
  }

  /** Deals with the keys that some columns lack, and says whether the rest of the line goes on. */
  private boolean admits(
      StreamRecord record, RecordReader.Line line, TableName table, String owner) {
    try {
      if (!line.hasColumn()) {
        throw new BadText(
            "no key of the record is a column of " + owner,
            line.extras().containsKey("logEvents")
                ? "set 'unpack: cloudwatch-logs' on the stream"
                : "send an object whose keys are those columns");
      }
      if (!line.extras().isEmpty() && stream.newColumns() == StreamDefinition.NewKeys.FAIL) {
        throw new BadText(
            "the record has "
                + Words.quoteAll(line.extras().keySet())
                + ", for which there is no column in "
                + owner,
            "add the columns, or set 'new-columns' to keep");
      }
      if (!line.extras().isEmpty() && stream.newColumns() != StreamDefinition.NewKeys.IGNORE) {
        packing.keepExtras(table, record, line);
      }
      return true;
    } catch (BadText e) {
      packing.reject(record.part(line), Code.COLUMNS_DIFFER, e);
      return false;
    }
  }

  /** Empty if the table is yet to be made. */
  private Optional<RecordReader> readerOf(TableName table) {
    return readers.computeIfAbsent(
        table,
        unused ->
            tables
                .computeIfAbsent(table, parts.loading().lake()::find)
                .map(found -> readerOf(found.layout().definition())));
  }

  private RecordReader readerOf(TableDefinition table) {
    return new RecordReader(Columns.of(stream.into().get(0), table, stream.loadOptions()));
  }
}
