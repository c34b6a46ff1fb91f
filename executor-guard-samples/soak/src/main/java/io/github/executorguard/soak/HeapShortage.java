package io.github.executorguard.soak;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills the heap while pools are in use, and checks that they are whole afterwards. Needs a small
 * heap.
 */
public final class HeapShortage {
  private static final int SENDERS = 3;
  private static final Duration FULL_FOR = Duration.ofMillis(150);
  private static final Duration MAX_WAIT = Duration.ofSeconds(60);

  /** What is left free while a long queue is closed. It is a small part of what the queue holds. */
  private static final int SPARE_BYTES = 2 << 20;

  @SuppressWarnings("unused") // only written: it keeps the memory in use
  private static volatile @Nullable Object ballast;

  private static volatile boolean sending;

  private HeapShortage() {}

  /** Runs this many rounds, and exits with 1 on a fault. */
  public static void main(String[] arguments) throws InterruptedException {
    List<String> faults = run(Integer.parseInt(arguments[0]));
    faults.forEach(fault -> System.out.println("FAULT: " + fault));
    System.exit(faults.isEmpty() ? 0 : 1);
  }

  static List<String> run(int rounds) throws InterruptedException {
    List<String> faults = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      faults.addAll(useWhileFull(round));
    }
    faults.addAll(closeLongQueue());
    return faults;
  }

  /**
   * Rounds differ in whether the pool is fair, whether tasks time out, and in whether workers must
   * be started again and again.
   */
  private static List<String> useWhileFull(int round) throws InterruptedException {
    GuardedExecutor pool =
        new GuardedExecutor(
            PoolProfile.builder("short-of-heap")
                .coreSize(round % 4 < 2 ? 4 : 0)
                .maxSize(4)
                .fair(round % 3 == 1)
                .keepAlive(Duration.ZERO)
                .timeout(round % 2 == 0 ? Duration.ofMillis(20) : null)
                .build());
    pool.addLossListener(lost -> {});
    Future<?>[][] futures = new Future<?>[SENDERS][50];
    sending = true;
    List<Thread> senders =
        Stream.of(futures).map(own -> new Thread(() -> send(pool, own))).toList();
    senders.forEach(Thread::start);
    long fullNanos = FULL_FOR.toNanos();
    LockSupport.parkNanos(fullNanos);
    fillHeap();
    LockSupport.parkNanos(fullNanos);
    // Nothing is sent once memory is back, so the pool has to recover by itself.
    sending = false;
    ballast = null;
    for (Thread sender : senders) {
      sender.join();
    }

    List<String> faults = new ArrayList<>();
    if (!pool.awaitIdle(MAX_WAIT) || pool.snapshot().unfinished() != 0) {
      faults.add("Not at rest after a full heap: " + pool);
    }
    if (!Stream.of(futures).flatMap(Stream::of).filter(Objects::nonNull).allMatch(Future::isDone)) {
      faults.add("A future is pending after a full heap: " + pool);
    }
    pool.reconfigure(settings -> settings.timeout(null));
    Future<?> later = pool.submit(() -> {});
    if (!pool.awaitIdle(MAX_WAIT) || !later.isDone()) {
      faults.add("No task runs after a full heap: " + pool);
    }
    pool.shutdown();
    return faults;
  }

  private static void send(GuardedExecutor pool, @Nullable Future<?>[] futures) {
    for (int i = 0; sending; i = (i + 1) % futures.length) {
      try {
        Future<?> earlier = futures[i];
        if (earlier == null || earlier.isDone()) {
          futures[i] = pool.forKey("key" + i % 7).submit(() -> LockSupport.parkNanos(100_000));
        }
      } catch (RuntimeException | OutOfMemoryError expected) {
        // The task was refused, and its sender knows.
      }
      LockSupport.parkNanos(100_000);
    }
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // the listener and the counts show what became of them
  private static List<String> closeLongQueue() {
    int tasks = (int) Math.min(1_000_000, Runtime.getRuntime().maxMemory() / 400);
    GuardedExecutor pool =
        new GuardedExecutor(
            PoolProfile.builder("long-queue").coreSize(1).queueCapacity(tasks).build());
    LongAdder heard = new LongAdder();
    pool.addLossListener(lost -> heard.increment());
    pool.setAwaitTerminationMillis(0);
    pool.submit(() -> LockSupport.parkNanos(Long.MAX_VALUE));
    List<Future<?>> futures = new ArrayList<>(tasks);
    for (int i = 0; i < tasks; i++) {
      futures.add(pool.submit(() -> {}));
    }
    List<byte[]> spare = new ArrayList<>();
    Stream.generate(() -> new byte[1024]).limit(SPARE_BYTES / 1024).forEach(spare::add);
    fillHeap();
    spare.clear();

    pool.shutdown();
    boolean idle = pool.awaitIdle(MAX_WAIT);
    ballast = null;
    return idle
            && pool.snapshot().count(Outcome.DROPPED) == tasks
            && heard.sum() == tasks + 1
            && futures.stream().allMatch(Future::isDone)
        ? List.of()
        : List.of(
            "Closing %d tasks in a full heap went wrong: %d heard; %s"
                .formatted(tasks, heard.sum(), pool));
  }

  private static void fillHeap() {
    Object held = null;
    for (int size = 1 << 16; size > 0; size >>= 4) {
      try {
        while (true) {
          held = new Object[] {held, new byte[size]};
          ballast = held;
        }
      } catch (OutOfMemoryError full) {
        // Smaller pieces may still fit.
      }
    }
  }
}
