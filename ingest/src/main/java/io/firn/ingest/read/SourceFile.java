package io.firn.ingest.read;

import com.google.common.io.ByteStreams;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.LoadOptions;
import io.firn.engine.Engine;
import io.firn.engine.RowSource;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.FilenameUtils;

/**
 * A file that is being loaded.
 *
 * @param place its path, for messages
 * @param content its unpacked bytes, under a plain name that no reader can take for a pattern
 */
public record SourceFile(long load, Place place, Path content, long bytes) {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Opens a file in its format, which its first bytes tell, or else its name. */
  public static DataReader open(
      Path path, long load, LoadOptions options, Engine engine, Path scratch) throws IOException {
    Path content = scratch.resolve(load + ".source");
    if (startsWith(path, "\u001f\u008b")) {
      unpack(path, content);
    } else {
      Files.createSymbolicLink(content, path);
    }
    SourceFile file = new SourceFile(load, Place.of(path), content, Files.size(content));
    String extension =
        FilenameUtils.getExtension(
            String.valueOf(path.getFileName())
                .toLowerCase(Locale.ROOT)
                .replaceFirst("\\.gz(ip)?$", ""));
    if (extension.equals("parquet")
        || (!extension.matches("csv|tsv") && startsWith(content, "PAR1"))) {
      return new ParquetReader(file, engine);
    }
    TextFile text = new TextFile(file, options.encoding());
    boolean isJson =
        extension.matches("(nd)?json|jsonl")
            || (!extension.matches("csv|tsv")
                && text.head().matches("(?s)\\s*(\\[\\s*)?\\{\\s*[\"}].*"));
    return isJson ? new JsonReader(text) : new CsvReader(text, options);
  }

  public RowSource.Part part() {
    return new RowSource.Part(content, load);
  }

  private static boolean startsWith(Path file, String magic) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(magic.length()), java.nio.charset.StandardCharsets.ISO_8859_1)
          .equals(magic);
    }
  }

  // The JDK checks the checksum at the end, so a cut or damaged file cannot pass for a short one.
  private static void unpack(Path packed, Path content) throws IOException {
    long limit = Math.max(Limits.UNPACKED_BYTES, Files.size(packed) * Limits.UNPACKED_RATIO);
    try (InputStream in = new GZIPInputStream(Files.newInputStream(packed), BUFFER_BYTES);
        OutputStream out = new BufferedOutputStream(Files.newOutputStream(content), BUFFER_BYTES)) {
      if (ByteStreams.copy(ByteStreams.limit(in, limit + 1), out) > limit) {
        throw new FirnException(
            Code.OVER_LIMIT,
            Place.of(packed),
            "it unpacks to more than " + Words.count(limit, "byte"),
            "unpack it yourself, and load the result");
      }
    } catch (ZipException | EOFException e) {
      throw new FirnException(
              Code.BAD_FILE,
              Place.of(packed),
              "the compressed data is cut short or damaged: " + e.getMessage(),
              "get the file again")
          .because(e);
    }
  }
}
