package io.firn.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Runs started through a server's API, with tasks in this process. Temporal does the same where its
 * command is installed.
 */
record ServedTransitions() implements Case {
  private static final int STEPS = 10;

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    int runs = Math.toIntExact(bench.plan().scaled(2_000));
    Race race = new Race(2, bench.plan().rounds());
    try (HttpFunction function = new HttpFunction(n -> Long.toString(Long.parseLong(n) + 1))) {
      bench
          .firn()
          .apply(
              new Project(
                  Map.of(
                      "project",
                      "runs",
                      "functions",
                      Map.of(Machines.FUNCTION, Map.of("url", function.url())),
                      "workflows",
                      Map.of(
                          "passes",
                          Map.of("states", Machines.passes(STEPS)),
                          "tasks",
                          Map.of("states", Machines.tasks(STEPS)),
                          "long",
                          Map.of("states", Machines.tasks(1_000))))));
      try (FirnServer server = new FirnServer(bench.firn())) {
        Times passes =
            race.run(
                    round ->
                        () -> server.runAll("passes", runs, "{\"n\":0}", "{\"n\":" + STEPS + "}"))
                .get(0);
        Times tasks = race.run(round -> () -> server.runAll("tasks", runs, "0", "" + STEPS)).get(0);
        Times one = race.run(round -> () -> server.runAll("long", 1, "0", "1000")).get(0);
        return List.of(
            Finding.atLeast(
                runs + " runs of " + STEPS + " Pass states, by the API",
                "Firn " + passes,
                runs * STEPS / passes.median(),
                10_000,
                " transitions/s"),
            Finding.withoutTarget(
                runs + " runs of " + STEPS + " HTTP tasks, by the API",
                "Firn " + tasks,
                runs * STEPS / tasks.median(),
                " transitions/s"),
            Finding.atMost(
                "Step to step, with an HTTP call", "1,000 tasks in " + one, one.median(), 2, " ms"),
            againstTemporal(bench, server, Math.max(1, runs / 10)));
      }
    }
  }

  private static Finding againstTemporal(Bench bench, FirnServer server, int runs)
      throws Exception {
    String work = runs + " runs of " + STEPS + " tasks, beside Temporal";
    Optional<Path> command = Temporal.command();
    if (command.isEmpty()) {
      return new Finding(work, "There is no `temporal` on the PATH", "not run", Optional.empty());
    }
    try (Temporal temporal = new Temporal(command.get(), bench.folder("temporal"))) {
      List<Times> times =
          new Race(1, bench.plan().rounds())
              .run(
                  round -> () -> server.runAll("tasks", runs, "0", "" + STEPS),
                  round -> () -> temporal.runAll(runs, STEPS));
      return Finding.atLeast(
          work,
          "Firn " + times.get(0) + "; Temporal " + times.get(1),
          times.get(1).median() / times.get(0).median(),
          5,
          "× Temporal's speed");
    }
  }
}
