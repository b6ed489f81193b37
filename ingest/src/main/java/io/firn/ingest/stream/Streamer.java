package io.firn.ingest.stream;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.io.Closer;
import io.firn.core.Checkpoint;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Loop;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.event.Alert;
import io.firn.core.event.Alerts;
import io.firn.core.project.StreamDefinition;
import io.firn.core.state.Disk;
import io.firn.core.state.Scratch;
import io.firn.core.state.StateDatabase;
import io.firn.ingest.Loader;
import io.firn.ingest.Replayed;
import io.firn.ingest.ledger.Parcel;
import io.firn.ingest.read.Unpacker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All streams of a home: it takes their records, and flushes each when it is due. */
public final class Streamer implements AutoCloseable {
  /** What streams work with. */
  public record Parts(
      StateDatabase state,
      Loader loader,
      Loader.Parts loading,
      Supplier<Map<String, StreamDefinition>> definitions,
      FunctionTransform.Caller functions,
      LogDisk disk,
      Supplier<Duration> keepPutKeys,
      Consumer<Checkpoint> points) {
    /** Takes the write lock only if the alert stands. */
    void clear(Alert.About about, String text) {
      if (stands(about)) {
        state.write(sql -> Alerts.clear(sql, about, text, clock().instant()));
      }
    }

    void stalled(String name, String home, Problem why) {
      Alert.About about = Alert.About.of(Alert.Sort.STREAM_STALLED, subject(name, home));
      if (!stands(about)) {
        String text =
            "The stream " + name + " cannot deliver. Its records wait in its log.\n" + why.render();
        state.write(sql -> Alerts.raise(sql, about, text, clock().instant()));
      }
    }

    private boolean stands(Alert.About about) {
      return state.read(sql -> Alerts.about(sql, about.kind(), about.subject())).contains(about);
    }

    void end(String name, StreamDefinition stream) {
      Set<String> tables = loading.lake().idsOf(stream.into());
      state.write(sql -> StreamBook.end(sql, name, tables));
    }

    boolean isPaused(String name) {
      return state.read(sql -> StreamBook.find(sql, name)).map(StreamBook::paused).orElse(true);
    }

    InstantSource clock() {
      return loading.workshop().clock();
    }
  }

  private static final Duration TICK = Duration.ofMillis(25);

  /** Each look at a shared state goes over the network. */
  private static final Duration SHARED_TICK = Duration.ofMillis(100);

  private static final String IN = " in ";

  private final Parts parts;
  private final Map<String, Conduit> open = new ConcurrentHashMap<>();

  /** The definitions against which the open streams were last checked. */
  private volatile Map<String, StreamDefinition> checked = Map.of();

  /** Null unless this process serves. */
  private volatile @Nullable Flusher flusher;

  public Streamer(Parts parts) {
    this.parts = parts;
  }

  /**
   * Takes all of some records or none, and returns once they are durable.
   *
   * @param key if the same records come again with it within keep-put-keys, they are not taken
   *     again
   */
  public Accepted put(String name, List<byte[]> records, @Nullable String key) {
    if (key == null) {
      return putKeyed(name, records, "");
    }
    HashStream128 hash = FileFeed.HASHER.hashStream().putString(key);
    records.forEach(hash::putByteArray);
    return putKeyed(name, records, hash.get().toString());
  }

  Accepted putKeyed(String name, List<byte[]> records, String key) {
    StreamDefinition stream = definition(name);
    try {
      return records.isEmpty()
          ? new Accepted(0, stream(name).intake().end() + 1, false)
          : stream(name).put(stream, key, records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Puts each line of a file that the stream has not had yet, and gives how many there were. */
  public long feed(String name, Path file) throws IOException {
    definition(name);
    try (Scratch.Folder folder = parts.loading.scratch().newFolder()) {
      Path content = folder.path().resolve("content");
      Unpacker.place(file, content);
      return new FileFeed(
              file, stream(name).intake(), (key, records) -> putKeyed(name, records, key))
          .read(content);
    }
  }

  /** Puts a table's rejects that never reached it through their streams again. */
  public Replayed resend(TableName table, Progress progress) {
    Multiset<String> counts = new Resender(this, parts).resend(table, progress);
    List<Problem> problems = new ArrayList<>();
    for (String name : Sets.filter(counts.elementSet(), stream -> !parts.isPaused(stream))) {
      try {
        flush(name);
      } catch (FirnException e) {
        problems.add(e.problem());
      }
    }
    return new Replayed(table, 0, 0, 0, 0, null, problems, counts.size());
  }

  /** Delivers all that a stream has accepted, now, even if it is paused. */
  public StreamStatus flush(String name) {
    definition(name);
    stream(name).flush(latest(name), true);
    return status(name);
  }

  /**
   * Delivers all that a stream has accepted, and deletes it from its log though more keeps coming.
   */
  public void empty(String name) {
    definition(name);
    try {
      stream(name).intake().startSegment();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    flush(name);
  }

  /** The streams that write into a table. */
  public Map<String, StreamDefinition> into(TableName table) {
    return Maps.filterValues(parts.definitions.get(), stream -> stream.into().contains(table));
  }

  public List<Path> damagedCopies(String name) {
    return parts
        .state
        .read(sql -> StreamBook.find(sql, name))
        .map(book -> segments(book).damagedCopies())
        .orElse(List.of());
  }

  public StreamStatus pause(String name, boolean paused) {
    definition(name);
    parts.state.write(sql -> StreamBook.setPaused(sql, name, paused));
    return status(name);
  }

  /** Drains a stream, and removes it with its definition. */
  public void delete(String name, boolean mayLose) {
    try {
      StreamDefinition stream = definition(name);
      stream(name).delete(stream, mayLose, () -> open.remove(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Does work while the streams into some tables are drained and write nothing. */
  public void holding(Set<TableName> tables, Runnable work) {
    Runnable all = work;
    for (Map.Entry<String, StreamDefinition> stream : definitions().entrySet()) {
      Runnable inner = all;
      all =
          Collections.disjoint(tables, stream.getValue().into())
              ? inner
              : () -> stream(stream.getKey()).hold(stream.getValue(), inner);
    }
    all.run();
  }

  public List<StreamStatus> statuses() {
    return definitions().entrySet().stream()
        .flatMap(stream -> status(stream.getKey(), stream.getValue()).stream())
        .toList();
  }

  public StreamStatus status(String name) {
    return status(name, definition(name)).orElseThrow(() -> missing(name));
  }

  private Optional<StreamStatus> status(String name, StreamDefinition stream) {
    record Read(StreamBook book, long owed, Supplier<Conduit.Level> level) {}
    return parts
        .state
        .transact(
            sql ->
                StreamBook.find(sql, name)
                    .map(
                        book ->
                            new Read(
                                book,
                                StreamBook.rowsIn(Parcel.owedBy(sql, name)),
                                stream(name, book).level(sql, book))))
        .map(
            read -> {
              StreamBook book = read.book;
              Conduit.Level level = read.level.get();
              return new StreamStatus(
                  name,
                  stream.into(),
                  book.paused(),
                  level.accepted(),
                  book.added(),
                  book.written(),
                  book.rejected(),
                  book.dropped(),
                  level.accepted() - level.packed() + read.owed,
                  level.bytes(),
                  level.trouble());
            });
  }

  /** From now on, flushes streams when they are due. */
  public void serve(BiConsumer<String, Problem> onTrouble) {
    Loop.survives(new StrayLogs(parts)::tell, problem -> onTrouble.accept("streams", problem));
    flusher =
        new Flusher(
            parts.state.isShared() ? SHARED_TICK : TICK,
            new Rounds(parts, this::definitions, this::stream, this::latest),
            onTrouble);
  }

  /** Another server may have deleted a stream, and even have made another of its name. */
  @SuppressWarnings("ReferenceEquality") // The same map is given until any definition changes.
  private Map<String, StreamDefinition> definitions() {
    Map<String, StreamDefinition> now = parts.definitions.get();
    if (parts.state.isShared() && now != checked) {
      open.forEach(this::dropIfDeleted);
      checked = now;
    }
    return now;
  }

  private void dropIfDeleted(String name, Conduit stream) {
    if (!parts.state.read(sql -> StreamBook.isLogOf(sql, name, stream.segments()))
        && open.remove(name, stream)) {
      try {
        stream.close();
        Disk.deleteTree(stream.segments().folder());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** What the alerts of one home's log are about. */
  static String subject(String name, String home) {
    return home.equals(StreamBook.COMMON) ? name : name + IN + home;
  }

  /** The stream that an alert's subject names. */
  public static String streamOf(String subject) {
    return Splitter.on(IN).splitToList(subject).get(0);
  }

  private StreamDefinition definition(String name) {
    return definition(name, definitions());
  }

  private StreamDefinition definition(String name, Map<String, StreamDefinition> among) {
    return Optional.ofNullable(among.get(name)).orElseThrow(() -> missing(name));
  }

  /** For a delivery, which must not wait for that of a deleted stream. */
  private Supplier<StreamDefinition> latest(String name) {
    return () -> definition(name, parts.definitions.get());
  }

  private FirnException missing(String name) {
    return new FirnException(
        Code.NOT_FOUND,
        Place.of(name),
        "there is no such stream",
        Words.didYouMean(
            name,
            parts.definitions.get().keySet(),
            "define it under 'streams:', and run 'firn apply'"));
  }

  private Conduit stream(String name) {
    Conduit known = open.get(name);
    return known != null
        ? known
        : stream(
            name,
            parts.state.read(sql -> StreamBook.find(sql, name)).orElseThrow(() -> missing(name)));
  }

  private Conduit stream(String name, StreamBook book) {
    BooleanSupplier serves = () -> flusher != null;
    return open.computeIfAbsent(
        name,
        unused ->
            parts.state.isShared()
                ? new SharedStream(name, parts, segments(book), serves)
                : OpenStream.onDisk(name, parts, segments(book), StreamBook.COMMON, serves));
  }

  private Segments segments(StreamBook book) {
    return new Segments(parts.loading.home().streams().resolve(book.log()));
  }

  @Override
  public void close() {
    Optional.ofNullable(flusher).ifPresent(Flusher::close);
    try (Closer all = Closer.create()) {
      open.values().forEach(all::register);
      open.forEach((name, stream) -> stream.leave(latest(name)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
