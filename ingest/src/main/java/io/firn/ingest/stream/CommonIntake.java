package io.firn.ingest.stream;

import io.firn.core.project.StreamDefinition;
import io.firn.core.state.Locks;
import io.firn.core.state.SharedLocks;
import io.firn.core.state.Statements;
import io.firn.ingest.ledger.Parcel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * The log of a stream that all servers share, in the state database. It gives one order to the puts
 * of all of them, and stores a put with its key.
 *
 * @param log tells the stream from a later one of its name
 */
record CommonIntake(String name, String log, Streamer.Parts parts) implements Intake {
  private static final int PUTS_PER_READ = 1_000;
  private static final long BYTES_PER_READ = 8 << 20;

  /** The number after the last record, and the bytes that are yet to be packed. */
  record Fill(long end, long bytes) {}

  /** The lock whose holder is deleting a stream, which then takes no puts. */
  static String ending(String name) {
    return Locks.on("ending", name);
  }

  @Override
  public Accepted put(StreamDefinition stream, String key, List<byte[]> records) {
    Put put = new Put(parts.clock().millis(), key, records);
    byte[] encoded = put.encode();
    return parts
        .state()
        .transact(
            sql -> {
              Fill fill = fill(sql);
              Long earlier = key.isEmpty() ? null : keysFrom(key).get(key);
              if (earlier != null) {
                return new Accepted(records.size(), earlier + 1, true);
              }
              if (SharedLocks.isHeld(sql, ending(name))) {
                throw Conduit.gone(name);
              }
              Intake.requireRoom(name, stream, fill.bytes);

              sql.run(
                  "INSERT INTO stream_puts VALUES (?, ?, ?, ?)",
                  name,
                  fill.end,
                  put.arrivedMillis(),
                  encoded);
              sql.run(
                  "UPDATE streams SET common_end = ?, common_bytes = ? WHERE name = ?",
                  fill.end + records.size(),
                  fill.bytes + encoded.length,
                  name);
              if (!key.isEmpty()) {
                StreamBook.keep(
                    sql,
                    name,
                    key,
                    fill.end,
                    parts.clock().instant().plus(parts.keepPutKeys().get()));
              }
              return new Accepted(records.size(), fill.end + 1, false);
            });
  }

  private Fill fill(Statements sql) {
    return sql.first(
            "SELECT common_end, common_bytes FROM streams WHERE name = ? AND log = ?",
            row -> new Fill(row.getLong(1), row.getLong(2)),
            name,
            log)
        .orElseThrow(() -> Conduit.gone(name));
  }

  @Override
  public Map<String, Long> keysFrom(String start) {
    return parts.state().read(sql -> StreamBook.keys(sql, name, start));
  }

  /** So it is if a server has stopped between packing and delivering. */
  @Override
  public boolean isDue(StreamDefinition stream) {
    return parts
        .state()
        .read(
            sql ->
                !Parcel.owedBy(sql, name, StreamBook.COMMON).isEmpty()
                    || sql.first(
                            "SELECT arrived_at FROM stream_puts WHERE stream = ? ORDER BY"
                                + " first_record LIMIT 1",
                            row -> row.getLong(1),
                            name)
                        .filter(
                            since -> Intake.isDue(stream, fill(sql).bytes, since, parts.clock()))
                        .isPresent());
  }

  /** In portions, since the visitor may take long, and no transaction may stay open meanwhile. */
  @Override
  public Segments.Slice read(long from, long bytes, Segments.Visitor visitor) throws IOException {
    Segments.Slice slice = new Segments.Slice();
    slice.end = from;
    for (long end = end(); slice.end < end && slice.bytes < bytes; ) {
      List<ByteBuffer> puts = portion(slice.end, Math.min(BYTES_PER_READ, bytes - slice.bytes));
      if (puts.isEmpty()) {
        throw Conduit.gone(name);
      }
      for (ByteBuffer encoded : puts) {
        slice.bytes += encoded.remaining();
        Put put = Put.decode(encoded);
        visitor.visit(slice.end, put);
        slice.end += put.records().size();
        slice.lastArrivalMillis = put.arrivedMillis();
      }
    }
    return slice;
  }

  /** The puts from a record on that start within some bytes. */
  private List<ByteBuffer> portion(long from, long bytes) {
    return parts
        .state()
        .read(
            sql ->
                sql.list(
                    "SELECT put FROM (SELECT first_record, put, sum(length(put)) OVER (ORDER BY"
                        + " first_record) - length(put) AS start FROM stream_puts WHERE stream = ?"
                        + " AND first_record >= ? ORDER BY first_record LIMIT ?) AS next WHERE"
                        + " start < ? ORDER BY first_record",
                    row -> ByteBuffer.wrap(row.getBytes(1)),
                    name,
                    from,
                    PUTS_PER_READ,
                    bytes));
  }

  @Override
  public void packing(Statements sql, Segments.Slice slice) {
    sql.run("DELETE FROM stream_puts WHERE stream = ? AND first_record < ?", name, slice.end);
    sql.run("UPDATE streams SET common_bytes = common_bytes - ? WHERE name = ?", slice.bytes, name);
  }

  @Override
  public void packed(long position) {
    // Nothing is kept in memory.
  }

  @Override
  public void release(long position, long restSinceMillis) {
    // The puts went when they were packed.
  }

  @Override
  public void startSegment() {
    // Each put is a row of its own.
  }

  @Override
  public long end() {
    return parts.state().read(this::fill).end;
  }

  @Override
  public long bytes() {
    return parts.state().read(this::fill).bytes;
  }

  @Override
  public void close() {
    // It holds nothing open.
  }
}
