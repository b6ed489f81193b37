package io.firn.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Times contenders in turn, round by round, so that a drift in the machine's speed hits all alike.
 */
record Race(int warmUps, int rounds) {
  interface Contender {
    /** Does what is not to be timed, and gives what is. Rounds count from 0, warm-ups included. */
    Work prepare(int round) throws Exception;
  }

  interface Work {
    void run() throws Exception;
  }

  int laps() {
    return warmUps + rounds;
  }

  /** Gives the times in the order of the contenders. */
  List<Times> run(Contender... contenders) throws Exception {
    List<List<Double>> seconds =
        Stream.<List<Double>>generate(ArrayList::new).limit(contenders.length).toList();
    for (int round = 0; round < laps(); round++) {
      for (int turn = 0; turn < contenders.length; turn++) {
        // Each round has another first runner, so that none always follows the same one.
        int index = (round + turn) % contenders.length;
        Work work = contenders[index].prepare(round);
        long start = System.nanoTime();
        work.run();
        if (round >= warmUps) {
          seconds.get(index).add((System.nanoTime() - start) / 1e9);
        }
      }
    }
    return seconds.stream().map(Times::new).toList();
  }
}
