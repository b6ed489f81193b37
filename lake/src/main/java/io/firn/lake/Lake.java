package io.firn.lake;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.settings.LakeSettings;
import io.firn.core.state.Disk;
import io.firn.core.state.Home;
import io.firn.core.state.RunningReads;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.core.store.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;

/** The tables, in whichever catalog and warehouse they are kept. */
public final class Lake implements AutoCloseable {
  /** Other engines give this name to their JDBC catalog to see Firn's tables. */
  public static final String CATALOG_NAME = "firn";

  /**
   * Commits merge manifests early and keep them small, as each query reads them and each merge
   * writes one.
   */
  static final long MANIFEST_BYTES = 1 << 20;

  static { // Iceberg waits for its thread pool in sleeps of 10 ms, which would be most of a small
    // query.
    System.setProperty("iceberg.scan.plan-in-worker-pool", "false");
  }

  private final Home home;
  private final boolean choosesLocations;
  private final StateDatabase state;
  private final Storage storage;
  private final RunningReads reads;
  private final Grounds grounds;
  private final TableFileIO io;
  private final LakeCatalog catalog;
  private final UnaryOperator<TableOperations> faults;

  // Kept so that metadata is parsed again only when it has changed.
  private final Map<TableName, TableOperations> opened = new ConcurrentHashMap<>();

  /** Opens a home's catalog; {@code faults} lets a test put a failing catalog in between. */
  public Lake(
      Home home,
      StateDatabase state,
      Storage storage,
      LakeSettings settings,
      InstantSource clock,
      UnaryOperator<TableOperations> faults) {
    this.storage = storage;
    this.home = home;
    this.choosesLocations = settings.catalogUrl() == null || settings.warehouse() != null;
    this.state = state;
    this.reads = state.reads();
    this.grounds =
        new Grounds(home, settings.warehouse(), state, storage, () -> catalog().metadataFiles());
    this.io = new TableFileIO(grounds);
    this.faults = faults;
    this.catalog =
        settings.catalogUrl() == null
            ? new StateCatalog(home, state, io)
            : new RestCatalog(settings, state, io, clock);
  }

  /**
   * Reaches the catalog, logs in and lists its tables, and writes, reads and deletes a hidden file
   * in the warehouse. Gives the number of tables, or throws what failed, with its fix.
   */
  public int probe() {
    int tables = names().size();
    warehouse()
        .ifPresent(
            folder -> {
              try {
                Disk.createFolders(folder);
              } catch (IOException e) {
                throw new FirnException(Problem.of(e)).because(e);
              }
              Storage.probe(folder, true);
            });
    return tables;
  }

  /** Where new tables lie, unless an outside catalog chooses. */
  public Optional<Path> warehouse() {
    return Optional.of(grounds.warehouse()).filter(unused -> choosesLocations);
  }

  public LakeCatalog catalog() {
    return catalog;
  }

  public RunningReads reads() {
    return reads;
  }

  public Storage storage() {
    return storage;
  }

  public Grounds grounds() {
    return grounds;
  }

  Home home() {
    return home;
  }

  TableFileIO io() {
    return io;
  }

  /** Leaves out the tables to which other engines gave a name that Firn's cannot have. */
  public List<TableName> names() {
    return names(denial -> {});
  }

  List<TableName> names(Consumer<FirnException> onDenial) {
    return catalog.databases().listNamespaces().stream()
        .flatMap(
            database ->
                unlessDenied(() -> catalog.tables().listTables(database).stream(), onDenial))
        .flatMap(table -> nameOf(table).stream())
        .sorted()
        .toList();
  }

  /** Leaves out the tables that are missing, or that Firn cannot open. */
  public Set<String> idsOf(List<TableName> names) {
    return names.stream()
        .filter(name -> !isHusk(name))
        .flatMap(name -> find(name).stream())
        .map(LakeTable::id)
        .collect(toSet());
  }

  /** Each table as it is now. */
  public List<LakeTable> tables() {
    return names().stream().flatMap(name -> unlessDenied(() -> find(name).stream())).toList();
  }

  /**
   * An outside catalog may list what it does not let Firn into, and that must not hide the rest.
   */
  public <T> Stream<T> unlessDenied(Supplier<Stream<T>> asking) {
    return unlessDenied(asking, denial -> {});
  }

  <T> Stream<T> unlessDenied(Supplier<Stream<T>> asking, Consumer<FirnException> onDenial) {
    try {
      return asking.get();
    } catch (FirnException e) {
      if (catalog.address().isEmpty() || e.problem().code() != Code.STORE_DENIED) {
        throw e;
      }
      onDenial.accept(e);
      return Stream.empty();
    }
  }

  public static Optional<TableName> nameOf(TableIdentifier table) {
    try {
      return Optional.of(TableName.parse(table.toString()))
          .filter(name -> identifier(name).equals(table));
    } catch (BadText e) {
      return Optional.empty();
    }
  }

  /** A table as it is now. */
  public Optional<LakeTable> find(TableName name) {
    return entry(name).filter(table -> !isUnfinished(table));
  }

  private static boolean isUnfinished(LakeTable table) {
    return table.metadata().properties().containsKey(RestCatalog.UNFINISHED_PROPERTY);
  }

  private Optional<LakeTable> entry(TableName name) {
    TableOperations known = opened.get(name);
    if (known != null) {
      try {
        synchronized (known) {
          // Null if another thread has just found the table gone.
          TableMetadata metadata = known.refresh();
          if (metadata != null) {
            return Optional.of(new LakeTable(name, metadata, known, catalog));
          }
        }
      } catch (NoSuchTableException | IllegalStateException droppedOrMadeAgain) {
        opened.remove(name, known);
      }
    }
    try {
      return Optional.of(remember(name));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  public LakeTable require(TableName name) {
    return find(name)
        .orElseThrow(
            () ->
                new FirnException(
                    Code.NOT_FOUND,
                    Place.of(name),
                    "there is no such table",
                    Words.didYouMean(
                        name.toString(),
                        names().stream().map(TableName::toString).toList(),
                        "list them with 'firn status'")));
  }

  /** Gives some tables new names and makes other writes: all or none, in Firn's own catalog. */
  public void rename(Map<TableName, TableName> moves, Consumer<Statements> alongside) {
    catalog.rename(moves, alongside);
    moves.keySet().forEach(opened::remove);
  }

  /** Whether the catalog has a table whose metadata file is gone. All it is good for is a drop. */
  public boolean isLost(TableName name) {
    try {
      return find(name).map(table -> false).orElse(false);
    } catch (NotFoundException e) {
      return true;
    }
  }

  /** Whether a table is lost, or is what a creation that failed has left in an outside catalog. */
  public boolean isHusk(TableName name) {
    return isLost(name) || unfinished(name).isPresent();
  }

  Optional<LakeTable> unfinished(TableName name) {
    return entry(name).filter(Lake::isUnfinished);
  }

  /** Drops a husk, or a table with a name which Firn's cannot have. Firn deletes no file. */
  public void forget(TableName name) {
    catalog.drop(name);
    opened.remove(name);
  }

  /** Drops a table and deletes the files that are Firn's own. False if those had to be left. */
  public boolean drop(LakeTable table) {
    boolean isPurged = catalog.drop(table.name());
    opened.remove(table.name());
    state.write(
        sql -> {
          for (String kept : List.of("upkeep", "expired_snapshots", "crawls", "crawled_files")) {
            sql.run("DELETE FROM " + kept + " WHERE table_id = ?", table.id());
          }
        });
    Supplier<Predicate<Path>> goes = Suppliers.memoize(() -> OwnFiles.goingWith(table));
    return isPurged
        || clear(table.io(), table.metadata().location(), file -> goes.get().test(file));
  }

  /** The drop has happened by now, so nothing here may fail it. */
  static boolean clear(TableFileIO io, String location, Predicate<Path> goes) {
    try {
      new TableFolder(Disk.real(io.require(location))).clear(goes);
      return true;
    } catch (IOException
        | UncheckedIOException
        | FirnException
        | NoSuchTableException
        | NotFoundException e) {
      return false;
    }
  }

  private LakeTable remember(TableName name) {
    TableOperations operations = faults.apply(catalog.open(name));
    LakeTable found = new LakeTable(name, operations.current(), operations, catalog);
    opened.put(name, operations);
    return found;
  }

  public static TableIdentifier identifier(TableName name) {
    return TableIdentifier.of(name.database(), name.table());
  }

  @Override
  public void close() {
    catalog.close();
  }
}
