package io.github.executorguard.internal.boot.durable.wiring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.durable.Durable;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Starts durable work once the application is ready, after its runners. Claiming ends at the first
 * moment of a close, and heartbeats once the pools have drained.
 */
final class DurableLifecycle
    implements SmartLifecycle, DisposableBean, ApplicationListener<ApplicationEvent> {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  /** A runner may never return, or may itself wait for durable work. */
  private static final Duration LONGEST_WAIT_FOR_RUNNERS = Duration.ofSeconds(30);

  private final DurablePools pools;
  private final ConfigurableApplicationContext context;

  @GuardedBy("this")
  private boolean ready;

  private volatile boolean running;

  DurableLifecycle(DurablePools pools, ConfigurableApplicationContext context) {
    this.pools = pools;
    this.context = context;
  }

  @Override
  public void onApplicationEvent(ApplicationEvent event) {
    if (!context.equals(event.getSource()) || pools.all().isEmpty()) {
      return;
    }
    if (event instanceof AvailabilityChangeEvent<?> change) {
      if (change.getState() == ReadinessState.ACCEPTING_TRAFFIC) {
        becomeReady();
      }
    } else if (event instanceof ContextRefreshedEvent) {
      pools.bindMeters();
      // Only SpringApplication, which registers this bean, will say when the application is ready.
      if (context.containsLocalBean("springApplicationArguments")) {
        CompletableFuture.delayedExecutor(LONGEST_WAIT_FOR_RUNNERS.toNanos(), NANOSECONDS)
            .execute(this::stopWaitingForRunners);
      } else {
        becomeReady();
      }
    }
  }

  private synchronized void stopWaitingForRunners() {
    if (!ready && running) {
      LOG.warn("Durable work starts now, although the application's runners have not returned.");
    }
    becomeReady();
  }

  private synchronized void becomeReady() {
    ready = true;
    if (running) {
      pools.all().forEach(pool -> pool.start(context::isClosed));
    }
  }

  @Override
  public synchronized void start() {
    running = true;
    if (ready) {
      becomeReady();
    }
  }

  @Override
  public synchronized void stop() {
    running = false;
    pools.all().forEach(DurablePool::stop);
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** Just below the phase in which the pools drain. */
  @Override
  public int getPhase() {
    return ExecutorConfigurationSupport.DEFAULT_PHASE - 2;
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  @Override
  public void destroy() {
    stop();
  }
}
