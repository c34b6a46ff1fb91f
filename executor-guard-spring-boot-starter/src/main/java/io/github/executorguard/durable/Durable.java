package io.github.executorguard.durable;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stores each call of a bean's method in the application's database, and runs it later on a pool,
 * on any instance. The method returns {@code void} and takes one argument, which is stored as JSON.
 *
 * <p>The call is written in the caller's transaction, if there is one. The method runs in a
 * transaction of its own that also removes the stored call, so its writes to the same database
 * happen once. Anything else that it does happens at least once: see {@link CurrentAttempt#id()}.
 * With {@code @Transactional(propagation = NOT_SUPPORTED)} it holds no transaction or connection,
 * and all of it happens at least once.
 *
 * <p>On an {@code ordered} pool, the calls of one {@link io.github.executorguard.TaskKey} run one
 * at a time, in the order in which they were made.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Durable {
  /** The pool's name, which may contain placeholders. */
  String value();

  /**
   * The name under which calls are stored, unique within the pool, of at most 100 characters. It
   * lets the method be renamed or moved while calls are waiting.
   */
  String name();

  /** How often a call is tried, if not {@code durable.max-attempts}. May contain placeholders. */
  String maxAttempts() default "";

  /**
   * The first back-off, such as {@code "30s"}, if not {@code durable.retry-delay}. May contain
   * placeholders.
   */
  String retryDelay() default "";

  /**
   * How long after the call its first attempt is due, such as {@code "10m"}. May contain
   * placeholders.
   */
  String delay() default "";
}
