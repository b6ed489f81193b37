package io.firn.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          raw/ | raw/a/b.csv | true
          raw/*.csv | raw/a/b.csv | false
          raw/**/*.csv | raw/b.csv | true
          raw/**/*.{csv,tsv} | raw/a/b/c.tsv | true
          {raw,old}/**/*.csv | old/c.csv | true
          raw/** | rawer/b.csv | false
          a\\[1]/?.csv | a[1]/b.csv | true
          a[1]/?.csv | a1/b.csv | true
          """)
  void matchesAsAShellDoesAndPrintsBack(String pattern, String file, boolean matches) {
    Path root = Path.of("/odd [name]*");
    Glob glob = Glob.under(root, pattern);

    assertThat(glob.matches(root.resolve(file))).isEqualTo(matches);
    assertThat(Glob.under(Path.of("/elsewhere"), glob.toString()).matches(root.resolve(file)))
        .isEqualTo(matches);
  }
}
