package io.firn.workflow.run;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The branches of a fork, counted so that each one's end takes constant time. */
final class Fan<P> {
  final Move.Branches branches;
  final List<Strand<P>> children = new ArrayList<>();

  /** Those that a retry has yet to resume. */
  final Deque<Strand<P>> parked = new ArrayDeque<>();

  int live;
  int failed;

  Fan(Move.Branches branches) {
    this.branches = branches;
  }

  void recount() {
    live = (int) children.stream().filter(Strand::isLive).count();
    failed = (int) children.stream().filter(Strand::hasFailed).count();
    parked.clear();
    children.stream().filter(child -> child.wait instanceof Wait.Abandoned).forEach(parked::add);
  }

  int ended() {
    return children.size() - live - parked.size();
  }

  boolean hasRoom() {
    return live < branches.concurrency() && ended() + live < branches.count();
  }

  List<Ending> endings() {
    return children.stream().map(child -> ((Wait.Ended) child.wait).ending()).toList();
  }
}
