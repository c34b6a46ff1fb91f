package io.github.executorguard.internal.context;

import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** One thing that a library keeps on a thread, such as the MDC or the user. */
interface ThreadValue {
  /** Returns this thread's value, in a form that {@link #restore} can put back. */
  @Nullable Object save();

  /** Puts a saved or copied value on this thread, or clears the thread if that is null. */
  void restore(@Nullable Object saved);

  /** Returns what a task gets of this thread's value, or null if it gets nothing. */
  default @Nullable Object copyForTask() {
    return null;
  }

  static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, ThreadValue.class.getClassLoader());
  }
}
