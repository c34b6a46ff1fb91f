package io.github.executorguard.internal.boot.checks;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolPlan.Callers;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.scan.BeanScanner.AnnotationUse;
import io.github.executorguard.internal.boot.scan.BeanScanner.PoolAnnotation;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** The pools that each kind of annotation sends work to. */
final class PoolCallers {
  private final Set<GuardedExecutor> guarded;
  private final Set<GuardedExecutor> async;
  private final Set<GuardedExecutor> durable;

  PoolCallers(ConfigurableBeanFactory beans, BeanScanner scanner) {
    guarded = pools(beans, scanner.usesOf(PoolAnnotation.GUARDED));
    async = pools(beans, scanner.usesOf(PoolAnnotation.ASYNC));
    durable = pools(beans, scanner.usesOf(PoolAnnotation.DURABLE));
  }

  private static Set<GuardedExecutor> pools(
      ConfigurableBeanFactory beans, Stream<AnnotationUse> uses) {
    return uses.map(use -> PoolLookup.resolveName(beans, use.pool()))
        .flatMap(name -> PoolLookup.find(beans, name).stream())
        .collect(Collectors.toSet());
  }

  Callers of(GuardedExecutor pool) {
    if (!guarded.contains(pool)) {
      return Callers.NONE_WAIT;
    }
    return async.contains(pool) ? Callers.SOME_WAIT : Callers.ALL_WAIT;
  }

  boolean areAllDurable(GuardedExecutor pool) {
    return durable.contains(pool) && !guarded.contains(pool) && !async.contains(pool);
  }
}
