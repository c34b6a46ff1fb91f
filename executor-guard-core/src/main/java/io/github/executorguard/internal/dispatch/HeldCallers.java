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

  /** Holds the calling thread for a task with this key, or returns null if a limit is reached. */
  public @Nullable Hold tryHold(String key, long now) {
    PoolProfile settings = profile.get();
    RequestThreadBudget shared = sharedBudget();
    int limit = limit();
    boolean sharedByKeys = settings.fair() && limit != UNLIMITED;
    // The key comes first, so that a noisy key's callers never take a place even for a moment.
    if (sharedByKeys && !byKey.tryAdd(key, KeyShares.weightOf(settings, key), placesNow(), now)) {
      return null;
    }
    if (tryIncrement(held, limit)) {
      if (shared == null || tryIncrement(shared.held, shared.forAllPools())) {
        return new Hold(shared, now, sharedByKeys ? key : null);
      }
      held.decrementAndGet();
    }
    if (sharedByKeys) {
      byKey.remove(key);
    }
    return null;
  }

  /** Returns whether a caller that was not held was over its key's share, and not over a limit. */
  public boolean hasRoomForOtherKeys() {
    return profile.get().fair() && held.get() < placesNow();
  }

  /** A thread that works for a pool is no request thread, or is already counted. */
  private @Nullable RequestThreadBudget sharedBudget() {
    return profile.get().maxHeldCallers() == null && Worker.current() == null ? budget : null;
  }

  /** Returns the limit, less what other pools have taken of it. */
  private int placesNow() {
    RequestThreadBudget shared = sharedBudget();
    return shared == null
        ? limit()
        : (int) Math.min(limit(), (long) shared.forAllPools() - shared.held.get() + held.get());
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
