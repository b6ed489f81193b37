package io.firn.core;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Searches text eight bytes at a step, for work that reads every byte of a large file. The text
 * must hold a line break, at which every search stops, and eight more bytes after it.
 */
public final class Octets {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = ONES << 7;

  private Octets() {}

  /** The first place from one on that holds no digit. */
  public static int endOfDigits(byte[] text, int from) {
    for (int at = from; ; at += Long.BYTES) {
      long values = (long) WORDS.get(text, at) ^ ('0' * ONES);
      long found = (values | (values + (0x80 - 10) * ONES)) & HIGH_BITS;
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
  }

  /**
   * The first place from one on that holds a quote, another character of ASCII, or a control
   * character up to the carriage return.
   */
  public static int nextQuoteOr(char other, byte[] text, int from) {
    long others = other * ONES;
    for (int at = from; ; at += Long.BYTES) {
      long word = (long) WORDS.get(text, at);
      long found =
          (below(1, word ^ ('"' * ONES)) | below(1, word ^ others) | below('\r' + 1, word))
              & HIGH_BITS;
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
  }

  /** Up to eight characters, each of which is a digit up to some highest, or else a given one. */
  public record Mask(long lowest, long margins, long wanted) {
    /** Takes the highest text that fits. */
    public static Mask upTo(String highest) {
      long lowest = 0;
      long margins = 0;
      for (int i = 0; i < highest.length(); i++) {
        char character = highest.charAt(i);
        long least = Character.isDigit(character) ? '0' : character;
        lowest |= least << (Byte.SIZE * i);
        margins |= (0x7f - (character - least)) << (Byte.SIZE * i);
      }
      return new Mask(lowest, margins, HIGH_BITS >>> (Byte.SIZE * (Long.BYTES - highest.length())));
    }

    public boolean fits(byte[] text, int at) {
      long values = (long) WORDS.get(text, at) ^ lowest;
      return ((values | (values + margins)) & wanted) == 0;
    }
  }

  /** Sets the high bit of the first byte below a limit, and of none before it. */
  private static long below(int limit, long word) {
    return (word - limit * ONES) & ~word;
  }
}
