package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.internal.lifecycle.ContextPools;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.Phased;
import org.springframework.context.event.ApplicationEventMulticaster;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.support.AbstractApplicationContext;

/**
 * Has Boot close the meter registries after the pools have drained, so that a push registry's last
 * push includes the drain. Boot closes them in a listener of the close event, before any bean
 * stops, and has no setting for that. So its listener is given the event later, but before beans
 * are destroyed.
 */
final class DelayedRegistryClose implements Lifecycle, Phased {
  /** The name of Boot's listener on both Boot lines. Its class is not public. */
  private static final String BOOTS_LISTENER = "meterRegistryCloser";

  private final ConfigurableApplicationContext context;
  private final ApplicationListener<ContextClosedEvent> listener;

  private DelayedRegistryClose(
      ConfigurableApplicationContext context, ApplicationListener<ContextClosedEvent> listener) {
    this.context = context;
    this.listener = listener;
  }

  @SuppressWarnings("unchecked") // Boot's listener is of that event
  static void install(ConfigurableApplicationContext context) {
    if (context.containsLocalBean(BOOTS_LISTENER)
        && context.getBean(BOOTS_LISTENER) instanceof ApplicationListener<?> listener) {
      context.removeApplicationListener(listener);
      context
          .getBean(
              AbstractApplicationContext.APPLICATION_EVENT_MULTICASTER_BEAN_NAME,
              ApplicationEventMulticaster.class)
          .removeApplicationListenerBean(BOOTS_LISTENER);
      ConfigurableListableBeanFactory beans = context.getBeanFactory();
      String name = DelayedRegistryClose.class.getName();
      beans.registerSingleton(
          name,
          new DelayedRegistryClose(context, (ApplicationListener<ContextClosedEvent>) listener));
      // Spring stops a bean's dependents first.
      beans.registerDependentBean(name, ContextPools.FINAL_DRAIN_BEAN);
    }
  }

  @Override
  public int getPhase() {
    return Integer.MIN_VALUE;
  }

  @Override
  public boolean isRunning() {
    return context.isClosed();
  }

  @Override
  public void start() {}

  @Override
  public void stop() {
    listener.onApplicationEvent(new ContextClosedEvent(context));
  }
}
