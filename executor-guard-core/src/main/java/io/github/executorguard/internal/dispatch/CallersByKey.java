package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.dispatch.SharedPlaces.Claim;
import java.util.HashMap;
import java.util.Map;

/** Shares a fair pool's limit on held callers between its keys. Thread-safe. */
final class CallersByKey {
  /** A key's held callers, and its weight when the first of them came. */
  private record Held(int callers, double weight) {}

  @GuardedBy("this")
  private final Map<String, Held> byKey = new HashMap<>();

  @GuardedBy("this")
  private final SharedPlaces places = new SharedPlaces();

  @GuardedBy("this")
  private int total;

  @GuardedBy("this")
  private double totalWeight;

  synchronized boolean tryAdd(String key, double weight, int limit, long now) {
    Held held = byKey.getOrDefault(key, new Held(0, weight));
    double withThisKey = totalWeight + (held.callers() == 0 ? weight : 0);
    Claim claim = new Claim(held.callers(), held.weight() / withThisKey, false);
    if (!places.allows(claim, limit, total, now)) {
      return false;
    }
    byKey.put(key, new Held(held.callers() + 1, held.weight()));
    total++;
    totalWeight = withThisKey;
    return true;
  }

  synchronized void remove(String key) {
    Held held = requireNonNull(byKey.get(key));
    total--;
    if (held.callers() > 1) {
      byKey.put(key, new Held(held.callers() - 1, held.weight()));
    } else {
      byKey.remove(key);
      totalWeight = total == 0 ? 0 : totalWeight - held.weight();
    }
  }
}
