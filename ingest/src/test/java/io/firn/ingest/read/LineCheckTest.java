package io.firn.ingest.read;

import static io.firn.core.type.Scalar.INT;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import io.firn.ingest.files.Blocks;
import io.firn.sql.convert.PlainForm;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each file has an int, n, and a text, t. */
class LineCheckTest {
  /** What is made of a file, and of its column n. */
  enum Finding {
    PLAIN,
    TEXT,
    IRREGULAR
  }

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `1,a\\r\\n\\r\\n-2,"b,""c"" \\t"\\r\\n,d` | PLAIN
          `"1",""\\n`                 | PLAIN
          `1.5,a`                     | TEXT
          `"1\""",a`                  | TEXT
          `"",a`                      | TEXT
          `1 ,a`                      | TEXT
          `1,a,`                      | IRREGULAR
          `1`                         | IRREGULAR
          `,`                         | IRREGULAR
          `n,t`                       | IRREGULAR
          `"n",t`                     | IRREGULAR
          `1,"a\\n2,b"`               | IRREGULAR
          `1,"a`                      | IRREGULAR
          `1,a"b`                     | IRREGULAR
          `1, "a"`                    | IRREGULAR
          `1,"a" `                    | IRREGULAR
          `1,a\\r2,b`                 | IRREGULAR
          """)
  void csv(String rows, Finding finding) throws IOException {
    assertThat(ofCsv("n,t\n" + rows.translateEscapes())).isEqualTo(finding);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `{"n":1,"t":"a\\"}"}`                  | PLAIN
          ` { "t" : [{"n":"]"}] , "n" : "1" } ` | PLAIN
          `{"n":null}`                          | PLAIN
          `{}`                                  | PLAIN
          `{"n":1e3}`                           | TEXT
          `{"n":nan}`                           | TEXT
          `{"n":"1 "}`                          | TEXT
          `{"n":[1]}`                           | TEXT
          `{"n":1,"x":2}`                       | IRREGULAR
          `{"N":1}`                             | IRREGULAR
          `{"n":1,"n":2}`                       | IRREGULAR
          `{"t":1,"n":2,"t":3}`                 | IRREGULAR
          `{"n":1,"t":2,"n":3}`                 | IRREGULAR
          `{"n":1}{"n":2}`                      | IRREGULAR
          `{"t":"a\\`                           | IRREGULAR
          `{"t":[`                              | IRREGULAR
          `[1]`                                 | IRREGULAR
          """)
  void json(String line, Finding finding) throws IOException {
    PlainForm[] forms = forms();
    assertThat(find(new JsonCheck(forms, List.of("n", "t")), forms, "{\"n\":0}\r\n\n" + line))
        .isEqualTo(finding);
  }

  @Test
  void everyLineIsSeenWhereverABlockEnds() throws IOException {
    String start = "n,t\n" + "1,abcde\n".repeat(Blocks.BLOCK_BYTES / 8 - 3);
    for (int shift = 0; shift < 32; shift++) {
      String before = start + "1," + "x".repeat(shift) + "\n";
      for (String after : List.of("", "\n", "\n1,a".repeat(LineCheck.LONGEST_LINE_BYTES))) {
        assertThat(ofCsv(before + "15,a" + after)).isEqualTo(Finding.PLAIN);
        assertThat(ofCsv(before + "1.5,a" + after)).isEqualTo(Finding.TEXT);
        assertThat(ofCsv(before + "1,5,a" + after)).isEqualTo(Finding.IRREGULAR);
      }
    }
  }

  @Test
  void aLineThatRunsPastWhatIsReadIsNotTakenOnTrust() throws IOException {
    String text = "x".repeat(2 * Blocks.BLOCK_BYTES);

    assertThat(ofCsv("n,t\n1," + text + ",more\n2,b\n")).isEqualTo(Finding.IRREGULAR);
  }

  private Finding ofCsv(String text) throws IOException {
    PlainForm[] forms = forms();
    return find(new CsvCheck(forms, ',', false, List.of("n", "t")), forms, text);
  }

  private Finding find(LineCheck check, PlainForm[] forms, String text) throws IOException {
    if (!check.holdsFor(Files.writeString(folder.resolve("file"), text))) {
      return Finding.IRREGULAR;
    }
    return forms[0] == null ? Finding.TEXT : Finding.PLAIN;
  }

  private static PlainForm[] forms() {
    return new PlainForm[] {PlainForm.of(INT, Spelling.plain(UTC), false).orElseThrow(), null};
  }
}
