package io.github.executorguard.durable;

import org.jspecify.annotations.Nullable;

/** What a running {@link Durable} method may ask about the stored call that it is serving. */
public final class CurrentAttempt {
  private static final ThreadLocal<@Nullable CurrentAttempt> CURRENT = new ThreadLocal<>();

  private final String id;
  private final int number;

  private CurrentAttempt(String id, int number) {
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
              + " called through its bean, not through 'this'. In a test, use CurrentAttempt.runAs.");
    }
    return attempt;
  }

  /**
   * Runs code with this {@link #id()} and {@link #number()}, so that a unit test can call a durable
   * method on a plain object. It stores nothing and begins no transaction.
   */
  public static void runAs(String id, int number, Runnable code) {
    CurrentAttempt outer = CURRENT.get();
    CURRENT.set(new CurrentAttempt(id, number));
    try {
      code.run();
    } finally {
      CURRENT.set(outer);
    }
  }
}
