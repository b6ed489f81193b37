package io.firn.jobs;

import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A catalog whose next commits each meet a fault, which is given the way to apply the commit. */
record FaultyCatalog(TableOperations real, Queue<Consumer<Runnable>> faults)
    implements TableOperations {

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    Optional.ofNullable(faults.poll()).orElse(Runnable::run).accept(() -> real.commit(base, next));
  }

  @Override
  public TableMetadata current() {
    return real.current();
  }

  @Override
  public TableMetadata refresh() {
    return real.refresh();
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public String metadataFileLocation(String name) {
    return real.metadataFileLocation(name);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.locationProvider();
  }
}
