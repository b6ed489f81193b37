package io.firn.ingest.stream;

import com.google.common.util.concurrent.Striped;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.StreamDefinition;
import io.firn.core.state.Statements;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A stream's log in this home. */
final class DiskIntake implements Intake {
  /** Left free, so that what was accepted can still be written to its table. */
  private static final long RESERVE_BYTES = 512 << 20;

  private static final long NOTHING_WAITS = Long.MAX_VALUE;

  private final String name;
  private final Streamer.Parts parts;
  private final Segments segments;
  private final StreamLog log;
  private final NavigableMap<String, Long> keys = new ConcurrentSkipListMap<>();
  private final Striped<Lock> turns = Striped.lazyWeakLock(1024);
  private final AtomicLong waitingBytes = new AtomicLong();
  private final AtomicLong waitingSinceMillis = new AtomicLong(Long.MIN_VALUE);

  private Segments.@Nullable Slice beingPacked;
  private volatile long lastPutMillis;
  private volatile long lastBatchBytes;

  DiskIntake(String name, Streamer.Parts parts, Segments segments, long position)
      throws IOException {
    this.name = name;
    this.parts = parts;
    this.segments = segments;
    this.log = new StreamLog(segments, parts.disk(), parts.points(), position);
    Segments.Slice waiting = read(position, Long.MAX_VALUE, (first, put) -> {});
    keys.putAll(waiting.keys);
    waitingBytes.set(waiting.bytes);
  }

  @Override
  public Accepted put(StreamDefinition stream, String key, List<byte[]> records) {
    if (key.isEmpty()) {
      return append(stream, key, records);
    }
    Lock turn = turns.get(key);
    turn.lock();
    try {
      Long earlier = keysFrom(key).get(key);
      return earlier == null
          ? append(stream, key, records)
          : new Accepted(records.size(), earlier + 1, true);
    } finally {
      turn.unlock();
    }
  }

  /** Keys move from memory to the database, so memory is asked first. */
  @Override
  public Map<String, Long> keysFrom(String start) {
    Map<String, Long> found = new HashMap<>(keys.subMap(start, start + "~"));
    found.putAll(parts.state().read(sql -> StreamBook.keys(sql, name, start)));
    return found;
  }

  private Accepted append(StreamDefinition stream, String key, List<byte[]> records) {
    Intake.requireRoom(name, stream, waitingBytes.get());
    if (parts.disk().room(segments.folder()) < RESERVE_BYTES) {
      throw new FirnException(
          Code.THROTTLED,
          Place.of(name),
          "the server's disk has less than 512 MiB free",
          "send the records again once there is room");
    }
    Put put = new Put(parts.clock().millis(), key, records);
    long first = log.append(put);
    waitingBytes.addAndGet(put.bytes());
    if (!key.isEmpty()) {
      keys.put(key, first);
    }
    lastPutMillis = put.arrivedMillis();
    waitingSinceMillis.accumulateAndGet(put.arrivedMillis(), Math::min);
    return new Accepted(records.size(), first + 1, false);
  }

  @Override
  public boolean isDue(StreamDefinition stream) {
    long since = waitingSinceMillis.get();
    return since != NOTHING_WAITS
        && (Intake.isDue(stream, waitingBytes.get(), since, parts.clock())
            || hasBurstEnded(stream));
  }

  /** What is left of a burst that filled a batch need not wait for records that are not coming. */
  private boolean hasBurstEnded(StreamDefinition stream) {
    return lastBatchBytes >= stream.flushSize().bytes()
        && parts.clock().millis() - lastPutMillis > stream.flushEvery().duration().toMillis() / 10;
  }

  @Override
  public Segments.Slice read(long from, long bytes, Segments.Visitor visitor) throws IOException {
    return segments.read(from, log.end(), bytes, visitor);
  }

  @Override
  public void packing(Statements sql, Segments.Slice slice) {
    beingPacked = slice;
  }

  @Override
  public void packed(long position) throws IOException {
    Segments.Slice slice = beingPacked;
    beingPacked = null;
    if (slice == null || slice.end != position) {
      return;
    }
    lastBatchBytes = slice.bytes;
    if (slice.lost == 0) {
      waitingBytes.addAndGet(-slice.bytes);
    } else {
      waitingBytes.set(read(slice.end, Long.MAX_VALUE, (first, put) -> {}).bytes);
    }
  }

  @Override
  public void release(long position, long restSinceMillis) {
    keys.values().removeIf(first -> first < position);
    log.trim(position);
    waitingSinceMillis.set(NOTHING_WAITS);
    if (position < log.end()) {
      waitingSinceMillis.accumulateAndGet(restSinceMillis, Math::min);
    }
  }

  @Override
  public void startSegment() {
    log.startSegment();
  }

  @Override
  public long end() {
    return log.end();
  }

  @Override
  public long bytes() {
    return log.bytes();
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
