package io.firn.ingest.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.project.Encoding;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** A file's text, in the encoding that its byte order mark or the user names. */
record TextFile(SourceFile file, Encoding encoding) {
  static final int HEAD_LENGTH = 1 << 16;

  private static final char UNDECODABLE = '\uffff';

  /** Work on the text. */
  interface Use<T> {
    T with(Reader text) throws IOException;
  }

  /** Reads the text. Bytes that do not decode are refused with their line. */
  <T> T read(Use<T> use) throws IOException {
    try (Reader text = open(CodingErrorAction.REPORT)) {
      return use.with(text);
    } catch (IOException | RuntimeException e) {
      if (Throwables.getRootCause(e) instanceof CharacterCodingException) {
        throw new FirnException(
            Code.BAD_ENCODING,
            file.place().atLine(firstUndecodableLine()),
            "the text is not " + encoding,
            "set 'encoding' to the one that it was saved in, such as --encoding cp932 or --encoding"
                + " windows-1252");
      }
      throw e;
    }
  }

  /** The first characters. */
  String head() throws IOException {
    return read(
        text -> {
          char[] head = new char[(int) Math.min(HEAD_LENGTH, file.bytes())];
          return new String(head, 0, org.apache.commons.io.IOUtils.read(text, head));
        });
  }

  /** Whether the bytes are UTF-8 from the very first, as the engine needs them. */
  boolean isPlainUtf8() throws IOException {
    try (BOMInputStream in = bytes()) {
      return charset(in).equals(UTF_8);
    }
  }

  private long firstUndecodableLine() throws IOException {
    try (BufferedReader text = new BufferedReader(open(CodingErrorAction.REPLACE))) {
      return 1 + text.lines().takeWhile(line -> line.indexOf(UNDECODABLE) < 0).count();
    }
  }

  private Reader open(CodingErrorAction onError) throws IOException {
    BOMInputStream in = bytes();
    return new InputStreamReader(
        in,
        charset(in)
            .newDecoder()
            .onMalformedInput(onError)
            .onUnmappableCharacter(onError)
            .replaceWith(String.valueOf(UNDECODABLE)));
  }

  private BOMInputStream bytes() throws IOException {
    return BOMInputStream.builder()
        .setInputStream(new BufferedInputStream(Files.newInputStream(file.content())))
        .setByteOrderMarks(
            ByteOrderMark.UTF_8,
            ByteOrderMark.UTF_16LE,
            ByteOrderMark.UTF_16BE,
            ByteOrderMark.UTF_32LE,
            ByteOrderMark.UTF_32BE)
        .get();
  }

  private Charset charset(BOMInputStream in) throws IOException {
    return in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : encoding.charset();
  }
}
