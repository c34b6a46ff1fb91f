package io.github.executorguard;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says whose a method's tasks are, for a pool that is {@code fair} or {@code ordered}. On a class
 * it covers the methods that have none of their own. Without it, or if it gives null, a task's key
 * is its name, such as {@code UsageRecorder.record}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface TaskKey {
  /**
   * SpEL over the arguments and beans, such as {@code #event.tenant}. The caller's thread evaluates
   * it.
   */
  String value();
}
