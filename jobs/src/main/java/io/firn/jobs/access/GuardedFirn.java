package io.firn.jobs.access;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.access.DefinitionNeeds;
import io.firn.core.access.Grant;
import io.firn.core.access.Resource;
import io.firn.core.access.Rights;
import io.firn.core.access.Verb;
import io.firn.core.error.Place;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.core.settings.Binder;
import io.firn.engine.QuerySink;
import io.firn.engine.QueryStats;
import io.firn.engine.SqlRequest;
import io.firn.ingest.Receipt;
import io.firn.ingest.Replayed;
import io.firn.ingest.Undone;
import io.firn.ingest.stream.StreamStatus;
import io.firn.ingest.upkeep.TableCost;
import io.firn.jobs.Applied;
import io.firn.jobs.Consent;
import io.firn.jobs.Firn;
import io.firn.jobs.Flows;
import io.firn.jobs.LoadFinder;
import io.firn.jobs.LocalFirn;
import io.firn.jobs.Registry;
import io.firn.jobs.Status;
import io.firn.jobs.dataflow.FlowPreview;
import io.firn.jobs.erase.Erasure;
import io.firn.jobs.overview.Uploads;
import io.firn.lake.TableFolder;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** A Firn as one caller may use it. Statements and projects are checked as they are read. */
public record GuardedFirn(LocalFirn firn, Rights rights) implements Firn {
  public static final Grant STATUS = Grant.of(Verb.READ, Resource.SERVER, "status");

  @Override
  public Receipt load(LoadFiles request, Progress progress) {
    rights.require(Grant.of(Verb.WRITE, request.into()));
    DefinitionNeeds.of(request.options().checks()).forEach(rights::require);
    List<Path> files =
        new LoadFinder(firn.access().live(), progress).find(request.files(), this::requireToRead);
    change(request.into(), request.dryRun());
    return firn.load(request, files, progress);
  }

  private void requireToRead(Path real, boolean isFolder) {
    if (!rights.isAdmin()) {
      // A store may hold the home, the warehouse and tables, which are no part of it.
      rights.requireIf(
          firn.lake().grounds().isInStore(real) && !TableFolder.holds(real), Grant.ALL);
      Access.requirePlace(rights, Verb.READ, real, isFolder, firn.access().live().get());
    }
  }

  /** Loads a file that the caller brings, which takes no grant on any store. */
  public Receipt upload(Uploads.Upload upload, InputStream content, Progress progress) {
    DefinitionNeeds.of(upload.options().checks()).forEach(rights::require);
    change(upload.into(), upload.dryRun());
    return firn.uploads()
        .load(
            upload,
            rights.principal(),
            content,
            (request, file) -> firn.load(request, List.of(file), progress));
  }

  @Override
  public Replayed replay(TableName table, ObjectNode options, Progress progress) {
    rights.require(Grant.of(Verb.WRITE, table));
    rights.require(Grant.of(Verb.READ, table.rejects()));
    if (options.has("checks")) {
      DefinitionNeeds.of(
              Binder.bind(
                      options.deepCopy().retain("checks"),
                      LoadOptions.class,
                      at -> Place.of("request" + at))
                  .checks())
          .forEach(rights::require);
    }
    change(table, false);
    return firn.replay(table, options, progress);
  }

  @Override
  public Undone undo(long load, Progress progress) {
    rights.requireSome(Resource.TABLE);
    firn.tableOf(load).ifPresent(table -> change(table, false));
    return firn.undo(load, progress);
  }

  @Override
  public QueryStats query(SqlRequest request, QuerySink sink) {
    rights.requireSome(Resource.TABLE);
    return firn.query(request.with(rights), sink);
  }

  @Override
  public Erasure erase(Erasure.Order order, Progress progress) {
    rights.require(Grant.of(Verb.READ, order.table()));
    rights.require(Grant.of(Verb.MANAGE, order.table()));
    change(order.table(), order.dryRun());
    return firn.erase(order, progress);
  }

  @Override
  public FlowPreview preview(FlowPreview.Wish wish) {
    return firn.preview(wish, rights);
  }

  @Override
  public Plan plan(Project project, boolean takeOver) {
    return firn.plan(project, takeOver, rights);
  }

  @Override
  public Applied apply(Project project, Consent consent, Progress progress) {
    return firn.apply(project, consent, progress, rights);
  }

  @Override
  public Registry registry() {
    return firn.registry(rights);
  }

  @Override
  public Status status() {
    rights.require(STATUS);
    return firn.status().shownTo(rights);
  }

  @Override
  public StreamStatus pause(String stream, boolean paused) {
    rights.exercise(Grant.of(Verb.MANAGE, Resource.STREAM, stream));
    return firn.pause(stream, paused);
  }

  @Override
  public TableCost pauseUpkeep(TableName table, boolean paused) {
    rights.exercise(Grant.of(Verb.MANAGE, table));
    return firn.pauseUpkeep(table, paused);
  }

  @Override
  public StreamStatus flush(String stream) {
    rights.require(Grant.of(Verb.MANAGE, Resource.STREAM, stream));
    return firn.flush(stream);
  }

  @Override
  public Flows flows() {
    return new GuardedFlows(firn, rights);
  }

  @Override
  public Keys keys() {
    return new GuardedKeys(firn.access(), rights);
  }

  @Override
  public void close() {
    firn.close();
  }

  private void change(TableName table, boolean isDryRun) {
    Consumer<Grant> check = isDryRun ? rights::require : rights::exercise;
    check.accept(Grant.of(Verb.WRITE, table));
  }
}
