package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.settings.KeyShares;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts and limits the caller threads that one pool holds. Thread-safe. */
public final class HeldCallers {
  static final int UNLIMITED = Integer.MAX_VALUE;

  /** One held caller. */
  public record Hold(@Nullable RequestThreadBudget charged, long since, @Nullable String key) {}

  private final Supplier<PoolProfile> profile;
  private final AtomicInteger held = new AtomicInteger();
  private final CallersByKey byKey = new CallersByKey();
  private final LongAdder heldNanos = new LongAdder();
  private volatile RequestThreadBudget budget = new RequestThreadBudget();

  public HeldCallers(Supplier<PoolProfile> profile) {
    this.profile = profile;
  }

  public OptionalInt limitInForce() {
    int limit = limit();
    return limit == UNLIMITED ? OptionalInt.empty() : OptionalInt.of(limit);
  }

  public void share(RequestThreadBudget budget) {
    this.budget = budget;
  }

  public int held() {
    return held.get();
  }

  public long heldNanos() {
    return heldNanos.sum();
  }

  private int limit() {
    Integer own = profile.get().maxHeldCallers();
    return own != null ? own : budget.forOnePool();
  }

  /** Holds the calling thread, or returns null if a limit is reached. */
  public @Nullable Hold tryHold(long now) {
    if (!tryIncrement(held, limit())) {
      return null;
    }
    // A thread that works for a pool is no request thread, or is already counted.
    RequestThreadBudget shared =
        profile.get().maxHeldCallers() == null && Worker.current() == null ? budget : null;
    if (shared != null && !tryIncrement(shared.held, shared.forAllPools())) {
      held.decrementAndGet();
      return null;
    }
    return new Hold(shared, now, null);
  }

  /**
   * Counts a held caller against its key. If the key has used its share, lets it go and returns
   * null.
   */
  public @Nullable Hold assignToKey(Hold hold, String key) {
    PoolProfile settings = profile.get();
    int limit = limit();
    if (!settings.fair() || limit == UNLIMITED) {
      return hold;
    }
    if (byKey.tryAdd(key, KeyShares.weightOf(settings, key), limit)) {
      return new Hold(hold.charged(), hold.since(), key);
    }
    release(hold, hold.since());
    return null;
  }

  public void release(Hold hold, long now) {
    heldNanos.add(now - hold.since());
    if (hold.key() != null) {
      byKey.remove(hold.key());
    }
    RequestThreadBudget shared = hold.charged();
    if (shared != null) {
      shared.held.decrementAndGet();
    }
    held.decrementAndGet();
  }

  private static boolean tryIncrement(AtomicInteger count, int limit) {
    return count.getAndUpdate(current -> current < limit ? current + 1 : current) < limit;
  }
}
