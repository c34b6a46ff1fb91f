package io.github.executorguard.autoconfigure;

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
  private final Set<GuardedExecutor> listenedTo = ConcurrentHashMap.newKeySet();
  private final Deferred<TaskDecorator> decorator;
  private final Deferred<List<LossListener>> listeners;

  PoolHooks(ListableBeanFactory beans) {
    this.beans = beans;
    this.decorator = new Deferred<>(() -> new CompositeTaskDecorator(all(TaskDecorator.class)));
    this.listeners = new Deferred<>(() -> all(LossListener.class));
  }

  void decorate(GuardedExecutor pool) {
    if (count(TaskDecorator.class) > 0) {
      pool.setTaskDecorator(task -> decorator.get().decorate(task));
    }
  }

  /** Adds each listener on its own, so that the pool keeps one's failure from the others. */
  void listenTo(GuardedExecutor pool) {
    if (listenedTo.add(pool)) {
      int most = count(LossListener.class);
      for (int i = 0; i < most; i++) {
        int index = i;
        pool.addLossListener(
            lost -> {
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

  /** Holds no lock during the look-up, which takes the bean factory's. A race repeats it. */
  private static final class Deferred<T> {
    private final Supplier<T> lookup;
    private volatile @Nullable T value;

    Deferred(Supplier<T> lookup) {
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
