package io.github.executorguard.durable;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What a running {@link Durable} method may ask about the stored call that it is serving. */
public final class CurrentAttempt {
  private static final ThreadLocal<@Nullable CurrentAttempt> CURRENT = new ThreadLocal<>();

  private final DurableMethod method;
  private final String id;
  private final int number;
  private boolean entered;

  CurrentAttempt(DurableMethod method, String id, int number) {
    this.method = method;
    this.id = id;
    this.number = number;
  }

  /**
   * Returns an id that is the same in every attempt at this call and differs between calls. Give it
   * to other systems as an idempotency key.
   *
   * @throws IllegalStateException if this thread is not running a stored call
   */
  public static String id() {
    return current().id;
  }

  /**
   * Returns one more than the number of this call's attempts that have failed.
   *
   * @throws IllegalStateException if this thread is not running a stored call
   */
  public static int number() {
    return current().number;
  }

  private static CurrentAttempt current() {
    CurrentAttempt attempt = CURRENT.get();
    if (attempt == null) {
      throw new IllegalStateException(
          "This thread is not running a stored call. A @Durable method is stored only when it is"
              + " called through its bean, not through 'this'.");
    }
    return attempt;
  }

  /** Whether this call is the attempt's own. Any later call that it makes is new work. */
  static boolean enters(DurableMethod method) {
    CurrentAttempt attempt = CURRENT.get();
    if (attempt == null || attempt.entered || !attempt.method.equals(method)) {
      return false;
    }
    attempt.entered = true;
    return true;
  }

  void during(Callable<?> body) throws Exception {
    CURRENT.set(this);
    try {
      body.call();
    } finally {
      CURRENT.remove();
    }
  }
}
