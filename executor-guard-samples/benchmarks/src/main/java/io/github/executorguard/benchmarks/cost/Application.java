package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.Guarded;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * A Boot application with declared pools, or with stock pool beans and the starter switched off.
 */
final class Application {
  @EnableAutoConfiguration
  static class Root {}

  @EnableAsync(proxyTargetClass = true)
  static class StockAsync {}

  public static class AsyncMethods {
    @Async(Contender.POOL)
    public void run(Runnable task) {
      task.run();
    }

    @Async(Contender.POOL)
    public CompletableFuture<Boolean> answer(Runnable task) {
      task.run();
      return CompletableFuture.completedFuture(true);
    }
  }

  public static class GuardedMethods {
    @Guarded(Contender.POOL)
    public void run(Runnable task) {
      task.run();
    }
  }

  private Application() {}

  /** Starts with this many pools, their meters bound as Boot's actuator would bind them. */
  static ConfigurableApplicationContext start(
      Side side, int pools, Setting setting, int capacity, Class<?>... beans) {
    List<String> names =
        IntStream.range(0, pools).mapToObj(i -> Contender.POOL + (i == 0 ? "" : i)).toList();
    SpringApplicationBuilder builder =
        new SpringApplicationBuilder(Root.class).sources(beans).bannerMode(Banner.Mode.OFF);
    if (side == Side.OURS) {
      declare(builder, names, setting.keys(capacity));
    } else {
      useStock(builder, names, setting, capacity);
    }
    ConfigurableApplicationContext context = builder.run();
    MeterRegistry registry = Contender.prometheus();
    for (String name : names) {
      ThreadPoolTaskExecutor pool = context.getBean(name, ThreadPoolTaskExecutor.class);
      MeterBinder meters =
          side == Side.OURS
              ? (MeterBinder) pool
              : new ExecutorServiceMetrics(pool.getThreadPoolExecutor(), name, Tags.empty());
      meters.bindTo(registry);
    }
    return context;
  }

  private static void declare(
      SpringApplicationBuilder builder, List<String> names, Map<String, Object> keys) {
    Map<String, Object> properties = new HashMap<>();
    for (String name : names) {
      keys.forEach((key, it) -> properties.put("executor-guard.pools." + name + "." + key, it));
    }
    builder.properties(properties);
  }

  private static void useStock(
      SpringApplicationBuilder builder, List<String> names, Setting setting, int capacity) {
    List<String> starter =
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(name -> name.startsWith(Guarded.class.getPackageName()))
            .toList();
    builder.properties("spring.autoconfigure.exclude=" + String.join(",", starter));
    if (!names.isEmpty()) {
      builder.sources(StockAsync.class);
    }
    builder.initializers(
        (GenericApplicationContext context) ->
            names.forEach(
                name ->
                    context.registerBean(
                        name, ThreadPoolTaskExecutor.class, () -> setting.stock(capacity))));
  }
}
