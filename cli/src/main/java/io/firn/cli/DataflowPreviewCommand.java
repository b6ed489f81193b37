package io.firn.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.firn.core.ExactJson;
import io.firn.core.Glob;
import io.firn.core.Json;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.Project;
import io.firn.core.project.ScriptFiles;
import io.firn.core.project.StoreDefinition;
import io.firn.core.settings.Binder;
import io.firn.core.settings.JsonText;
import io.firn.core.state.Disk;
import io.firn.jobs.Firn;
import io.firn.jobs.dataflow.FlowPreview;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "preview",
    description = "Show the first rows at a step of a data flow. It writes nothing.")
final class DataflowPreviewCommand implements Callable<Integer> {
  @ParentCommand private DataflowCommand parent;
  @Mixin private ProjectFlags flags;

  @Parameters(
      paramLabel = "JOB|SCRIPT",
      description =
          "A job, as the project here has it or else as it was applied; or a script's file.")
  private String subject;

  @Option(
      names = "--at",
      required = true,
      paramLabel = "STEP",
      description = "A step, or STEP@BRANCH of a split.")
  private String at;

  @Option(
      names = "--source",
      paramLabel = "NAME=FILE",
      description = "Read a source from this file or folder, or from DATABASE.TABLE.")
  private Map<String, String> sources = new LinkedHashMap<>();

  @Option(
      names = "--input",
      paramLabel = "JSON",
      description = "The run's properties, which set parameters.")
  private @Nullable String input;

  @Option(names = "--limit", paramLabel = "N", description = "The most rows to show. Default: 20.")
  private int limit = 20;

  @Option(
      names = "--format",
      paramLabel = "table|csv|json",
      description = "How to print the rows. Default: table.")
  private ResultPrinter.Format format = ResultPrinter.Format.TABLE;

  @Option(names = "--sql", description = "Print the engine's SQL in place of the rows.")
  private boolean sql;

  @Override
  public Integer call() throws IOException {
    Main main = parent.main();
    FlowPreview.Wish wish = wish(main.shell());
    FlowPreview preview;
    try (Firn firn = main.connect()) {
      preview = firn.preview(wish);
    }
    preview.notes().forEach(note -> main.shell().err().println(Words.printable(note)));
    if (sql) {
      main.print(
          Map.of("sql", preview.sql()),
          () -> Lists.transform(preview.sql(), statement -> statement + ";"));
    } else {
      ResultPrinter printer =
          new ResultPrinter(
              main.wantsJson() ? ResultPrinter.Format.JSON : format, main.shell().out());
      printer.columns(preview.columns());
      preview.rows().forEach(printer::row);
      printer.finishPage();
    }
    return 0;
  }

  /** A script that a job of the project names gets that job's bindings. */
  private FlowPreview.Wish wish(Shell shell) {
    Optional<Project> project =
        flags.isGiven() || Files.exists(shell.folder().resolve("firn.yaml"))
            ? Optional.of(flags.read(shell))
            : Optional.empty();
    Map<String, JobDefinition> jobs = project.map(Project::jobs).orElse(Map.of());
    Map<String, StoreDefinition> stores =
        new LinkedHashMap<>(project.map(Project::stores).orElse(Map.of()));
    JobDefinition job = jobs.get(subject);
    Path file = shell.folder().resolve(subject);
    if (job == null && Files.isRegularFile(file)) {
      String script = ScriptFiles.read(file);
      job =
          jobs.values().stream()
              .filter(each -> each.dataflow() != null && each.dataflow().script().equals(script))
              .findFirst()
              .orElseGet(
                  () ->
                      bind(
                          ExactJson.object()
                              .set("dataflow", ExactJson.object().put("script", script))));
    }
    if (!sources.isEmpty()) {
      if (job == null || job.dataflow() == null) {
        throw new FirnException(
            Code.BAD_CALL,
            Place.of(subject),
            "--source needs a script's file, or a data flow of the project here",
            "name one");
      }
      job = rebound(job, shell, stores);
    }
    return new FlowPreview.Wish(
        subject, job, stores, at, limit, null, Main.parse(input, JsonText::parse, "--input"));
  }

  private JobDefinition rebound(
      JobDefinition job, Shell shell, Map<String, StoreDefinition> stores) {
    ObjectNode definition = Json.MAPPER.valueToTree(job);
    ObjectNode bindings = definition.withObject("/dataflow/sources");
    sources.forEach(
        (name, where) -> {
          Path path = Disk.real(shell.folder().resolve(where));
          if (!Files.exists(path)
              && where.matches("(?i)\\w+\\.(?!(csv|tsv|txt|jsonl?|parquet|xlsx)$)\\w+")) {
            bindings.putObject(name).put("table", where);
            return;
          }
          Path folder = Files.isDirectory(path) ? path : requireNonNull(path.getParent());
          stores.put("--" + name, new StoreDefinition(folder.toString()));
          String file = Glob.escape(folder.relativize(path).toString()).replaceAll("[@$]", "?");
          bindings
              .withObjectProperty(name)
              .remove(List.of("table", "query", "file"))
              .put("from", "--" + name + "/" + file);
        });
    return bind(definition);
  }

  private static JobDefinition bind(JsonNode job) {
    return Binder.bind(job, JobDefinition.class, at -> Place.of("--source"));
  }
}
