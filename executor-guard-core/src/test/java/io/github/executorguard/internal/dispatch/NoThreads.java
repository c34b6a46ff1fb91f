package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.stats.SecondStats;
import java.util.ArrayList;
import java.util.List;

/** Gives a dispatcher no threads, so that a test can move its workers one step at a time. */
class NoThreads implements PoolRuntime {
  final List<Worker> workers = new ArrayList<>();

  @Override
  public void startThread(Worker worker) {
    workers.add(worker);
  }

  @Override
  public boolean wakeTimer() {
    return true;
  }

  @Override
  public void notifyLoss(Task lost) {}

  @Override
  public void runPauseCallback(Runnable callback) {
    callback.run();
  }

  @Override
  public void onSecondEnd(SecondStats second, long endedAt) {}

  @Override
  public void onTerminated() {}
}
