package io.github.executorguard;

import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts and limits the caller threads that one pool holds. Thread-safe and lock-free. */
final class HeldCallers {
  static final int UNLIMITED = Integer.MAX_VALUE;

  /** A server's request threads, as shared by the pools that set no limit of their own. */
  static final class Budget {
    private final AtomicInteger held = new AtomicInteger();
    private volatile int requestThreads = UNLIMITED;

    void setRequestThreads(int requestThreads) {
      this.requestThreads = requestThreads;
    }

    int requestThreads() {
      return requestThreads;
    }

    int forOnePool() {
      return share(2);
    }

    int forAllPools() {
      return share(3);
    }

    private int share(int quarters) {
      int threads = requestThreads;
      return threads == UNLIMITED ? UNLIMITED : (int) Math.max(1, (long) threads * quarters / 4);
    }
  }

  /** One held caller. */
  record Hold(@Nullable Budget charged, long since) {}

  private final Supplier<PoolProfile> profile;
  private final AtomicInteger held = new AtomicInteger();
  private final LongAdder heldNanos = new LongAdder();
  private volatile Budget budget = new Budget();

  HeldCallers(Supplier<PoolProfile> profile) {
    this.profile = profile;
  }

  static OptionalInt ifLimited(int limit) {
    return limit == UNLIMITED ? OptionalInt.empty() : OptionalInt.of(limit);
  }

  void share(Budget budget) {
    this.budget = budget;
  }

  int held() {
    return held.get();
  }

  long heldNanos() {
    return heldNanos.sum();
  }

  int limit() {
    Integer own = profile.get().maxHeldCallers();
    return own != null ? own : budget.forOnePool();
  }

  /** Holds the calling thread, or returns null if a limit is reached. */
  @Nullable Hold tryHold(long now) {
    if (!tryIncrement(held, limit())) {
      return null;
    }
    // A thread that works for a pool is no request thread, or has been charged already.
    Budget shared =
        profile.get().maxHeldCallers() == null && Worker.current() == null ? budget : null;
    if (shared != null && !tryIncrement(shared.held, shared.forAllPools())) {
      held.decrementAndGet();
      return null;
    }
    return new Hold(shared, now);
  }

  void release(Hold hold, long now) {
    heldNanos.add(now - hold.since());
    Budget shared = hold.charged();
    if (shared != null) {
      shared.held.decrementAndGet();
    }
    held.decrementAndGet();
  }

  private static boolean tryIncrement(AtomicInteger count, int limit) {
    return count.getAndUpdate(current -> current < limit ? current + 1 : current) < limit;
  }
}
