package io.firn.jobs;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** Gives a Parquet file a footer that DuckDB would not write, and other tools do. */
final class Footers {
  private Footers() {}

  static Path change(Path file, Consumer<FileMetaData> change) throws IOException {
    byte[] parquet = Files.readAllBytes(file);
    int end = parquet.length - 8;
    int start = end - ByteBuffer.wrap(parquet).order(LITTLE_ENDIAN).getInt(end);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(parquet, start, end - start));
    change.accept(footer);
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, changed);
    return Files.write(
        file,
        Bytes.concat(
            Arrays.copyOf(parquet, start),
            changed.toByteArray(),
            Ints.toByteArray(Integer.reverseBytes(changed.size())),
            Arrays.copyOf(parquet, 4)));
  }
}
