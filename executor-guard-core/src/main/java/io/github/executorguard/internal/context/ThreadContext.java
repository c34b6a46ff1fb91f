package io.github.executorguard.internal.context;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;

/**
 * What the application's libraries keep on a thread. It is carried to a task when asked, cleared
 * from a pool's thread after each task, and given back to a caller that ran one. Thread-safe.
 */
public final class ThreadContext {
  static final boolean SECURITY =
      ThreadValue.isPresent("org.springframework.security.core.context.SecurityContextHolder");
  static final boolean MICROMETER =
      ThreadValue.isPresent("io.micrometer.context.ContextSnapshotFactory");

  /** Replaced, and never changed in place. */
  private volatile ThreadValue[] values = ThreadValues.available().toArray(new ThreadValue[0]);

  /** Returns whether the bean keeps something on threads that {@link #include} can add. */
  public static boolean isHolder(Object bean) {
    return SECURITY && SecurityValue.ofBean(bean) != null;
  }

  /** Adds what this bean, which {@link #isHolder} accepts, keeps on threads. */
  public synchronized void include(Object holder) {
    ThreadValue[] more = Arrays.copyOf(values, values.length + 1);
    more[values.length] = requireNonNull(SecurityValue.ofBean(holder));
    values = more;
  }

  /** Copies this thread's context for a task. */
  public CarriedContext capture() {
    return new CarriedContext(values);
  }

  /** Notes the state of a caller's thread, so that it can be given back. */
  public ThreadState saveCaller() {
    return new ThreadState(this, true);
  }

  /**
   * Notes the state of a new thread of the pool. Restoring it leaves the thread with no context.
   */
  public ThreadState saveEmpty() {
    return new ThreadState(this, false);
  }

  ThreadValue[] values() {
    return values;
  }
}
