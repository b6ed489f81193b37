package io.firn.jobs.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Striped;
import io.firn.core.ExactJson;
import io.firn.core.access.Grant;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.state.Fence;
import io.firn.ingest.stream.Streamer;
import io.firn.jobs.live.FeedProgram;
import io.firn.jobs.live.Watch;
import io.firn.workflow.run.Call;
import io.firn.workflow.run.Ending;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.Success;
import io.firn.workflow.run.Tasks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.Lock;

/** Does what {@link FeedProgram} asks for. */
public final class FeedService implements Service, AutoCloseable {
  private static final int FILES_AT_ONCE = 4;
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final Streamer streamer;
  private final LoadSources sources;
  private final ThreadPoolExecutor pool = Pools.of("feed", FILES_AT_ONCE);

  /** Two runs for one file would both find its lines new. */
  private final Striped<Lock> turns = Striped.lock(64);

  public FeedService(Streamer streamer, LoadSources sources) {
    this.streamer = streamer;
    this.sources = sources;
  }

  @Override
  public List<Grant> needs(Call call) {
    // Whoever defined its rule or started it was checked for the files.
    return List.of();
  }

  @Override
  public CompletableFuture<Ending> perform(Tasks.Invocation invocation) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return Success.of(ExactJson.object().put("records", feed(invocation.call())));
          } catch (IOException | RuntimeException e) {
            Problem problem = Problem.of(e).get(0);
            return new Failure(problem.code().name(), problem.render());
          }
        },
        Fence.ofThread().around(pool));
  }

  private long feed(Call call) throws IOException {
    JsonNode input = call.parameters().tree();
    List<byte[]> records = new ArrayList<>();
    long fed = 0;
    for (JsonNode each : input.isArray() ? input : List.of(input)) {
      Optional<String> source = Watch.sourceIn(each);
      if (source.isEmpty()) {
        records.add(each.toString().getBytes(UTF_8));
        continue;
      }
      LoadSources.Found found =
          sources.find(
              source.get().substring(0, source.get().indexOf('/')),
              List.of(source.get()),
              null,
              false,
              Set.of(),
              Map.of());
      if (!found.problems().isEmpty()) {
        throw new FirnException(found.problems());
      }
      for (Path file : found.files().keySet()) {
        Lock turn = turns.get(file);
        turn.lock();
        try {
          fed += streamer.feed(call.action(), file);
        } finally {
          turn.unlock();
        }
      }
    }
    return fed + streamer.put(call.action(), records, call.key()).records();
  }

  @Override
  public void close() {
    pool.getQueue().clear();
    Pools.stop(List.of(pool), GRACE);
  }
}
