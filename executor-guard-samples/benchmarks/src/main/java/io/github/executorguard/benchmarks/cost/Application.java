package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.Guarded;
import io.github.executorguard.TaskKey;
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
 * A Boot application with Actuator and Prometheus. It has declared pools, or stock pool beans and
 * the starter switched off.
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
    @TaskKey("#key")
    public void runAs(String key, Runnable task) {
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

  static ConfigurableApplicationContext start(
      Side side, int pools, Setting setting, int capacity, Class<?>... beans) {
    List<String> names =
        IntStream.range(0, pools).mapToObj(i -> Contender.POOL + (i == 0 ? "" : i)).toList();
    SpringApplicationBuilder builder = builder().sources(beans);
    if (side == Side.OURS) {
      declare(builder, names, setting.keys(capacity));
    } else {
      useStock(builder, names, setting, capacity);
    }
    return builder.run();
  }

  static ConfigurableApplicationContext startWithPool(Map<String, Object> keys) {
    SpringApplicationBuilder builder = builder();
    declare(builder, List.of(Contender.POOL), keys);
    return builder.run();
  }

  private static SpringApplicationBuilder builder() {
    return new SpringApplicationBuilder(Root.class).bannerMode(Banner.Mode.OFF);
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
    builder.initializers((GenericApplicationContext context) ->
        names.forEach(name ->
            context.registerBean(
                name, ThreadPoolTaskExecutor.class, () -> setting.stock(capacity))));
  }
}
