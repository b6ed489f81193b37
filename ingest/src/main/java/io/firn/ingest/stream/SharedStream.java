package io.firn.ingest.stream;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.core.TableName;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.project.StreamDefinition;
import io.firn.core.state.Lock;
import io.firn.core.state.Locks;
import io.firn.core.state.SharedLocks;
import io.firn.core.state.Statements;
import io.firn.ingest.ledger.Parcel;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;

/**
 * A stream that several servers take. Most puts go to the log of the server that they reach. Those
 * that servers must agree on go to the common log: puts with a key, and records that may change
 * rows by key, whose order decides what stays.
 */
final class SharedStream implements Conduit {
  private static final Duration LOOK_EVERY = Duration.ofMillis(50);
  private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(5);

  /** How things stand among the servers. */
  private record Look(boolean paused, boolean isGathered, List<OwnLog> open) {}

  private final String name;
  private final Streamer.Parts parts;
  private final BooleanSupplier serves;
  private final String home;
  private final OpenStream own;
  private final OwnDoor door;
  private final OpenStream common;
  private volatile boolean hasPut;
  private volatile long askAgainAtNanos = System.nanoTime();

  SharedStream(String name, Streamer.Parts parts, Segments segments, BooleanSupplier serves) {
    this.name = name;
    this.parts = parts;
    this.serves = serves;
    this.home = parts.state().member().orElseThrow();
    this.own = OpenStream.onDisk(name, parts, segments, home, serves);
    this.door = new OwnDoor(name, parts, own, home);
    this.common = OpenStream.inCommon(name, parts, segments);
  }

  @Override
  public Segments segments() {
    return own.segments();
  }

  @Override
  public Intake intake() throws IOException {
    return common.intake();
  }

  @Override
  public Accepted put(StreamDefinition stream, String key, List<byte[]> records)
      throws IOException {
    hasPut = true;
    Optional<Accepted> taken =
        key.isEmpty() && serves.getAsBoolean() && !changesByKey(stream)
            ? door.put(stream, records)
            : Optional.empty();
    return taken.isPresent() ? taken.get() : common.put(stream, key, records);
  }

  /** Only a function or a route can mark a record of an appending stream as a change. */
  private boolean changesByKey(StreamDefinition stream) {
    return stream.mode() != StreamDefinition.Mode.APPEND
        || ((stream.function() != null || stream.route() != null)
            && stream.into().stream()
                .anyMatch(table -> stream.needsKey(table) || mayHaveKey(table)));
  }

  /**
   * The common log is right for any table, so a catalog that fails counts as a yes, and is left in
   * peace for a while. A no is never remembered.
   */
  private boolean mayHaveKey(TableName table) {
    if (System.nanoTime() - askAgainAtNanos < 0) {
      return true;
    }
    try {
      return parts
          .loading()
          .lake()
          .find(table)
          .filter(found -> !found.layout().definition().key().isEmpty())
          .isPresent();
    } catch (RuntimeException e) {
      // The delivery meets this failure too, and tells of it.
      askAgainAtNanos = System.nanoTime() + ASK_AGAIN_AFTER.toNanos();
      return true;
    }
  }

  private Look look(Statements sql) {
    return new Look(
        StreamBook.find(sql, name).map(StreamBook::paused).orElse(true),
        SharedLocks.isHeld(sql, OwnDoor.gathering(name)),
        OwnLog.allOf(sql, name).stream().filter(OwnLog::isOpen).toList());
  }

  private Optional<OwnLog> mine(Look look) {
    return look.open.stream().filter(log -> log.home().equals(home)).findFirst();
  }

  private boolean mustShut(Look look, StreamDefinition stream) {
    return look.isGathered
        || (!look.paused && (door.isIdle(mine(look).orElseThrow()) || changesByKey(stream)));
  }

  @Override
  public void resume() {
    door.reopenIfHolding();
  }

  @Override
  public void report() {
    for (OwnLog log : parts.state().read(this::look).open) {
      if (log.home().equals(home)) {
        door.tell(log);
      } else if (!log.isServed()) {
        parts.stalled(name, log.home(), log.obstacle(name).orElseThrow());
      }
    }
  }

  @Override
  public boolean isDue(StreamDefinition stream) {
    Look look = parts.state().read(this::look);
    return (mine(look).isPresent() && (mustShut(look, stream) ? own.mayTry() : own.isDue(stream)))
        || (common.isDue(stream) && isCommonFree(look, stream));
  }

  /** What a home took before the stream came to change rows by key is older than all the rest. */
  private boolean isCommonFree(Look look, StreamDefinition stream) {
    return look.open.isEmpty() || !changesByKey(stream);
  }

  @Override
  public void flush(Supplier<StreamDefinition> definition, boolean all) {
    if (all) {
      drained(definition, SharedStream::refuse, () -> {});
      return;
    }
    StreamDefinition stream = definition.get();
    Look look = parts.state().read(this::look);
    if (mine(look).isPresent() && mustShut(look, stream)) {
      door.shut(stream);
    } else if (mine(look).isPresent() && own.isDue(stream)) {
      own.flush(definition, false);
    }
    if (common.isDue(stream)) {
      deliverCommon(definition, false);
    }
  }

  /** Does nothing if another process is at it, who may also be changing the stream. */
  private void deliverCommon(Supplier<StreamDefinition> definition, boolean all) {
    try (Lock turn = locks().tryTake(delivering()).orElse(null)) {
      if (turn != null && isCurrent()) {
        StreamDefinition stream = definition.get();
        if (isCommonFree(parts.state().read(this::look), stream)) {
          common.flush(() -> stream, all);
        }
      }
    }
  }

  @Override
  public void hold(StreamDefinition stream, Runnable work) {
    drained(() -> stream, SharedStream::refuse, work);
  }

  private static void refuse(FirnException why) {
    throw why;
  }

  /** Does work once all logs are delivered, and while none can be. Puts go to the common one. */
  private void drained(
      Supplier<StreamDefinition> definition, Consumer<FirnException> onFailure, Runnable work) {
    try (Lock unused = locks().take(OwnDoor.gathering(name), () -> {})) {
      StreamDefinition stream = definition.get();
      Optional<FirnException> failure = failureOf(() -> gather(stream));
      try (Lock unusedTurn = locks().take(delivering(), () -> {})) {
        if (!isCurrent()) {
          throw Conduit.gone(name);
        }
        Optional<FirnException> second =
            failure.isPresent() && changesByKey(stream)
                ? failure
                : failureOf(() -> common.flush(() -> stream, true));
        failure.or(() -> second).ifPresent(onFailure);
        work.run();
      }
    }
  }

  private static Optional<FirnException> failureOf(Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (FirnException e) {
      return Optional.of(e);
    }
  }

  /** Looks in a write, which comes after any that found no gathering and so opened a log. */
  private void gather(StreamDefinition stream) {
    for (Look look = parts.state().transact(this::look);
        !look.open.isEmpty();
        look = parts.state().transact(this::look)) {
      List<Problem> obstacles =
          look.open.stream().flatMap(log -> log.obstacle(name).stream()).toList();
      if (mine(look).filter(log -> serves.getAsBoolean() || !log.isServed()).isPresent()) {
        door.shut(stream);
      } else if (obstacles.size() == look.open.size()) {
        throw new FirnException(obstacles);
      } else {
        Uninterruptibles.sleepUninterruptibly(LOOK_EVERY);
      }
    }
  }

  @Override
  public void delete(StreamDefinition stream, boolean mayLose, Runnable forget) throws IOException {
    try (Lock unused = locks().take(CommonIntake.ending(name), () -> {})) {
      drained(
          () -> stream,
          why -> {
            if (!mayLose) {
              throw Conduit.undrained(name, why);
            }
          },
          () -> parts.end(name, stream));
    }
    close();
    forget.run();
    parts.state().shelf().remove(segments().folder());
  }

  @Override
  public Supplier<Level> level(Statements sql, StreamBook book) {
    Level all = common.levelAt(book.position());
    if (all.trouble() != null
        && all.accepted() == all.packed()
        && Parcel.owedBy(sql, name, StreamBook.COMMON).isEmpty()) {
      common.forgetTrouble();
      all = common.levelAt(book.position());
    }
    for (OwnLog log : OwnLog.allOf(sql, name)) {
      Level told = log.level();
      all =
          all.plus(
              log.home().equals(home) && serves.getAsBoolean()
                  ? own.levelAt(told.packed())
                  : new Level(
                      told.accepted(),
                      told.packed(),
                      told.bytes(),
                      log.obstacle(name).orElse(null)));
    }
    return Suppliers.ofInstance(all);
  }

  /**
   * A server may never come back, so it empties its log, and a command delivers what it has put.
   * What fails stays where it is, and servers tell of it.
   */
  @Override
  public void leave(Supplier<StreamDefinition> stream) {
    Optional<FirnException> unused =
        failureOf(
            () -> {
              Look look = parts.state().read(this::look);
              if (serves.getAsBoolean()) {
                if (mine(look).isPresent() && !look.paused) {
                  door.shut(stream.get());
                }
              } else if (hasPut && !look.paused) {
                deliverCommon(stream, true);
              }
            });
  }

  private boolean isCurrent() {
    return parts.state().read(sql -> StreamBook.isLogOf(sql, name, segments()));
  }

  private String delivering() {
    return Locks.on("delivering", name);
  }

  private Locks locks() {
    return parts.state().locks();
  }

  @Override
  public void close() throws IOException {
    try (own) {
      common.close();
    }
  }
}
