package io.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.firn.core.Json;
import io.firn.core.state.Home;
import io.firn.jobs.Seams;
import io.firn.lake.TableFolder;
import io.firn.server.AdminKey;
import io.firn.server.Server;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.ViewBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Firn adds to Iceberg's REST catalog, through Iceberg's own client. */
class IcebergCatalogTest {
  private static final TableIdentifier LOADED = TableIdentifier.of("db", "t");
  private static final TableIdentifier OTHER = TableIdentifier.of("db", "other");
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  @TempDir Path folder;
  @AutoClose Server server;
  @AutoClose RESTCatalog catalog;
  private Terminal terminal;
  private Home home;
  private URI address;
  private DataFile first;

  /** The client's way to local files. */
  public static final class LocalFiles implements FileIO {
    private static final long serialVersionUID = 1;

    @Override
    public InputFile newInputFile(String path) {
      return org.apache.iceberg.Files.localInput(path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
      return org.apache.iceberg.Files.localOutput(path);
    }

    @Override
    public void deleteFile(String path) {
      assertThat(new File(path).delete()).isTrue();
    }
  }

  @BeforeEach
  void start() throws IOException {
    home = Home.create(folder.resolve(".firn"));
    server = new Server(home, Seams.real());
    address =
        server.start(
            0, new ServerLog(new PrintWriter(Writer.nullWriter()), InstantSource.system()));
    catalog = connect(AdminKey.read(home).token());
    terminal = new Terminal(folder);
    terminal.write("a.csv", "id\n1\n2\n");
    terminal.ok("load", "a.csv", "--into", "db.t");
    try (CloseableIterable<FileScanTask> files = catalog.loadTable(LOADED).newScan().planFiles()) {
      first = Iterables.getOnlyElement(files).file();
    }
  }

  private RESTCatalog connect(String token) {
    RESTCatalog client = new RESTCatalog();
    client.initialize(
        "firn",
        Map.of(
            CatalogProperties.URI,
            address + "/iceberg",
            "token",
            token,
            CatalogProperties.FILE_IO_IMPL,
            LocalFiles.class.getName()));
    return client;
  }

  private String count(String table) {
    return terminal
        .ok("sql", "--format", "csv", "SELECT count(*) FROM " + table)
        .lines()
        .toList()
        .get(1);
  }

  private HttpResponse<String> send(String method, String path, String body) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(address.resolve(path))
                .header("Authorization", "Bearer " + AdminKey.read(home).token())
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }

  /** The rows of each commit to a table, as its events give them. */
  private List<Long> rowsInEvents(String table) throws Exception {
    return Json.read(send("GET", "/api/events", "").body(), JsonNode.class)
        .findParents("rows-loaded")
        .stream()
        .filter(detail -> detail.path("table").asText().equals(table))
        .map(detail -> detail.get("rows-loaded").asLong())
        .toList();
  }

  @Test
  void itNeedsTheKey() {
    assertThatThrownBy(() -> connect("wrong"))
        .isInstanceOf(NotAuthorizedException.class)
        .hasMessageContaining("'firn env' prints the admin's token");
  }

  @Test
  void aChangeOfRowsRaisesAnEventAndACompactionDoesNot() throws Exception {
    Table table = catalog.createTable(OTHER, COLUMNS);
    table.newAppend().appendFile(first).commit();
    DataFile copy =
        DataFiles.builder(table.spec())
            .copy(first)
            .withPath(
                Files.copy(Path.of(first.location()), Path.of(table.location(), "copy.parquet"))
                    .toString())
            .build();
    table.newRewrite().deleteFile(first).addFile(copy).commit();
    table.updateProperties().set("a", "b").commit();

    assertThat(count("db.other")).isEqualTo("2");
    assertThat(rowsInEvents("db.other")).containsExactly(2L);

    table.newDelete().deleteFile(copy).commit();

    assertThat(rowsInEvents("db.other")).containsExactlyInAnyOrder(2L, 0L);
  }

  @Test
  void aTransactionLandsWholeOrNotAtAll() throws Exception {
    catalog.createTable(OTHER, COLUMNS);
    TableCommit fresh = appending(OTHER);
    TableCommit stale = appending(LOADED);
    terminal.ok("sql", "INSERT INTO db.t VALUES 3");

    assertThatThrownBy(() -> catalog.commitTransaction(fresh, stale))
        .isInstanceOf(CommitFailedException.class);
    assertThat(count("db.other")).isEqualTo("0");
    assertThat(rowsInEvents("db.other")).isEmpty();

    catalog.commitTransaction(fresh, appending(LOADED));

    assertThat(List.of(count("db.other"), count("db.t"))).containsExactly("2", "5");
  }

  private TableCommit appending(TableIdentifier name) {
    BaseTable table = (BaseTable) catalog.loadTable(name);
    Transaction change = table.newTransaction();
    change.newAppend().appendFile(first).commit();
    return TableCommit.create(
        name,
        table.operations().current(),
        ((HasTableOperations) change.table()).operations().current());
  }

  @Test
  void firnsMarkerStaysPutEvenWhenTheTableIsReplaced() {
    Table table = catalog.loadTable(LOADED);
    String key =
        table.properties().keySet().stream()
            .filter(name -> name.startsWith("firn.writer."))
            .findFirst()
            .orElseThrow();
    String marker = table.properties().get(key);

    assertThatThrownBy(() -> table.updateProperties().set(key, "0 x").commit())
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining("only Firn may change");
    assertThatThrownBy(() -> table.updateProperties().remove(key).commit())
        .hasMessageContaining("only Firn may change");

    catalog.buildTable(LOADED, COLUMNS).replaceTransaction().commitTransaction();

    assertThat(catalog.loadTable(LOADED).properties()).containsEntry(key, marker);
  }

  @Test
  void locationsStayInTheWarehouseAndTheStoresAndApart() throws Exception {
    Table loaded = catalog.loadTable(LOADED);
    Path link = Files.createSymbolicLink(home.warehouse().resolve("link"), folder);
    for (Object location :
        List.of(
            folder.resolve("out"),
            home.root().resolve("x"),
            link.resolve("out"),
            home.warehouse() + "/../../out",
            "s3://bucket/out",
            "out",
            home.warehouse().resolve("db"),
            loaded.location(),
            "file:" + loaded.location() + "/inner")) {
      String place = location.toString();
      assertThatThrownBy(() -> catalog.buildTable(OTHER, COLUMNS).withLocation(place).create())
          .as(place)
          .isInstanceOf(BadRequestException.class);
      assertThatThrownBy(
              () -> catalog.buildTable(OTHER, COLUMNS).withLocation(place).createTransaction())
          .as(place)
          .isInstanceOf(BadRequestException.class);
      assertThatThrownBy(
              () ->
                  catalog
                      .buildView(OTHER)
                      .withSchema(COLUMNS)
                      .withDefaultNamespace(Namespace.of("db"))
                      .withQuery("trino", "SELECT 1")
                      .withLocation(place)
                      .create())
          .as(place)
          .isInstanceOf(BadRequestException.class);
    }
    String out = folder.resolve("out").toString();
    assertThatThrownBy(() -> loaded.updateLocation().setLocation(out).commit())
        .isInstanceOf(BadRequestException.class);
    assertThatThrownBy(
            () ->
                loaded
                    .updateProperties()
                    .set(TableProperties.WRITE_METADATA_LOCATION, out)
                    .commit())
        .isInstanceOf(BadRequestException.class);
    assertThatThrownBy(
            () -> catalog.registerTable(OTHER, terminal.write("a.metadata.json", "{}").toString()))
        .hasMessageContaining("neither the warehouse nor a store");
    assertThatThrownBy(
            () ->
                catalog.registerTable(
                    OTHER, ((BaseTable) loaded).operations().current().metadataFileLocation()))
        .hasMessageContaining("overlaps the folder of 'db.t'");
    String notJson = terminal.write(".firn/warehouse/db/x/a.metadata.json", "nonsense").toString();
    assertThatThrownBy(() -> catalog.registerTable(OTHER, notJson))
        .isInstanceOf(BadRequestException.class);
    assertThat(Path.of(out)).doesNotExist();
  }

  @Test
  void aPurgeDeletesOnlyWithinTheTablesFolder() throws IOException {
    terminal.write("firn.yaml", "project: p\nstores: {lake: {url: lake}}");
    terminal.ok("apply", "--yes");
    Path place = folder.resolve("lake/other");
    Table table = catalog.buildTable(OTHER, COLUMNS).withLocation(place.toString()).create();
    List<Path> files =
        List.of(
            terminal.write("lake/other/data/own", ""),
            terminal.write("lake/beside", ""),
            folder.resolve("a.csv"));
    AppendFiles append = table.newAppend().appendFile(first);
    files.forEach(
        file ->
            append.appendFile(
                DataFiles.builder(table.spec()).copy(first).withPath(file.toString()).build()));
    append.commit();

    assertThat(TableFolder.holds(files.get(0))).isTrue();
    assertThat(catalog.dropTable(OTHER, true)).isTrue();

    assertThat(files).map(Files::exists).containsExactly(false, true, true);
    assertThat(place.resolve("metadata")).doesNotExist();
    assertThat(count("db.t")).isEqualTo("2");
  }

  @Test
  void whatAProjectOrAStreamCountsOnCannotBeDroppedOrRenamed() throws IOException {
    terminal.write(
        "firn.yaml",
        "project: p\nstreams: {s: {into: db.t}}\ntables: {db.other: {columns: {id: int}}}");
    terminal.ok("apply", "--yes");
    Map.of(LOADED, "the stream s feeds", OTHER, "belongs to the project p")
        .forEach(
            (table, why) -> {
              assertThatThrownBy(() -> catalog.dropTable(table, false))
                  .isInstanceOf(ForbiddenException.class)
                  .hasMessageContaining(why);
              assertThatThrownBy(() -> catalog.renameTable(table, TableIdentifier.of("db", "x")))
                  .hasMessageContaining(why);
            });
    assertThat(catalog.listTables(Namespace.of("db"))).containsExactlyInAnyOrder(LOADED, OTHER);
  }

  @Test
  void aTableThatMovesIntoAStoreIsNothingToLoad() throws IOException {
    terminal.write("firn.yaml", "project: p\nstores: {lake: {url: lake}}");
    terminal.ok("apply", "--yes");
    Table table = catalog.loadTable(LOADED);
    String before = table.location();
    table.updateLocation().setLocation(folder.resolve("lake/moved").toString()).commit();
    terminal.ok("sql", "INSERT INTO db.t VALUES 3");
    assertThat(terminal.run("load", "lake", "--into", "db.copy").err()).contains("no file to load");
    table.updateLocation().setLocation(before).commit();
    assertThat(count("db.t")).isEqualTo("3");
  }

  @Test
  void theFolderOfADroppedTableIsNotGivenToAnother() {
    String place = catalog.loadTable(LOADED).location();
    catalog.dropTable(LOADED, false);
    assertThatThrownBy(() -> catalog.buildTable(OTHER, COLUMNS).withLocation(place).create())
        .hasMessageContaining("for another table");
    assertThatThrownBy(() -> view().withLocation(place).create())
        .hasMessageContaining("for another table");
    assertThatThrownBy(
            () -> catalog.createTable(OTHER, COLUMNS).updateLocation().setLocation(place).commit())
        .hasMessageContaining("for another table");
  }

  @Test
  void aViewKeepsItsMetadataInItsFolderAndItsDropSparesTheRest() throws IOException {
    assertThatThrownBy(
            () ->
                view()
                    .withProperty(
                        TableProperties.WRITE_METADATA_LOCATION, home.warehouse().toString())
                    .create())
        .hasMessageContaining("outside its location");
    Path place = Path.of(view().create().location());
    Files.writeString(place.resolve("mine.txt"), "x");
    terminal.ok("sql", "CREATE OR REPLACE VIEW db.other AS SELECT 2 AS id");
    terminal.ok("sql", "DROP VIEW db.other");
    assertThat(place.toFile().list()).containsExactly("mine.txt");
  }

  private ViewBuilder view() {
    return catalog
        .buildView(OTHER)
        .withSchema(COLUMNS)
        .withDefaultNamespace(Namespace.of("db"))
        .withQuery("trino", "SELECT 1");
  }

  @Test
  void aMetadataLogCannotHaveFilesElsewhereDeleted() throws IOException {
    terminal.ok(
        "sql",
        "CREATE TABLE db.other (id bigint) TBLPROPERTIES"
            + " ('vacuum_max_metadata_files_to_keep'='2')");
    Path metadata =
        Path.of(
            ((BaseTable) catalog.loadTable(OTHER)).operations().current().metadataFileLocation());
    Path second = Files.writeString(home.warehouse().resolve("second"), "x");
    ObjectNode content = Json.read(Files.readString(metadata), ObjectNode.class);
    ArrayNode log = content.putArray("metadata-log");
    Stream.of(first.location(), second.toString())
        .forEach(file -> log.addObject().put("timestamp-ms", 1).put("metadata-file", file));
    catalog.dropTable(OTHER, false);
    catalog
        .registerTable(OTHER, Files.writeString(metadata, content.toString()).toString())
        .updateProperties()
        .set("a", "b")
        .commit();
    terminal.ok("sql", "INSERT INTO db.other VALUES 1");
    assertThat(List.of(Path.of(first.location()), second)).allMatch(Files::exists);
    terminal.ok("sql", "INSERT INTO db.other VALUES 2");
    assertThat(metadata).as("its own earlier metadata").doesNotExist();
  }

  @Test
  void aCascadeTakesOddNamesAlongOrElseDropsNothing() {
    catalog.createTable(TableIdentifier.of("db", "my-table"), COLUMNS);
    catalog.createNamespace(Namespace.of("db", "inner"));
    assertThat(terminal.run("sql", "DROP DATABASE db CASCADE").err()).contains("'db.inner'");
    assertThat(count("db.t")).isEqualTo("2");
    catalog.dropNamespace(Namespace.of("db", "inner"));
    terminal.ok("sql", "DROP DATABASE db CASCADE");
    assertThat(catalog.listNamespaces()).isEmpty();
  }

  @Test
  void nestedFieldsThatAreRequiredOrPartitionTakeNoRows() throws IOException {
    Function<Boolean, Schema> nested =
        optional ->
            new Schema(
                Types.NestedField.optional(
                    1,
                    "s",
                    Types.StructType.of(
                        Types.NestedField.builder()
                            .withId(2)
                            .withName("n")
                            .ofType(Types.IntegerType.get())
                            .isOptional(optional)
                            .build())));
    catalog.createTable(OTHER, nested.apply(false));
    catalog.createTable(
        TableIdentifier.of("db", "parted"),
        nested.apply(true),
        PartitionSpec.builderFor(nested.apply(true)).identity("s.n").build());
    String values = " SELECT CAST(ROW(NULL) AS ROW(n integer))";
    assertThat(terminal.run("sql", "INSERT INTO db.other" + values).err())
        .contains("s.n", "is required");
    assertThat(terminal.run("sql", "INSERT INTO db.parted" + values).err())
        .contains("s.n", "partitions the table");
    assertThat(terminal.run("sql", "UPDATE db.parted SET s = NULL").err())
        .contains("partitions the table");
    terminal.write("s.jsonl", "{\"s\": {\"n\": 1}}");
    assertThat(terminal.run("load", "s.jsonl", "--into", "db.parted").err())
        .contains("partitions the table");
  }

  @Test
  void firnFollowsARenameADropAndARegistration() {
    String metadata =
        ((BaseTable) catalog.loadTable(LOADED)).operations().current().metadataFileLocation();
    catalog.renameTable(LOADED, OTHER);
    assertThat(terminal.run("sql", "SELECT * FROM db.t").exit()).isEqualTo(2);
    assertThat(count("db.other")).isEqualTo("2");

    catalog.dropTable(OTHER, false);
    catalog.createTable(OTHER, COLUMNS);
    assertThat(count("db.other")).isEqualTo("0");

    catalog.registerTable(LOADED, metadata);
    terminal.ok("load", "a.csv", "--into", "db.t");
    assertThat(count("db.t")).isEqualTo("2");
  }

  @Test
  void rejectsAreRenamedWithTheirTable() throws IOException {
    terminal.write("bad.csv", "id\nx\n");
    terminal.ok("load", "bad.csv", "--into", "db.t", "--on-bad-row", "reject");

    catalog.renameTable(LOADED, OTHER);

    assertThat(count("db.other_rejects")).isEqualTo("1");
    assertThat(catalog.tableExists(TableIdentifier.of("db", "t_rejects"))).isFalse();
  }

  @Test
  void rowsThatARollbackBringsBackAreNotDoubled() throws IOException {
    terminal.write("grows.csv", "id\n1\n");
    terminal.ok("load", "grows.csv", "--into", "db.other");
    long first = catalog.loadTable(OTHER).currentSnapshot().snapshotId();
    terminal.write("grows.csv", "id\n1\n2\n");
    terminal.ok("load", "grows.csv", "--into", "db.other");
    catalog.loadTable(OTHER).manageSnapshots().rollbackTo(first).commit();

    terminal.write("grows.csv", "id\n1\n2\n3\n");
    terminal.ok("load", "grows.csv", "--into", "db.other");

    assertThat(count("db.other")).isEqualTo("3");
  }

  @Test
  void oddNamesAreKeptForOtherEnginesAndTroubleNobody() {
    for (Namespace namespace : List.of(Namespace.of("db", "inner"), Namespace.of("Mixed Case+é"))) {
      catalog.createNamespace(namespace);
      TableIdentifier odd = TableIdentifier.of(namespace, "a-b %");
      assertThat(catalog.createTable(odd, COLUMNS).location())
          .startsWith(home.warehouse().toString());
      assertThat(catalog.listTables(namespace)).containsExactly(odd);
      assertThat(catalog.tableExists(odd)).isTrue();
    }
    catalog.createTable(
        OTHER,
        new Schema(
            Types.NestedField.optional(1, "a", Types.LongType.get()),
            Types.NestedField.optional(2, "A", Types.LongType.get())));

    assertThat(catalog.listNamespaces(Namespace.of("db")))
        .containsExactly(Namespace.of("db", "inner"));
    assertThat(terminal.ok("status")).contains("db.t: 2 rows", "db.other").doesNotContain("a-b");
    assertThat(terminal.run("sql", "SELECT * FROM db.other").err()).contains("but for their case");
    assertThatThrownBy(() -> catalog.createNamespace(Namespace.of("FIRN")))
        .hasMessageContaining("Firn's own tables");
    assertThatThrownBy(() -> catalog.renameTable(LOADED, TableIdentifier.of("firn", "loads")))
        .hasMessageContaining("Firn's own tables");
    assertThatThrownBy(() -> catalog.createNamespace(Namespace.of("a.b")))
        .hasMessageContaining("no dot");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          namespaces | { | 400
          namespaces | null | 400
          namespaces | {"namespace": []} | 400
          namespaces/db/tables | {"name": "x"} | 400
          namespaces/db/tables/t | {"updates": [{"action": "explode"}]} | 400
          namespaces/db/tables/t | {"updates": [{"action": "assign-uuid", "uuid": "x"}]} | 400
          namespaces/db/tables/x | {"updates": []} | 404
          namespaces/db/tables/t/plan | {} | 406
          oauth/tokens | {} | 406
          """)
  void aBadRequestGetsIcebergsError(String path, String body, int status) throws Exception {
    HttpResponse<String> answer = send("POST", "/iceberg/v1/" + path, body);

    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    assertThat(Json.read(answer.body(), JsonNode.class).at("/error/code").asInt())
        .isEqualTo(status);
  }
}
