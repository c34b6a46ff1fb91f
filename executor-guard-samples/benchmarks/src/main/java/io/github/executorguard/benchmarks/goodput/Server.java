package io.github.executorguard.benchmarks.goodput;

import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;

/** A running contender. Closing it stops its threads. */
record Server(Entrance entrance, AutoCloseable closer) {
  /** The way in. A task and its stage give true if the work was done. A refusal may be thrown. */
  interface Entrance {
    CompletionStage<Boolean> submit(BooleanSupplier task, long deadline);
  }
}
