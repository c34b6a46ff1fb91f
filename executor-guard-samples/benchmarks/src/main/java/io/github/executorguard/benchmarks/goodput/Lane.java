package io.github.executorguard.benchmarks.goodput;

import io.github.executorguard.benchmarks.report.Samples;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Plays a script to one contender in open loop: no arrival waits for an answer. */
final class Lane {
  final Samples lagMillis = new Samples();
  final LongAdder overshoot = new LongAdder();
  final LongAdder finished = new LongAdder();

  private final Script script;
  private final long origin;
  private final AtomicIntegerArray started;
  private final AtomicLongArray answeredAt;

  /** Makes a lane whose script begins at this reading of {@link System#nanoTime}. */
  Lane(Script script, long origin) {
    this.script = script;
    this.origin = origin;
    started = new AtomicIntegerArray(script.shape.phases().size());
    answeredAt = new AtomicLongArray(script.arrivals.length);
  }

  /** Sends every arrival at its time, and returns when the script ends. */
  void play(Server.Entrance entrance) {
    long previous = -1;
    for (int i = 0; i < script.arrivals.length; i++) {
      long arrival = script.arrivals[i];
      parkUntil(arrival);
      if (arrival != previous) { // the rest of a burst is late by the pool's own cost
        lagMillis.add((now() - arrival) / 1e6);
      }
      previous = arrival;
      send(entrance, i);
    }
    parkUntil(script.end);
  }

  private void send(Server.Entrance entrance, int index) {
    try {
      entrance
          .submit(this::work, origin + script.arrivals[index] + script.shape.timeout())
          .thenAccept(done -> answeredAt.set(index, done ? now() : 0));
    } catch (RejectedExecutionException | BulkheadFullException expected) {
      // It stays unanswered.
    }
  }

  private boolean work() {
    long start = now();
    if (start >= script.end) {
      return false;
    }
    int phase = script.phaseAt(start);
    long due = start + script.taskTime(phase, started.getAndIncrement(phase));
    if (!parkUntil(Math.min(due, script.end)) || due > script.end) {
      return false;
    }
    overshoot.add(now() - due);
    finished.increment();
    return true;
  }

  private boolean parkUntil(long time) {
    return parkUntilNanoTime(origin + time);
  }

  /** Returns false if the thread was interrupted first. */
  static boolean parkUntilNanoTime(long time) {
    for (long left = time - System.nanoTime(); left > 0; left = time - System.nanoTime()) {
      LockSupport.parkNanos(left);
      if (Thread.currentThread().isInterrupted()) {
        return false;
      }
    }
    return true;
  }

  private long now() {
    return System.nanoTime() - origin;
  }

  Score score(int limit) {
    return Score.of(script, answeredAt::get, limit);
  }
}
