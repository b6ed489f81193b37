package io.firn.lake;

import com.fasterxml.jackson.core.JsonGenerator;
import io.firn.core.TableName;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table's row in the JDBC catalog. Unlike Iceberg's own operations, these name their metadata
 * files as Firn's, and do not parse again what they have just written, which would be most of a
 * small commit.
 */
final class CatalogEntry extends BaseMetastoreTableOperations {

  private static final String ROW =
      " WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND"
          + " coalesce(iceberg_type, 'TABLE') = 'TABLE'";

  private final StateDatabase state;
  private final FileIO io;
  private final TableName name;
  private @Nullable TableMetadata written;
  private volatile String folder = "";

  CatalogEntry(StateDatabase state, TableFileIO io, TableName name) {
    this.state = state;
    this.io = io.deletingOnlyIn(() -> folder);
    this.name = name;
  }

  static void rename(Statements sql, TableName from, TableName to) {
    sql.run(
        "UPDATE iceberg_tables SET table_namespace = ?, table_name = ?" + ROW,
        to.database(),
        to.table(),
        Lake.CATALOG_NAME,
        from.database(),
        from.table());
  }

  @Override
  protected String tableName() {
    return name.toString();
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  protected void doRefresh() {
    TableMetadata known = written;
    refreshFromMetadataLocation(
        metadataFile(state, name)
            .orElseThrow(() -> new NoSuchTableException("there is no table %s", name)),
        null,
        /* numRetries= */ 0,
        location -> {
          TableMetadata found =
              known != null && location.equals(known.metadataFileLocation())
                  ? known
                  : TableMetadataParser.read(io, location);
          folder = found.location();
          return found;
        });
  }

  @Override
  protected void doCommit(TableMetadata base, TableMetadata next) {
    String location = temp(next).metadataFileLocation(OwnFiles.metadata(currentVersion() + 1));
    try (OutputStream file = io.newOutputFile(location).create();
        JsonGenerator json = JsonUtil.factory().createGenerator(file)) {
      TableMetadataParser.toJson(next, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long moved =
        state.transact(
            sql ->
                sql.update(
                    "UPDATE iceberg_tables SET previous_metadata_location = metadata_location,"
                        + " metadata_location = ?"
                        + ROW
                        + " AND metadata_location = ?",
                    location,
                    Lake.CATALOG_NAME,
                    name.database(),
                    name.table(),
                    base.metadataFileLocation()));
    if (moved == 0) {
      io.deleteFile(location);
      throw new CommitFailedException("another writer has changed %s", name);
    }
    // Only when it is read again are the transforms bound to the columns' new types.
    written =
        next.currentSchemaId() != base.currentSchemaId()
            ? null
            : TableMetadata.buildFrom(next).discardChanges().withMetadataLocation(location).build();
  }

  static Optional<String> metadataFile(StateDatabase state, TableName name) {
    return state.read(
        sql ->
            sql.first(
                "SELECT metadata_location FROM iceberg_tables" + ROW,
                row -> row.getString(1),
                Lake.CATALOG_NAME,
                name.database(),
                name.table()));
  }
}
