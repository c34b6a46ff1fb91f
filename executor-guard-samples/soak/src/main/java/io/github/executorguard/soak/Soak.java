package io.github.executorguard.soak;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.Reason;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * Sends tasks from many threads to one pool of each rejection policy, a fair one and an ordered
 * one, while their settings change and the code around them throws. The tasks go in rounds; after
 * each the pools come to rest, their counts are audited and the heap is measured.
 */
public final class Soak {
  private static final int SENDERS = 16;
  private static final int LONGEST_BURST = 1_000;
  private static final long MOST_GROWTH = 1 << 20;

  final List<Target> targets =
      Stream.concat(
              Stream.of(Rejection.values()).map(policy -> new Target(policy, Target.Keys.NONE)),
              Stream.of(
                  new Target(Rejection.DROP_OLDEST, Target.Keys.FAIR),
                  new Target(Rejection.BLOCK, Target.Keys.ORDERED)))
          .toList();
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final Duration maxWait;

  /** Creates a soak that waits this long for a future to complete or a thread to end. */
  Soak(Duration maxWait) {
    this.maxWait = maxWait;
  }

  /** Runs the soak, of 100 million tasks unless a number is given, and exits with 1 on a fault. */
  public static void main(String[] arguments) throws InterruptedException {
    long tasks = arguments.length == 0 ? 100_000_000 : Long.parseLong(arguments[0]);
    FaultyLibraries.install();
    Soak soak = new Soak(Duration.ofSeconds(60));
    long start = System.nanoTime();
    System.out.printf("Heap limit: %d MB%n", Runtime.getRuntime().maxMemory() >> 20);
    List<String> faults =
        new ArrayList<>(
            soak.run(
                tasks,
                20,
                heap ->
                    System.out.printf(
                        "%,12d tasks %5d s   heap at rest %.2f MB%n",
                        soak.targets.stream().mapToLong(target -> target.sent.sum()).sum(),
                        Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                        heap / 1_048_576.0)));
    faults.addAll(soak.printTrouble());
    faults.addAll(HeapShortage.run(20));
    faults.forEach(fault -> System.out.println("FAULT: " + fault));
    if (faults.isEmpty()) {
      System.out.println("Outcomes add up, no future is pending, no thread is left, heap is flat.");
    }
    System.exit(faults.isEmpty() ? 0 : 1);
  }

  /** Returns the faults found. After each round it passes on the bytes of heap in use. */
  List<String> run(long tasks, int rounds, LongConsumer afterRound) throws InterruptedException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    long warm = 0;
    for (int round = 1; round <= rounds && faults.isEmpty(); round++) {
      send(tasks * round / rounds - tasks * (round - 1) / rounds);
      for (Target target : targets) {
        if (!target.pool.awaitIdle(maxWait)) {
          faults.add("Not idle: " + target.pool);
        }
        faults.addAll(target.audit());
      }
      long heap = heapInUse();
      if (round == 1) {
        warm = heap;
      } else if (heap - warm > MOST_GROWTH) {
        faults.add("The heap grew from %,d to %,d bytes".formatted(warm, heap));
      }
      afterRound.accept(heap);
    }
    targets.forEach(target -> target.pool.shutdown());
    Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
    started.removeAll(before);
    for (Thread thread : started) {
      thread.join(maxWait.toMillis());
      if (thread.isAlive()) {
        faults.add("Leaked thread: " + thread.getName());
      }
    }
    return List.copyOf(faults);
  }

  private void send(long tasks) {
    AtomicLong left = new AtomicLong(tasks);
    List<Thread> senders = new ArrayList<>();
    for (int i = 0; i < SENDERS; i++) {
      Thread sender = new Thread(() -> sendBursts(left), "sender-" + i);
      sender.setUncaughtExceptionHandler((thread, failure) -> {
        failure.printStackTrace();
        faults.add(thread.getName() + " died: " + failure);
      });
      sender.start();
      senders.add(sender);
    }
    while (senders.stream().anyMatch(Thread::isAlive)) {
      anyTarget().disturb();
      LockSupport.parkNanos(MILLISECONDS.toNanos(5));
    }
  }

  private void sendBursts(AtomicLong left) {
    while (true) {
      int wanted = ThreadLocalRandom.current().nextInt(1, LONGEST_BURST);
      long size = Math.min(wanted, left.getAndAdd(-wanted));
      if (size <= 0) {
        return;
      }
      Burst burst = new Burst(anyTarget());
      burst.send((int) size);
      burst.collect(maxWait);
    }
  }

  private Target anyTarget() {
    return targets.get(ThreadLocalRandom.current().nextInt(targets.size()));
  }

  private static long heapInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Prints how much of each trouble there was, and returns those that the run never met. */
  private List<String> printTrouble() {
    List<String> missing = new ArrayList<>();
    for (Outcome outcome : Outcome.values()) {
      long total = 0;
      for (Reason reason : Reason.values()) {
        long count =
            targets.stream().mapToLong(each -> each.pool.snapshot().count(outcome, reason)).sum();
        if (count > 0) {
          System.out.printf("%,12d %s (%s)%n", count, outcome, reason);
        }
        total += count;
      }
      if (total == 0) {
        missing.add("The run was too short for a task to be " + outcome);
      }
    }
    for (Fault source : Fault.values()) {
      System.out.printf("%,12d thrown by %s%n", source.thrown(), source);
      if (source.thrown() == 0) {
        missing.add("The run was too short for a throw by " + source);
      }
    }
    return missing;
  }
}
