package io.github.executorguard.internal.boot.guarded;

import io.github.executorguard.internal.boot.guarded.GuardedCall.CallTarget;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Guards a method that returns a {@code Mono} or suspends. Loaded only if there is one. */
final class GuardedMonos {
  private GuardedMonos() {}

  /**
   * Returns a {@code Mono} that calls the method for each subscriber. The pool is noted in
   * Reactor's context: a call nested in it runs in place, or it could wait for its own worker.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // the worker waits for it
  static Object guard(CallTarget target, MethodInvocation invocation) {
    return Mono.deferContextual(context -> {
      if (target.runsInside(context.getOrDefault(target.pool(), null))
          || GuardedCall.runsInPlace(target)) {
        try {
          return asMono(GuardedCall.copy(invocation).proceed());
        } catch (Throwable e) {
          return Mono.error(e);
        }
      }
      Context inside = Context.of(context).put(target.pool(), target);
      return Mono.fromFuture(
          new GuardedCall(target, invocation)
              .callAsync(result -> asMono(result).contextWrite(inside).toFuture()));
    });
  }

  /** Advice may answer for a suspending function with a plain value. */
  private static Mono<?> asMono(@Nullable Object result) {
    return result instanceof Mono<?> mono ? mono : Mono.justOrEmpty(result);
  }
}
