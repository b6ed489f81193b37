package io.firn.jobs.query;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.Compute;
import io.firn.core.project.Languages;
import io.firn.core.project.RunProperties;
import io.firn.core.project.SqlJob;
import io.firn.ingest.output.Delivered;
import io.firn.jobs.batch.Attempt;
import io.firn.jobs.batch.Worker;
import io.firn.jobs.batch.Workers;
import io.firn.sql.statement.Parsed;
import io.firn.sql.statement.SqlScript;
import io.firn.sql.tree.NotOnSpark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Does the jobs of the kind {@code sql}. */
public record SqlWorker(Workers.Parts parts) implements Worker<SqlJob> {
  /**
   * A run's output. Files and bytes are those of all statements.
   *
   * @param rows those that reached the destination; without one, those that the statements changed,
   *     or else those of the last query
   */
  record Output(
      long rows,
      int statements,
      @Nullable String target,
      long filesScanned,
      long bytesScanned,
      long filesWritten,
      long bytesWritten,
      long filesReplaced,
      @Nullable JsonNode properties) {}

  public static List<Languages.Flaw> flaws(SqlJob job) {
    List<Languages.Flaw> flaws = new ArrayList<>();
    for (SqlScript.Piece text : SqlScript.quotesAndComments(job.run())) {
      if (!RunProperties.namesIn(text.sql()).isEmpty()) {
        flaws.add(
            flaw(
                text.line(),
                "a property is a value, so it cannot stand within quotes or a comment",
                "leave out the quotes, and join it to text with ||"));
      }
    }
    if (!flaws.isEmpty()) {
      return flaws;
    }
    List<JobStatement> statements = JobStatement.in(job.run());
    if (statements.isEmpty()) {
      return List.of(flaw(1, "there is no statement", "write one"));
    }
    for (JobStatement statement : statements) {
      try {
        if (!(statement.parse() instanceof Parsed.Select)
            && job.destination().isGiven()
            && statement.equals(Iterables.getLast(statements))) {
          flaws.add(
              flaw(
                  statement.line(),
                  "the last statement is no query, so it has no rows for the job's destination",
                  "end with a SELECT, or leave out 'into' and 'to'"));
        }
        if (job.engine() == Compute.SPARK
            && (statement.parse() instanceof Parsed.Optimize
                || statement.parse() instanceof Parsed.Explain)) {
          throw NotOnSpark.refusal(
              Place.of("sql"),
              statement.parse() instanceof Parsed.Optimize ? "OPTIMIZE" : "EXPLAIN");
        }
      } catch (FirnException e) {
        flaws.add(flaw(statement.lineOf(e.problem()), e.problem().cause(), e.problem().fix()));
      }
    }
    return flaws;
  }

  private static Languages.Flaw flaw(long line, String cause, String fix) {
    return new Languages.Flaw(JsonPointer.compile("/run/" + line), cause, fix);
  }

  @Override
  public Record perform(SqlJob job, Attempt attempt) throws IOException {
    List<JobStatement> statements = JobStatement.in(job.run());

    List<Delivered> done = new ArrayList<>();
    FirstRow last = new FirstRow();
    try (JobFiles files = new JobFiles(parts, attempt, job.destination().into())) {
      ScriptRun script = new ScriptRun(parts, job, attempt, files.tables(job.files()));
      script.check(statements);
      for (JobStatement statement : statements) {
        try {
          if (done.size() < statements.size() - 1
              || !(statement.parse() instanceof Parsed.Select)) {
            done.add(script.runOnce(statement));
          } else {
            done.add(
                job.destination().isGiven()
                    ? script.deliver(statement)
                    : script.ask(statement, last));
          }
        } catch (FirnException e) {
          throw new FirnException(
                  Lists.transform(e.problems(), problem -> statement.place(problem, attempt.job())))
              .because(e);
        }
      }
    }
    return output(job, done, last);
  }

  private static Output output(SqlJob job, List<Delivered> done, FirstRow row) {
    Delivered last = done.get(done.size() - 1);
    ToLongFunction<ToLongFunction<Delivered>> sum = figure -> done.stream().mapToLong(figure).sum();
    boolean delivers = job.destination().isGiven();
    long changed = sum.applyAsLong(Delivered::rows) - row.count();
    return new Output(
        delivers || changed == 0 ? last.rows() : changed,
        done.size(),
        delivers ? last.target() : null,
        sum.applyAsLong(Delivered::filesScanned),
        sum.applyAsLong(Delivered::bytesScanned),
        sum.applyAsLong(Delivered::filesWritten),
        sum.applyAsLong(Delivered::bytesWritten),
        sum.applyAsLong(Delivered::filesReplaced),
        row.properties().orElse(null));
  }
}
