package io.github.executorguard.benchmarks.cost;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** Keeps a pool's workers occupied, even past a timeout, so that what follows has to queue. */
final class Gate {
  private final Semaphore exit = new Semaphore(0);
  private final int workers;

  Gate(Executor pool, int workers) {
    this.workers = workers;
    Semaphore entered = new Semaphore(0);
    for (int i = 0; i < workers; i++) {
      pool.execute(() -> {
        entered.release();
        exit.acquireUninterruptibly();
      });
    }
    entered.acquireUninterruptibly(workers);
  }

  void open() {
    exit.release(workers);
  }
}
