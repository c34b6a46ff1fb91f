package io.github.executorguard.integrations;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import java.util.List;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Who made the executor. A scenario that Spring's own pool can run must end the same way on ours.
 */
enum Maker {
  STOCK,
  GUARDED;

  @Configuration
  @EnableAutoConfiguration
  @EnableAsync
  static class Base {}

  /** Returns a pool with two threads and a long queue. */
  ThreadPoolTaskExecutor pool() {
    ThreadPoolTaskExecutor pool =
        this == STOCK
            ? new ThreadPoolTaskExecutor()
            : new GuardedExecutor(PoolProfile.builder("work").coreSize(2).build());
    pool.setCorePoolSize(2);
    pool.setThreadNamePrefix("work-");
    pool.setDaemon(true);
    pool.initialize();
    return pool;
  }

  /** Starts an application that has an executor named "work" with two threads. */
  ConfigurableApplicationContext run(List<Class<?>> sources, String... properties) {
    SpringApplicationBuilder application =
        new SpringApplicationBuilder(Base.class)
            .sources(sources.toArray(Class<?>[]::new))
            .properties(
                "spring.main.web-application-type=none",
                "server.address=127.0.0.1",
                "server.port=0")
            .properties(properties);
    if (this == STOCK) {
      application.initializers((GenericApplicationContext context) ->
          context.registerBean("work", ThreadPoolTaskExecutor.class, this::pool));
    } else {
      application.properties("executor-guard.pools.work.core-size=2");
    }
    return application.run();
  }
}
