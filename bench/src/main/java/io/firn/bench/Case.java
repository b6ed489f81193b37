package io.firn.bench;

import java.util.List;

/** One piece of work to measure. It throws if the contenders' results differ. */
interface Case {
  List<Finding> run(Bench bench) throws Exception;
}
