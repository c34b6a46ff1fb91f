package io.github.executorguard;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method on a pool while the caller waits, as {@link GuardedExecutor#call} does. On a
 * class or interface it covers that type's non-private instance methods, and a method's own
 * annotation wins. The starter applies it.
 *
 * <p>A method that returns a {@code CompletionStage}, a {@code Future} or a {@code Mono}, or
 * suspends, holds no caller. It keeps its place in the pool until its result is complete. Other
 * lazy return types, such as {@code Flux}, stop the start.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Guarded {
  /** The pool's name. */
  String value();
}
