package io.github.executorguard.durable;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.boot.durable.wiring.DurablePools;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists, retries and discards the stored calls that have used up their attempts. A thread-safe
 * bean.
 */
public final class DeadWork {
  /** The most items that one listing returns. */
  public static final int MAX_LIMIT = 1000;

  /**
   * A dead call. Its argument is left out, since it may be confidential.
   *
   * @param id what {@link CurrentAttempt#id()} gave its attempts
   * @param name the {@link Durable#name()} of its method
   * @param attempts how many attempts failed
   * @param enqueuedAt when the call was made
   * @param failedAt when its last attempt failed
   * @param error why its last attempt failed
   * @param key the key that it holds, or null if its pool was not {@code ordered}
   * @param behind how many calls of that key wait until this one is retried or discarded
   */
  public record Item(
      String id,
      String name,
      int attempts,
      Instant enqueuedAt,
      @Nullable Instant failedAt,
      @Nullable String error,
      @Nullable String key,
      long behind) {}

  private final DurablePools pools;

  DeadWork(DurablePools pools) {
    this.pools = pools;
  }

  /** Returns the names of the pools that have {@link Durable} methods. */
  public Set<String> pools() {
    return pools.names();
  }

  /**
   * Counts a pool's dead calls.
   *
   * @throws IllegalArgumentException if the pool is not one of {@link #pools()}
   */
  public long count(String pool) {
    return pools.named(pool).table().countDead();
  }

  /**
   * Returns up to {@code limit} of a pool's dead calls, the latest to fail first.
   *
   * @throws IllegalArgumentException if the pool is not one of {@link #pools()}, or the limit is
   *     not from 1 to {@link #MAX_LIMIT}
   */
  public List<Item> list(String pool, int limit) {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new IllegalArgumentException(
          "The limit must be from 1 to %d, not %d.".formatted(MAX_LIMIT, limit));
    }
    return pools.named(pool).table().listDead(limit);
  }

  /**
   * Gives a dead call a fresh set of attempts, under the same id.
   *
   * @return false if the pool has no dead call with this id
   * @throws IllegalArgumentException if the pool is not one of {@link #pools()}
   */
  public boolean retry(String pool, String id) {
    return pools.named(pool).retryDead(requireNonNull(id, "id")) > 0;
  }

  /**
   * Gives all of a pool's dead calls a fresh set of attempts, and returns how many there were.
   *
   * @throws IllegalArgumentException if the pool is not one of {@link #pools()}
   */
  public int retryAll(String pool) {
    return pools.named(pool).retryDead(null);
  }

  /**
   * Deletes a dead call for good. The calls that wait behind it go on.
   *
   * @return false if the pool has no dead call with this id
   * @throws IllegalArgumentException if the pool is not one of {@link #pools()}
   */
  public boolean discard(String pool, String id) {
    return pools.named(pool).discardDead(id);
  }
}
