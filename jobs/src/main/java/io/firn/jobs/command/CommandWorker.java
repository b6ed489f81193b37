package io.firn.jobs.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.CommandJob;
import io.firn.core.project.RunProperties;
import io.firn.jobs.batch.Attempt;
import io.firn.jobs.batch.Worker;
import io.firn.jobs.batch.Workers;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.FailureException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the program of a {@code command} job. */
public record CommandWorker(Workers.Parts parts) implements Worker<CommandJob> {

  /** Linux takes 128 KiB for an argument, or for a variable with its name. */
  private static final int LONGEST_WORD = 130_000;

  /** What a program has set. */
  record Result(Map<String, String> properties) {}

  @Override
  public Result perform(CommandJob job, Attempt attempt) throws IOException {
    RunProperties properties =
        attempt
            .properties()
            .with(ExactJson.object().put("run_id", attempt.run()).put("run_key", attempt.key()));
    Map<String, String> own = parts.seams().variables();
    Map<String, String> variables =
        ImmutableMap.copyOf(
            Maps.transformValues(
                job.env(),
                value ->
                    value.hasReference() ? value.reveal(own) : filled(value.text(), properties)));
    List<String> words =
        new ArrayList<>(Lists.transform(job.run(), word -> filled(word, properties)));
    words.set(0, program(job, variables, own));
    CommandOutput output =
        new CommandOutput(
            job.sets(),
            job.env().values().stream().flatMap(value -> value.secrets(own).stream()).toList(),
            attempt.log());

    InstantSource clock = parts.seams().clock();
    Instant deadline = clock.instant().plus(job.timeout().duration());
    try (Supervised program = Supervised.start(words, variables, Path.of(job.folder()), output)) {
      while (!program.await()) {
        attempt.cancellation().throwIfCancelled();
        if (!clock.instant().isBefore(deadline)) {
          throw new FailureException(
              Failure.TIMEOUT,
              job.run().get(0) + " did not end within its timeout of " + job.timeout() + ".");
        }
      }
      if (program.status() != 0) {
        throw failed(
            job,
            "it ended with the status " + program.status() + output.lastLines(),
            "see its log with 'firn runs " + attempt.run() + "'");
      }
    }
    for (String name : job.sets()) {
      if (!output.set().containsKey(name)) {
        throw failed(
            job,
            "it did not set " + name,
            "have it print a line " + name + "=VALUE, or take that out of 'sets'");
      }
      if (output.holdsSecret(name)) {
        throw failed(
            job,
            "it set "
                + name
                + " to text with the value of an ${env:…} in it, which is never stored",
            "leave that out of the line, or write the value out in 'env' if it is no secret");
      }
      if (output.isCut(name)) {
        throw failed(
            job,
            "the line that sets "
                + name
                + " has more than "
                + Words.count(CommandOutput.LONGEST_LINE, "character"),
            "have it write the value to a file, and set the file's name");
      }
    }
    return new Result(output.set());
  }

  private static String filled(String text, RunProperties properties) {
    String filled = RunProperties.replace(text, properties::text);
    if (filled.contains("\0")) {
      throw new BadText(
          Words.quote(text) + " holds a NUL character, which no program can be given", "remove it");
    }
    if (filled.getBytes(UTF_8).length > LONGEST_WORD) {
      throw new BadText(
          Words.quote(text)
              + " comes to more than "
              + Words.count(LONGEST_WORD, "byte")
              + ", which no program can be given",
          "pass the name of a file that holds the value");
    }
    return filled;
  }

  /** Requires a job's program and its secrets, and runs nothing. */
  public static void find(CommandJob job, Map<String, String> own) {
    program(
        job, ImmutableMap.copyOf(Maps.transformValues(job.env(), value -> value.reveal(own))), own);
  }

  /** A bare name is looked up where Firn's own programs are, unless the job has a PATH. */
  private static String program(
      CommandJob job, Map<String, String> variables, Map<String, String> own) {
    String path = variables.getOrDefault("PATH", own.getOrDefault("PATH", "/usr/bin:/bin"));
    String name = job.run().get(0);
    Path folder = Path.of(job.folder());
    if (!Files.isDirectory(folder)) {
      throw failed(
          job, "its folder " + folder + " is missing", "make it, or set the job's 'folder'");
    }
    Stream<String> candidates =
        name.contains("/")
            ? Stream.of(name)
            : Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(path)
                .map(each -> each + "/" + name);
    return candidates
        .filter(
            each ->
                Files.isRegularFile(folder.resolve(each))
                    && Files.isExecutable(folder.resolve(each)))
        .findFirst()
        .orElseThrow(
            () ->
                name.contains("/") && Files.exists(folder.resolve(name))
                    ? failed(
                        job,
                        "it is not executable",
                        "run chmod +x on it, or name its interpreter first")
                    : failed(
                        job,
                        "there is no such program "
                            + (name.contains("/") ? "in " + folder : "on the PATH"),
                        "write 'run' as a list of the program and its arguments, such as"
                            + " [./report.sh, --all]"));
  }

  private static FirnException failed(CommandJob job, String cause, String fix) {
    return new FirnException(Code.COMMAND_FAILED, Place.of(job.run().get(0)), cause, fix);
  }
}
