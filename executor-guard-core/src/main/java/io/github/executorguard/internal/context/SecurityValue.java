package io.github.executorguard.internal.context;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.core.context.SecurityContextImpl;

/** Spring Security's user, in the static holder's strategy or in one that is a bean. */
@SuppressWarnings("ReferenceEquality") // the very objects are compared and put back
final class SecurityValue implements ThreadValue {
  private static final SecurityValue STATIC_HOLDER =
      new SecurityValue(SecurityContextHolder::getContextHolderStrategy);

  /** A task may change the holder's context or the context's user, so both are kept. */
  private record SavedUser(SecurityContext context, @Nullable Authentication user) {}

  private record ProbedStrategy(SecurityContextHolderStrategy strategy, boolean perThread) {}

  private final Supplier<SecurityContextHolderStrategy> strategies;
  private volatile @Nullable ProbedStrategy probed;

  private SecurityValue(Supplier<SecurityContextHolderStrategy> strategies) {
    this.strategies = strategies;
  }

  static ThreadValue ofStaticHolder() {
    return STATIC_HOLDER;
  }

  /** Returns the value of a bean that is a strategy, or null for any other bean. */
  static @Nullable ThreadValue ofBean(Object bean) {
    return bean instanceof SecurityContextHolderStrategy strategy
        ? new SecurityValue(() -> strategy)
        : null;
  }

  @Override
  public Object save() {
    SecurityContext context = strategies.get().getContext();
    return new SavedUser(context, context.getAuthentication());
  }

  /**
   * A context of another class may hold more than the user, so it is shared, and never written to.
   */
  @Override
  public Object copyForTask() {
    SecurityContext context = strategies.get().getContext();
    return context.getClass() == SecurityContextImpl.class
        ? new SavedUser(new SecurityContextImpl(), context.getAuthentication())
        : context;
  }

  @Override
  public void restore(@Nullable Object saved) {
    SecurityContextHolderStrategy strategy = strategies.get();
    if (!isPerThread(strategy)) {
      return; // all threads share one context, which is not ours to change
    }
    if (saved instanceof SavedUser held) {
      if (held.context().getAuthentication() != held.user()) {
        held.context().setAuthentication(held.user());
      }
      strategy.setContext(held.context());
    } else if (saved instanceof SecurityContext shared) {
      strategy.setContext(shared);
    } else {
      strategy.clearContext();
    }
  }

  /**
   * Asks by trial, once for each strategy: the global one may be wrapped, or the application's own.
   */
  private boolean isPerThread(SecurityContextHolderStrategy strategy) {
    ProbedStrategy known = probed;
    if (known == null || known.strategy() != strategy) {
      CompletableFuture<SecurityContext> elsewhere =
          CompletableFuture.supplyAsync(
              strategy::getContext,
              probe -> new Thread(null, probe, "executor-guard-probe", 0, false).start());
      SecurityContext own = strategy.getContext();
      known =
          new ProbedStrategy(strategy, elsewhere.handle((other, failure) -> other != own).join());
      probed = known;
    }
    return known.perThread();
  }
}
