package io.firn.lake;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.FileScanTask;

/** The files of whole tables, as queries lately read them. Manifests are much of a short query. */
final class RecentPlans {
  private record Whole(String metadataFile, long snapshot) {}

  private final Cache<Whole, List<FileScanTask>> plans =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .expireAfterWrite(Duration.ofMinutes(1))
          .maximumWeight(10_000)
          .<Whole, List<FileScanTask>>weigher((whole, files) -> 100 + files.size())
          .build();

  List<FileScanTask> of(String metadataFile, long snapshot, Supplier<List<FileScanTask>> planning) {
    Whole whole = new Whole(metadataFile, snapshot);
    List<FileScanTask> files = plans.getIfPresent(whole);
    if (files == null) {
      files = planning.get();
      plans.put(whole, files);
    }
    return files;
  }
}
