package io.firn.ingest.stream;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.event.Alert;
import io.firn.core.project.StreamDefinition;
import io.firn.core.state.Disk;
import io.firn.core.state.Lock;
import io.firn.core.state.Shelf;
import io.firn.core.state.Statements;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/** One log of a stream, with its delivery. A log on disk is opened when it is first needed. */
final class OpenStream implements Conduit {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);
  private static final int FAILURES_BEFORE_ALERT = 3;

  private final String name;
  private final Streamer.Parts parts;
  private final Segments segments;
  private final String home;
  private final Shelf shelf;
  private final Path parcels;
  private final BooleanSupplier serves;

  /** Puts share it; closing takes it whole. */
  private final ReadWriteLock door = new ReentrantReadWriteLock();

  private final Object delivering = new Object();
  private final Closer held = Closer.create();

  private boolean isShut;
  private boolean isClosed;
  private volatile @Nullable Intake intake;
  private volatile @Nullable Problem trouble;
  private volatile long retryAtMillis;
  private int failures;

  private OpenStream(
      String name,
      Streamer.Parts parts,
      Segments segments,
      String home,
      Shelf shelf,
      String folder,
      BooleanSupplier serves) {
    this.name = name;
    this.parts = parts;
    this.segments = segments;
    this.home = home;
    this.shelf = shelf;
    this.parcels = segments.folder().resolve(folder);
    this.serves = serves;
  }

  static OpenStream onDisk(
      String name, Streamer.Parts parts, Segments segments, String home, BooleanSupplier serves) {
    return new OpenStream(name, parts, segments, home, Shelf.IN_PLACE, "parcels", serves);
  }

  /** Whoever delivers it holds a lock for that, and another may take over its parcels. */
  static OpenStream inCommon(String name, Streamer.Parts parts, Segments segments) {
    OpenStream made =
        new OpenStream(
            name, parts, segments, StreamBook.COMMON, parts.state().shelf(), "common", () -> true);
    made.intake = new CommonIntake(name, segments.name(), parts);
    return made;
  }

  @Override
  public Segments segments() {
    return segments;
  }

  @Override
  public Intake intake() throws IOException {
    Intake open = intake;
    return open == null ? open() : open;
  }

  private synchronized Intake open() throws IOException {
    if (intake == null) {
      Lock lock = Lock.take(parts.loading().home().lock("stream-" + segments.name()), () -> {});
      try {
        if (!parts.state().read(sql -> StreamBook.isLogOf(sql, name, segments))) {
          throw Conduit.gone(name);
        }
        Intake made =
            new DiskIntake(
                name,
                parts,
                segments,
                parts.state().read(sql -> StreamBook.position(sql, name, home)));
        held.register(lock);
        intake = held.register(made);
      } finally {
        if (intake == null) {
          lock.close();
        }
      }
    }
    return requireNonNull(intake);
  }

  @Override
  public Supplier<Level> level(Statements sql, StreamBook book) {
    return () -> levelAt(book.position());
  }

  Level levelAt(long position) {
    Intake open = intake;
    try {
      return new Level(
          Math.max(position, open == null ? segments.end() : open.end()),
          position,
          open == null
              ? segments.list().values().stream().mapToLong(Long::longValue).sum()
              : open.bytes(),
          trouble);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A server leaves what waits to its next start. A command delivers what it has put. */
  @Override
  public void leave(Supplier<StreamDefinition> stream) {
    if (!serves.getAsBoolean() && intake != null && trouble == null && !parts.isPaused(name)) {
      flush(stream, true);
    }
  }

  /** For when another server has delivered what this one could not. */
  void forgetTrouble() {
    trouble = null;
  }

  @Nullable Problem trouble() {
    return trouble;
  }

  @Override
  public Accepted put(StreamDefinition stream, String key, List<byte[]> records)
      throws IOException {
    door.readLock().lock();
    try {
      if (isShut) {
        throw Conduit.gone(name);
      }
      return intake().put(stream, key, records);
    } finally {
      door.readLock().unlock();
    }
  }

  /** False while it rests after a failure. */
  boolean mayTry() {
    return trouble == null || retryAtMillis <= parts.clock().millis();
  }

  @Override
  public boolean isDue(StreamDefinition stream) {
    Intake open = intake;
    return (trouble == null ? open == null || open.isDue(stream) : mayTry())
        && !parts.isPaused(name);
  }

  @Override
  public void flush(Supplier<StreamDefinition> stream, boolean all) {
    synchronized (delivering) {
      if (isClosed) {
        return;
      }
      try {
        long end = all ? intake().end() : 0;
        Delivery delivery;
        do {
          delivery = new Delivery(name, stream.get(), parts, intake(), home, parcels, shelf);
          delivery.flush();
        } while (delivery.position() < end);
        trouble = null;
      } catch (IOException | RuntimeException | Error e) {
        throw failed(Problem.of(e).get(0)).because(e);
      }
      clearStalled();
    }
  }

  void clearStalled() {
    parts.clear(
        Alert.About.of(Alert.Sort.STREAM_STALLED, Streamer.subject(name, home)),
        "The stream " + name + " delivers again.");
  }

  private FirnException failed(Problem problem) {
    failures = trouble == null ? 0 : failures;
    retryAtMillis =
        parts.clock().millis()
            + Math.min(LONGEST_PAUSE.toMillis(), FIRST_PAUSE.toMillis() << Math.min(failures, 10));
    trouble = problem;
    if (++failures >= FAILURES_BEFORE_ALERT) {
      parts.stalled(name, home, problem);
    }
    return problem.toException();
  }

  @Override
  public void delete(StreamDefinition stream, boolean mayLose, Runnable forget) throws IOException {
    shut(true);
    try {
      flush(() -> stream, true);
    } catch (FirnException e) {
      if (!mayLose) {
        shut(false);
        throw Conduit.undrained(name, e);
      }
    }
    close();
    parts.end(name, stream);
    forget.run();
    Disk.deleteTree(segments.folder());
  }

  @Override
  public void hold(StreamDefinition stream, Runnable work) {
    synchronized (delivering) {
      flush(() -> stream, true);
      work.run();
    }
  }

  private void shut(boolean shut) {
    door.writeLock().lock();
    try {
      isShut = shut;
    } finally {
      door.writeLock().unlock();
    }
  }

  @Override
  public void close() throws IOException {
    shut(true);
    synchronized (delivering) {
      isClosed = true;
      held.close();
    }
  }
}
