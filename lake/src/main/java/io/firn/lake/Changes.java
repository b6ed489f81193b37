package io.firn.lake;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;

/** What one commit does: it adds files of rows or of deletes, and takes whole files away. */
public record Changes(List<NewFile> added, List<FileScanTask> dropped) {
  public static final Changes NONE = new Changes(List.of(), List.of());

  public Changes plus(Changes more) {
    return new Changes(
        Stream.concat(added.stream(), more.added.stream()).toList(),
        Stream.concat(dropped.stream(), more.dropped.stream()).toList());
  }

  public boolean isEmpty() {
    return added.isEmpty() && dropped.isEmpty();
  }
}
