package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.Batcher;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.benchmarks.cost.Application.AsyncMethods;
import io.github.executorguard.benchmarks.cost.Application.GuardedMethods;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** The ways into a pool. */
public enum Way {
  EXECUTE("execute"),
  SUBMIT("submit"),
  SUBMIT_COMPLETABLE("submitCompletable"),
  ASYNC_VOID("@Async void"),
  ASYNC_FUTURE("@Async future"),
  FOR_KEY("forKey"),
  ASYNC_KEYED("@Async with @TaskKey"),
  GUARDED("@Guarded"),
  BATCHER("batcher of 100");

  final String title;

  Way(String title) {
    this.title = title;
  }

  /** Whether a stock pool offers this. */
  boolean inStock(Setting setting) {
    return !Set.of(GUARDED, BATCHER, FOR_KEY, ASYNC_KEYED).contains(this) && setting.inStock();
  }

  boolean startsBoot() {
    return Set.of(ASYNC_VOID, ASYNC_FUTURE, ASYNC_KEYED, GUARDED).contains(this);
  }

  /** Opens our pool or a stock one, with an executor that enters it this way. */
  @SuppressWarnings("FutureReturnValueIgnored") // the pool's count of completed tasks is checked
  Pool open(Side side, Setting setting, int capacity) {
    Opener opener = new Opener(side, setting, capacity);
    return switch (this) {
      case EXECUTE -> opener.directly(pool -> pool);
      case SUBMIT -> opener.directly(pool -> pool::submit);
      case SUBMIT_COMPLETABLE -> opener.directly(pool -> pool::submitCompletable);
      case ASYNC_VOID -> opener.through(AsyncMethods.class, bean -> bean::run);
      case ASYNC_FUTURE -> opener.through(AsyncMethods.class, bean -> bean::answer);
      case FOR_KEY ->
          opener.directly(
              pool -> byTurns((key, task) -> ((GuardedExecutor) pool).forKey(key).execute(task)));
      case ASYNC_KEYED -> opener.through(AsyncMethods.class, bean -> byTurns(bean::runAs));
      case GUARDED -> opener.through(GuardedMethods.class, bean -> bean::run);
      case BATCHER -> opener.directly(pool -> batcher((GuardedExecutor) pool)::add);
    };
  }

  /**
   * Gives the tasks about 1,000 keys in turn. With a prime number, each wave ends on another key.
   */
  private static Executor byTurns(BiConsumer<String, Runnable> way) {
    List<String> keys = IntStream.range(0, 1009).mapToObj(i -> "tenant" + i).toList();
    AtomicInteger sent = new AtomicInteger();
    return task -> way.accept(keys.get(Math.floorMod(sent.getAndIncrement(), keys.size())), task);
  }

  private static Batcher<Runnable> batcher(GuardedExecutor pool) {
    return pool.batching(100, batch -> batch.forEach(Runnable::run));
  }

  private record Opener(Side side, Setting setting, int capacity) {
    Pool directly(Function<ThreadPoolTaskExecutor, Executor> way) {
      ThreadPoolTaskExecutor pool = setting.open(side, capacity);
      return new Pool(way.apply(pool), () -> Contender.completedBy(pool), pool::shutdown);
    }

    <T> Pool through(Class<T> bean, Function<T, Executor> way) {
      ConfigurableApplicationContext context = Application.start(side, 1, setting, capacity, bean);
      ThreadPoolTaskExecutor pool = context.getBean(Contender.POOL, ThreadPoolTaskExecutor.class);
      return new Pool(way.apply(context.getBean(bean)), () -> Contender.completedBy(pool), context);
    }
  }
}
