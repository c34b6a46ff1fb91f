package io.github.executorguard.autoconfigure;

import java.util.concurrent.CompletableFuture;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;

/** What the tests of this package start from. */
final class Contexts {
  static final ApplicationContextRunner NO_POOL =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  ExecutorGuardAutoConfiguration.class, TaskExecutionAutoConfiguration.class));

  static final ApplicationContextRunner ONE_POOL =
      NO_POOL.withPropertyValues("executor-guard.pools.usageExecutor.core-size=1");

  private Contexts() {}

  /** Tells which thread an asynchronous call ran on. */
  static class Threads {
    @Async("usageExecutor")
    CompletableFuture<String> named() {
      return CompletableFuture.completedFuture(Thread.currentThread().getName());
    }

    @Async
    CompletableFuture<String> plain() {
      return CompletableFuture.completedFuture(Thread.currentThread().getName());
    }
  }
}
