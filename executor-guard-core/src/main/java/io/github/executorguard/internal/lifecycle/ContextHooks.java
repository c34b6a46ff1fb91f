package io.github.executorguard.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.Phased;
import org.springframework.context.SmartLifecycle;

/**
 * Has a context call {@link ContextPools} before it stops or destroys each bean.
 *
 * <p>No phase and no event can do that. Spring stops a bean's dependents before the bean, whatever
 * their phase, and the close event may come late or never. So each bean is given a small hook that
 * depends on it, and Spring then runs the hook first.
 */
final class ContextHooks implements BeanPostProcessor {
  static final String PREFIX = "executorGuard.";

  private final ConfigurableApplicationContext context;
  private final ConfigurableListableBeanFactory beans;
  private final ContextPools pools;

  ContextHooks(ConfigurableApplicationContext context, ContextPools pools) {
    this.context = context;
    this.beans = context.getBeanFactory();
    this.pools = pools;
  }

  void install() {
    beans.addBeanPostProcessor(this);
    for (String name : beans.getSingletonNames()) {
      // A bean that is still being created reaches the post-processor later.
      if (beans.containsSingleton(name)) {
        postProcessAfterInitialization(requireNonNull(beans.getSingleton(name)), name);
      }
    }
    for (ApplicationContext parent = context.getParent();
        parent != null;
        parent = parent.getParent()) {
      if (parent.getAutowireCapableBeanFactory()
          instanceof ConfigurableListableBeanFactory parents) {
        Stream.of(parents.getSingletonNames())
            .filter(parents::containsSingleton)
            .map(parents::getSingleton)
            .forEach(pools::onBean);
      }
    }
    beans.registerSingleton(ContextPools.FINAL_DRAIN_BEAN, new FirstPhase());
    beans.registerSingleton(PREFIX + "lastPhase", new LastPhase());
    if (context.isRunning()) {
      addStopHooks();
    }
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (beans.containsBeanDefinition(name)
        ? beans.getMergedBeanDefinition(name).isSingleton()
        : beans.containsSingleton(name)) {
      pools.onBean(bean);
      addDestroyHook(name);
    }
    return bean;
  }

  private void addDestroyHook(String name) {
    if (beans instanceof DefaultSingletonBeanRegistry registry) {
      String hook = PREFIX + "beforeDestroy." + name;
      DisposableBean drain =
          () -> {
            if (pools.isDestroying()) {
              pools.drainAll();
            }
          };
      registry.registerDisposableBean(hook, drain);
      registry.registerDependentBean(name, hook);
    }
  }

  /** Called at the start, and again at the close for beans that were registered in between. */
  void addStopHooks() {
    for (String found : beans.getBeanNamesForType(Lifecycle.class, false, false)) {
      String name = BeanFactoryUtils.transformedBeanName(found);
      String hook = PREFIX + "beforeStop." + name;
      if (!name.startsWith(PREFIX) && !beans.containsSingleton(hook)) {
        beans.registerSingleton(hook, new StopHook(name));
        beans.registerDependentBean(name, hook);
      }
    }
  }

  /**
   * It shares its bean's phase and is registered later, so it changes no bean's place in the order.
   */
  private final class StopHook implements Lifecycle, Phased {
    private final String name;

    StopHook(String name) {
      this.name = name;
    }

    @Override
    public int getPhase() {
      return beans.getSingleton(name) instanceof Phased phased ? phased.getPhase() : 0;
    }

    @Override
    public boolean isRunning() {
      return pools.isStopping();
    }

    @Override
    public void start() {}

    @Override
    public void stop() {
      boolean holdsExecutor =
          Stream.of(beans.getDependenciesForBean(name))
              .filter(beans::containsSingleton)
              .map(beans::getSingleton)
              .anyMatch(Executor.class::isInstance);
      pools.beforeStop(getPhase(), holdsExecutor);
    }
  }

  /** Starts before the other beans, and stops after them. */
  private final class FirstPhase implements SmartLifecycle {
    private volatile boolean running;

    @Override
    public int getPhase() {
      return Integer.MIN_VALUE;
    }

    @Override
    public boolean isRunning() {
      return running || context.isClosed();
    }

    @Override
    public void start() {
      running = true;
      addStopHooks();
      pools.onBeansStarting();
    }

    @Override
    public void stop() {
      running = false;
      if (pools.isStopping()) {
        pools.drainAll();
      }
    }
  }

  /** Starts after the other beans. */
  private final class LastPhase implements SmartLifecycle {
    private volatile boolean running;

    @Override
    public boolean isRunning() {
      return running;
    }

    @Override
    public void start() {
      running = true;
      pools.onBeansStarted();
    }

    @Override
    public void stop() {
      running = false;
    }
  }
}
