package io.github.executorguard.internal.context;

import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;

/**
 * Carries the caller's context to the thread that runs its task: the MDC, the user and the locale,
 * and with Micrometer's context-propagation whatever is registered there, such as the trace. Each
 * library is touched only if the application has it.
 */
public final class ThreadContext {
  private static final boolean SLF4J = isPresent("org.slf4j.MDC");
  private static final boolean SECURITY =
      isPresent("org.springframework.security.core.context.SecurityContextHolder");
  private static final boolean MICROMETER =
      isPresent("io.micrometer.context.ContextSnapshotFactory");

  /** A thread's own context, to be put back. */
  public record Saved(
      @Nullable Map<String, String> mdc,
      @Nullable Object security,
      @Nullable LocaleContext locale) {
    public void restore() {
      if (SLF4J) {
        if (mdc == null) {
          MDC.clear();
        } else {
          MDC.setContextMap(mdc);
        }
      }
      if (security != null) {
        Security.restore(security);
      }
      LocaleContextHolder.setLocaleContext(locale);
    }
  }

  private ThreadContext() {}

  public static Saved save() {
    return new Saved(
        SLF4J ? MDC.getCopyOfContextMap() : null,
        SECURITY ? Security.save() : null,
        LocaleContextHolder.getLocaleContext());
  }

  /** Clears the context that a task left on a worker, so that the next task does not get it. */
  public static void clear() {
    if (LocaleContextHolder.getLocaleContext() != null) {
      LocaleContextHolder.resetLocaleContext();
    }
    if (SLF4J) {
      MDC.clear();
    }
    if (SECURITY) {
      Security.clear();
    }
  }

  /**
   * Returns a task that runs with a copy of this thread's context, and then restores its own
   * thread's.
   */
  public static Callable<?> carry(Callable<?> task) {
    // Spring MVC's locale context reads the request lazily, and the task may outlive that.
    LocaleContext locale =
        LocaleContextHolder.getLocaleContext() == null
            ? null
            : new SimpleTimeZoneAwareLocaleContext(
                LocaleContextHolder.getLocale(), LocaleContextHolder.getTimeZone());
    Saved carried =
        new Saved(
            SLF4J ? MDC.getCopyOfContextMap() : null, SECURITY ? Security.copy() : null, locale);
    Callable<?> direct =
        () -> {
          carried.restore();
          return task.call();
        };
    Callable<?> whole = MICROMETER ? Micrometer.carry(direct) : direct;
    return () -> {
      Saved own = save();
      try {
        return whole.call();
      } finally {
        own.restore();
      }
    };
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, ThreadContext.class.getClassLoader());
  }

  private static final class Security {
    /** A task may change the holder's context or the context's user, so both are kept. */
    private record Held(SecurityContext context, @Nullable Authentication user) {}

    static Object save() {
      SecurityContext context = SecurityContextHolder.getContext();
      return new Held(context, context.getAuthentication());
    }

    static Object copy() {
      return new Held(
          SecurityContextHolder.createEmptyContext(),
          SecurityContextHolder.getContext().getAuthentication());
    }

    @SuppressWarnings("ReferenceEquality") // the very object is put back
    static void restore(Object saved) {
      Held held = (Held) saved;
      if (isPerThread()) {
        if (held.context().getAuthentication() != held.user()) {
          held.context().setAuthentication(held.user());
        }
        SecurityContextHolder.setContext(held.context());
      }
    }

    static void clear() {
      if (isPerThread()) {
        SecurityContextHolder.clearContext();
      }
    }

    /** Under the global strategy all threads share one context, which is not ours to change. */
    private static boolean isPerThread() {
      return !SecurityContextHolder.getContextHolderStrategy()
          .getClass()
          .getName()
          .equals("org.springframework.security.core.context.GlobalSecurityContextHolderStrategy");
    }
  }

  private static final class Micrometer {
    private static final ContextSnapshotFactory SNAPSHOTS =
        ContextSnapshotFactory.builder().clearMissing(true).build();

    static Callable<?> carry(Callable<?> task) {
      ContextSnapshot snapshot = SNAPSHOTS.captureAll();
      return snapshot.wrap(task);
    }
  }
}
