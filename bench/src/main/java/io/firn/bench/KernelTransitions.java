package io.firn.bench;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The kernel by itself: many runs, a slow disk, one run from step to step, and a large Map. */
record KernelTransitions() implements Case {
  private static final int STEPS = 10;
  private static final int BASELINE_TRANSITIONS = 500;

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    int runs = Math.toIntExact(bench.plan().scaled(5_000));
    Race race = new Race(1, bench.plan().rounds());
    List<Finding> findings = new ArrayList<>();
    try (BareKernel kernel = new BareKernel(bench.folder("plain"), Duration.ZERO)) {
      Times many =
          race.run(round -> () -> kernel.run(Machines.tasks(STEPS), runs, "0", "" + STEPS)).get(0);
      findings.add(
          Finding.atLeast(
              runs + " runs of " + STEPS + " tasks, kernel alone",
              "Firn " + many,
              runs * STEPS / many.median(),
              10_000,
              " transitions/s"));
      Times one = race.run(round -> () -> kernel.run(Machines.tasks(1_000), 1, "0", "1000")).get(0);
      findings.add(
          Finding.atMost(
              "Step to step, kernel alone", "1,000 tasks in " + one, one.median(), 2, " ms"));
      for (int concurrency : List.of(0, 10)) {
        List<Times> maps =
            race.run(
                round -> () -> map(kernel, concurrency, 1_000),
                round -> () -> map(kernel, concurrency, 10_000));
        findings.add(
            Finding.atMost(
                "A Map of 10,000 tasks, MaxConcurrency " + concurrency,
                "Firn " + maps.get(1) + "; 1,000 in " + maps.get(0),
                maps.get(1).median() / maps.get(0).median(),
                11,
                "× the time of 1,000"));
      }
    }
    try (BareKernel kernel = new BareKernel(bench.folder("slow"), Duration.ofMillis(2))) {
      List<Times> times =
          race.run(
              round -> () -> kernel.run(Machines.tasks(STEPS), runs, "0", "" + STEPS),
              round -> () -> kernel.commitEach(BASELINE_TRANSITIONS));
      double firn = runs * STEPS / times.get(0).median();
      double baseline = BASELINE_TRANSITIONS / times.get(1).median();
      findings.add(
          Finding.atLeast(
              "The same runs, 2 ms more a sync",
              "Firn "
                  + Report.number(firn)
                  + " transitions/s; a commit each "
                  + Report.number(baseline),
              firn / baseline,
              10,
              "× the baseline"));
    }
    return findings;
  }

  private static void map(BareKernel kernel, int concurrency, int items) {
    kernel.run(Machines.map(concurrency), 1, numbers(0, items), numbers(1, items));
  }

  private static String numbers(int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(Integer::toString)
        .collect(joining(",", "[", "]"));
  }
}
