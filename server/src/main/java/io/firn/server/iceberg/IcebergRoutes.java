package io.firn.server.iceberg;

import com.google.common.collect.Collections2;
import io.firn.core.access.Resource;
import io.firn.core.access.Rights;
import io.firn.jobs.LocalFirn;
import io.firn.jobs.sql.OutsideRemovals;
import io.firn.lake.OutsideCatalog;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/** Iceberg's REST catalog, on Iceberg's own handlers. */
public final class IcebergRoutes {
  private static final String ROOT = "/iceberg";

  private final Optional<String> elsewhere;
  private final OutsideCatalog catalog;
  private final OutsideRemovals removals;

  /** Each gives its answer, or null if it has none. */
  private final Map<Endpoint, Function<CatalogCall, @Nullable RESTResponse>> handlers =
      new LinkedHashMap<>();

  public IcebergRoutes(LocalFirn firn) {
    this.elsewhere = firn.lake().catalog().address();
    this.catalog = firn.outsideCatalog();
    this.removals = firn.outsideRemovals();
    namespaces();
    tables();
    views();
    CatalogNeeds needs = new CatalogNeeds(firn);
    handlers.replaceAll(
        (endpoint, handler) -> {
          Consumer<CatalogCall> check = needs.of(endpoint);
          return call -> {
            requireOwnCatalog(call);
            check.accept(call);
            return handler.apply(call);
          };
        });
  }

  public static boolean takes(Context context) {
    return context.path().equals(ROOT) || context.path().startsWith(ROOT + "/");
  }

  /** Answers with a failure in the shape that Iceberg's clients read. */
  public static void fail(Context context, Throwable failure) {
    new CatalogCall(context).fail(failure);
  }

  public void addTo(RoutesConfig routes) {
    ConfigResponse config =
        ConfigResponse.builder().withEndpoints(List.copyOf(handlers.keySet())).build();
    routes.get(
        ROOT + "/v1/config",
        context ->
            new CatalogCall(context)
                .answer(
                    call -> {
                      call.rights().requireSome(Resource.TABLE);
                      requireOwnCatalog(call);
                      return config;
                    }));
    handlers.forEach(
        (endpoint, handler) ->
            routes.addHttpHandler(
                HandlerType.findOrCreate(endpoint.httpMethod()),
                ROOT + endpoint.path().replace("/{prefix}", ""),
                context -> new CatalogCall(context).answer(handler)));
    for (HandlerType method : List.of(HandlerType.GET, HandlerType.POST, HandlerType.DELETE)) {
      routes.addHttpHandler(
          method,
          ROOT + "/*",
          context ->
              fail(
                  context,
                  new UnsupportedOperationException(
                      method + " " + context.path() + " is not supported; see docs/catalog.md")));
    }
  }

  private void requireOwnCatalog(CatalogCall call) {
    if (elsewhere.isPresent()) {
      call.rights().requireSome(Resource.TABLE);
      throw new UnsupportedOperationException(
          "Firn's tables are in the catalog at " + elsewhere.get() + "; connect to that one");
    }
  }

  private void namespaces() {
    handlers.put(
        Endpoint.V1_LIST_NAMESPACES,
        call ->
            ListNamespacesResponse.builder()
                .addAll(
                    Collections2.filter(
                        CatalogHandlers.listNamespaces(catalog, call.parent()).namespaces(),
                        each -> call.rights().seesDatabase(each.toString())))
                .build());
    handlers.put(
        Endpoint.V1_LOAD_NAMESPACE,
        call -> CatalogHandlers.loadNamespace(catalog, call.namespace()));
    handlers.put(
        Endpoint.V1_NAMESPACE_EXISTS,
        call -> done(() -> CatalogHandlers.namespaceExists(catalog, call.namespace())));
    change(
        Endpoint.V1_CREATE_NAMESPACE,
        CreateNamespaceRequest.class,
        (call, body) -> CatalogHandlers.createNamespace(catalog, body));
    change(
        Endpoint.V1_UPDATE_NAMESPACE,
        UpdateNamespacePropertiesRequest.class,
        (call, body) -> CatalogHandlers.updateNamespaceProperties(catalog, call.namespace(), body));
    drop(
        Endpoint.V1_DELETE_NAMESPACE,
        call -> CatalogHandlers.dropNamespace(catalog, call.namespace()));
  }

  private void tables() {
    handlers.put(
        Endpoint.V1_LIST_TABLES,
        call -> seen(call, CatalogHandlers.listTables(catalog, call.namespace())));
    handlers.put(
        Endpoint.V1_LOAD_TABLE,
        call ->
            CatalogHandlers.loadTable(
                catalog,
                call.table(),
                call.has("snapshots", "refs") ? SnapshotMode.REFS : SnapshotMode.ALL));
    handlers.put(
        Endpoint.V1_TABLE_EXISTS,
        call -> done(() -> CatalogHandlers.tableExists(catalog, call.table())));
    change(Endpoint.V1_CREATE_TABLE, CreateTableRequest.class, this::createTable);
    change(
        Endpoint.V1_REGISTER_TABLE,
        RegisterTableRequest.class,
        (call, body) -> CatalogHandlers.registerTable(catalog, call.namespace(), body));
    change(
        Endpoint.V1_UPDATE_TABLE,
        UpdateTableRequest.class,
        (call, body) -> CatalogHandlers.updateTable(catalog, call.table(), body));
    change(
        Endpoint.V1_COMMIT_TRANSACTION,
        CommitTransactionRequest.class,
        (call, body) ->
            done(
                () ->
                    body.tableChanges()
                        .forEach(
                            table ->
                                CatalogHandlers.updateTable(catalog, table.identifier(), table))));
    handlers.put(Endpoint.V1_RENAME_TABLE, call -> done(() -> renameTable(call)));
    handlers.put(
        Endpoint.V1_DELETE_TABLE,
        call -> done(() -> removals.drop(call.table(), () -> dropTable(call))));
    // Older clients report their scans whether or not this is offered.
    handlers.put(Endpoint.V1_REPORT_METRICS, call -> null);
  }

  private void views() {
    handlers.put(
        Endpoint.V1_LIST_VIEWS,
        call -> seen(call, CatalogHandlers.listViews(catalog, call.namespace())));
    handlers.put(Endpoint.V1_LOAD_VIEW, call -> CatalogHandlers.loadView(catalog, call.table()));
    handlers.put(
        Endpoint.V1_VIEW_EXISTS,
        call -> done(() -> CatalogHandlers.viewExists(catalog, call.table())));
    change(
        Endpoint.V1_CREATE_VIEW,
        CreateViewRequest.class,
        (call, body) -> CatalogHandlers.createView(catalog, call.namespace(), body));
    change(
        Endpoint.V1_REGISTER_VIEW,
        RegisterViewRequest.class,
        (call, body) -> CatalogHandlers.registerView(catalog, call.namespace(), body));
    change(
        Endpoint.V1_UPDATE_VIEW,
        UpdateTableRequest.class,
        (call, body) -> CatalogHandlers.updateView(catalog, call.table(), body));
    change(
        Endpoint.V1_RENAME_VIEW,
        RenameTableRequest.class,
        (call, body) -> done(() -> CatalogHandlers.renameView(catalog, body)));
    drop(Endpoint.V1_DELETE_VIEW, call -> CatalogHandlers.dropView(catalog, call.table()));
  }

  private LoadTableResponse createTable(CatalogCall call, CreateTableRequest body) {
    catalog.prepare(TableIdentifier.of(call.namespace(), body.name()), body.location());
    return body.stageCreate()
        ? CatalogHandlers.stageTableCreate(catalog, call.namespace(), body)
        : CatalogHandlers.createTable(catalog, call.namespace(), body);
  }

  private void renameTable(CatalogCall call) {
    RenameTableRequest body = call.body(RenameTableRequest.class);
    removals.rename(
        body.source(),
        body.destination(),
        call.rights(),
        () -> catalog.atomically(() -> done(() -> CatalogHandlers.renameTable(catalog, body))));
  }

  private void dropTable(CatalogCall call) {
    if (call.has("purgeRequested", "true")) {
      catalog.purge(call.table());
    } else {
      catalog.atomically(() -> done(() -> CatalogHandlers.dropTable(catalog, call.table())));
    }
  }

  /** The body is read first, so that a slow client does not hold the state database. */
  private <T extends RESTRequest> void change(
      Endpoint endpoint,
      Class<T> type,
      BiFunction<CatalogCall, T, @Nullable RESTResponse> handler) {
    handlers.put(
        endpoint,
        call -> {
          T body = call.body(type);
          return catalog.atomically(() -> handler.apply(call, body));
        });
  }

  private void drop(Endpoint endpoint, Consumer<CatalogCall> handler) {
    handlers.put(endpoint, call -> catalog.atomically(() -> done(() -> handler.accept(call))));
  }

  private static @Nullable RESTResponse done(Runnable work) {
    work.run();
    return null;
  }

  private static ListTablesResponse seen(CatalogCall call, ListTablesResponse all) {
    Rights rights = call.rights();
    return ListTablesResponse.builder()
        .addAll(
            Collections2.filter(
                all.identifiers(), each -> rights.sees(Resource.TABLE, each.toString())))
        .build();
  }
}
