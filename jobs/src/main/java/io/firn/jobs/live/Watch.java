package io.firn.jobs.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.core.Glob;
import io.firn.core.Ids;
import io.firn.core.event.Event;
import io.firn.core.project.StorePath;
import io.firn.core.state.Disk;
import io.firn.core.store.ObjectPath;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.watch.Arrivals;
import io.firn.ingest.watch.Inbox;
import io.firn.lake.Grounds;
import io.firn.workflow.rule.Trigger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * One rule's view of one store.
 *
 * @param prefix the key, within the store, of the folder that is watched
 * @param inbox what fires the rule: its files, or only their markers if folders overwrite as a
 *     whole
 */
public record Watch(Trigger rule, String store, String prefix, Inbox inbox, Inbox files) {
  /** The fields in which the events of one store differ. */
  private static final Set<String> VARYING =
      Set.of("id", "time", "detail.object", "detail.request-id");

  public static List<Watch> all(Live live, Grounds grounds) {
    return live.rules.values().stream().flatMap(rule -> of(rule, live, grounds).stream()).toList();
  }

  /**
   * A rule on files has one. A rule on a pattern has one for each store whose events it could
   * match.
   */
  public static List<Watch> of(Trigger rule, Live live, Grounds grounds) {
    return live.stores.entrySet().stream()
        .filter(store -> concerns(rule, store.getKey()))
        .map(store -> of(rule, store.getKey(), live, grounds))
        .toList();
  }

  /** The event that a version of a file makes. Its id is the same for every rule. */
  public Event eventFor(Path file, Stamp stamp) {
    return objectCreated(store, prefix + inbox.glob().base().relativize(file), stamp);
  }

  /** Whether this watch, as it stands, is for a version of a file. */
  public boolean covers(Path file, Stamp stamp) {
    return inbox.takes(file) && inbox.filter().test(file, stamp);
  }

  public boolean isOfObjects() {
    return inbox.glob().base() instanceof ObjectPath;
  }

  /**
   * The files from before the rule that have not been dealt with. Local ones are looked at to see
   * that they are still there; objects are taken as they were listed.
   */
  public List<Path> backlog(Arrivals arrivals, Live live) {
    return arrivals.predating(rule.name(), live.tableOf(rule).orElse(null)).stream()
        .filter(
            file ->
                inbox.glob().matches(file)
                    && (isOfObjects()
                        || Stamp.of(file).filter(stamp -> covers(file, stamp)).isPresent()))
        .toList();
  }

  /** The file that an event tells of, as STORE/KEY. */
  public static Optional<String> sourceIn(JsonNode event) {
    return Optional.of(event)
        .filter(unused -> event.path("detail-type").asText().equals("Object Created"))
        .map(
            unused ->
                event.at("/detail/bucket/name").asText()
                    + "/"
                    + event.at("/detail/object/key").asText());
  }

  public static Event objectCreated(String store, String key, Stamp stamp) {
    String id = Ids.of(store, key, stamp.text());
    String tag = id.replace("-", "");
    ObjectNode detail = ExactJson.object().put("version", "0");
    detail.putObject("bucket").put("name", store);
    detail
        .putObject("object")
        .put("key", key)
        .put("size", stamp.bytes())
        .put("etag", tag)
        .put(
            "sequencer",
            HexFormat.of().withUpperCase().toHexDigits(stamp.modified().toEpochMilli()));
    detail
        .put("request-id", tag.substring(0, 16).toUpperCase(Locale.ROOT))
        .put("requester", Arns.ACCOUNT)
        .put("source-ip-address", "127.0.0.1")
        .put("reason", "PutObject");
    return new Event(
        id, "aws.s3", "Object Created", stamp.modified(), List.of("arn:aws:s3:::" + store), detail);
  }

  /** Whether a rule can match any file of a store. */
  public static boolean concerns(Trigger rule, String store) {
    StorePath files = rule.definition().files();
    return files != null
        ? files.store().equals(store)
        : rule.pattern()
            .filter(
                pattern ->
                    pattern.mayMatch(
                        objectCreated(store, "", new Stamp(0, Instant.EPOCH, 0)).toJson(), VARYING))
            .isPresent();
  }

  private static Watch of(Trigger rule, String store, Live live, Grounds grounds) {
    Path root = live.root(store);
    String path = Optional.ofNullable(rule.definition().files()).map(StorePath::path).orElse("");
    // An object store may be away, and has no folder before its first file, so the name must tell.
    Glob written =
        root instanceof ObjectPath
            ? Glob.under(
                root,
                path.matches("(?s)(.*/)?[^/.]+") && !Glob.hasWildcard(path) ? path + "/" : path)
            : Glob.within(root, path);
    Glob glob = written.at(Disk.real(written.base()));
    String prefix = written.base().equals(root) ? "" : root.relativize(written.base()) + "/";
    Inbox files =
        new Inbox(
            glob,
            rule.definition(),
            grounds.reserved(),
            (file, stamp) ->
                rule.pattern()
                    .map(
                        pattern ->
                            pattern.matches(
                                objectCreated(store, prefix + glob.base().relativize(file), stamp)
                                    .toJson()))
                    .orElse(true),
            false);
    return new Watch(
        rule, store, prefix, live.overwritesByFolder(rule) ? files.markers() : files, files);
  }
}
