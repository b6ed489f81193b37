package io.firn.jobs;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.ingest.watch.RuleWatcher;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps one watcher running for each live rule. */
final class Watchers implements AutoCloseable {
  private final RuleWatcher.Parts parts;
  private final Map<String, RuleWatcher> running = new ConcurrentHashMap<>();

  Watchers(RuleWatcher.Parts parts) {
    this.parts = parts;
  }

  synchronized void start(List<LiveRule> rules) {
    try {
      for (LiveRule rule : rules) {
        running.put(rule.name(), new RuleWatcher(parts, rule.name(), rule.inbox(), rule.job()));
      }
    } catch (IOException e) {
      throw new FirnException(
              Code.IO_FAILED,
              Place.of("rules"),
              "the system lets no more folders be watched: " + e.getMessage(),
              "raise fs.inotify.max_user_instances above the number of rules")
          .because(e);
    }
  }

  Optional<RuleWatcher> of(String rule) {
    return Optional.ofNullable(running.get(rule));
  }

  /** Stops all watchers, each once its load in hand is done. They may be started again. */
  @Override
  public synchronized void close() {
    running.values().forEach(RuleWatcher::stop);
    running.values().forEach(RuleWatcher::awaitStopped);
    running.clear();
  }
}
