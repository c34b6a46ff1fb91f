package io.github.executorguard.internal.execution;

import java.lang.reflect.Method;
import org.springframework.util.ClassUtils;

/** Short, stable names for tasks, fit for a meter's tag. */
public final class TaskNames {
  private static final ClassValue<String> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          // Drops the generated part of a lambda's or a proxy's name.
          return ClassUtils.getShortName(type.getName().split("\\$\\$", 2)[0]);
        }
      };

  private TaskNames() {}

  /** Names a task after its class, or a lambda after the class that declares it. */
  public static String of(Object task) {
    return BY_CLASS.get(task.getClass());
  }

  public static String of(Object target, Method method) {
    return of(target) + "." + method.getName();
  }
}
