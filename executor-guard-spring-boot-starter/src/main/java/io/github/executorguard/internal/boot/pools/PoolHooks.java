package io.github.executorguard.internal.boot.pools;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.LossListener;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;

/**
 * Attaches the application's {@link TaskDecorator} and {@link LossListener} beans to pools. They
 * are looked up after the pools exist, because they may themselves depend on one.
 */
final class PoolHooks {
  private final ListableBeanFactory beans;
  private final Set<GuardedExecutor> poolsWithListeners = ConcurrentHashMap.newKeySet();
  private final CachedLookup<TaskDecorator> decorator;
  private final CachedLookup<List<LossListener>> listeners;

  PoolHooks(ListableBeanFactory beans) {
    this.beans = beans;
    this.decorator = new CachedLookup<>(() -> new CompositeTaskDecorator(all(TaskDecorator.class)));
    this.listeners = new CachedLookup<>(() -> all(LossListener.class));
  }

  void decorate(GuardedExecutor pool) {
    if (count(TaskDecorator.class) > 0) {
      pool.setTaskDecorator(task -> decorator.get().decorate(task));
    }
  }

  /** Adds each listener separately, so that one which throws does not stop the others. */
  void addListeners(GuardedExecutor pool) {
    if (poolsWithListeners.add(pool)) {
      int listenerBeans = count(LossListener.class);
      for (int i = 0; i < listenerBeans; i++) {
        int index = i;
        pool.addLossListener(lost -> {
          if (index < listeners.get().size()) {
            listeners.get().get(index).onLoss(lost);
          }
        });
      }
    }
  }

  /** Looks the beans up now. A closing context would no longer create them. */
  void resolve() {
    decorator.get();
    listeners.get();
  }

  private int count(Class<?> type) {
    return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length;
  }

  private <T> List<T> all(Class<T> type) {
    return beans.getBeanProvider(type).orderedStream().toList();
  }

  /** Takes no lock, which could deadlock with the bean factory's. Two threads may both look up. */
  private static final class CachedLookup<T> {
    private final Supplier<T> lookup;
    private volatile @Nullable T value;

    CachedLookup(Supplier<T> lookup) {
      this.lookup = lookup;
    }

    @CanIgnoreReturnValue
    T get() {
      T found = value;
      if (found == null) {
        found = lookup.get();
        value = found;
      }
      return found;
    }
  }
}
