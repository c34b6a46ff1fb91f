package io.github.executorguard.benchmarks.cost;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;

/** Measures what a pool takes while it does nothing: memory for its queue, and CPU. */
final class Footprint {
  static final int QUEUED = 200_000;

  private Footprint() {}

  /** Returns the heap that a queued task keeps alive, the task's own object aside. */
  static double bytesEach(Way way, Side side, Setting setting) throws Exception {
    Pool pool = way.open(side, setting, QUEUED);
    Gate gate = new Gate(pool.executor(), setting.threads);
    setting.prepareSender();
    long before = liveBytes();
    for (int i = 0; i < QUEUED; i++) {
      pool.executor().execute(Sender.EMPTY);
    }
    long after = liveBytes();
    gate.open();
    pool.closeAfter(QUEUED + setting.threads);
    return (after - before) / (double) QUEUED;
  }

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getCollectionUsage() != null)
        .mapToLong(pool -> pool.getUsage().getUsed())
        .sum();
  }

  /** Returns the microseconds of CPU a second that all other threads use once a pool has worked. */
  static double idleMicros(Side side, Setting setting, int millis) throws Exception {
    Pool pool = Way.EXECUTE.open(side, setting, setting.queue);
    Sender sender = new Sender(1, setting.queue);
    sender.send(pool.executor());
    Thread.sleep(300);
    Map<Long, Long> before = cpuByThread();
    Thread.sleep(millis);
    long used = 0;
    for (Map.Entry<Long, Long> thread : cpuByThread().entrySet()) {
      used += Math.max(0, thread.getValue() - before.getOrDefault(thread.getKey(), 0L));
    }
    pool.closeAfter(sender.sent());
    return used / (double) millis;
  }

  private static Map<Long, Long> cpuByThread() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Map<Long, Long> nanos = new HashMap<>();
    for (long id : threads.getAllThreadIds()) {
      nanos.put(id, threads.getThreadCpuTime(id));
    }
    nanos.remove(Thread.currentThread().threadId());
    return nanos;
  }
}
