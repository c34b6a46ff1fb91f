package io.github.executorguard;

import static io.github.executorguard.PoolFixture.sized;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** The inherited methods and the JDK's view, each compared with Spring's own pool. */
class DropInTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();
  private final List<ThreadPoolTaskExecutor> pools = new ArrayList<>();

  enum Maker {
    STOCK,
    GUARDED
  }

  private ThreadPoolTaskExecutor pool(Maker maker, Consumer<ThreadPoolTaskExecutor> settings) {
    ThreadPoolTaskExecutor pool =
        maker == Maker.STOCK
            ? new ThreadPoolTaskExecutor()
            : new GuardedExecutor(sized(1, 1, 100).build());
    settings.accept(pool);
    pool.initialize();
    pools.add(pool);
    return pool;
  }

  private ThreadPoolExecutor busy(Maker maker) {
    ThreadPoolExecutor pool = pool(maker, settings -> {}).getThreadPoolExecutor();
    CountDownLatch started = new CountDownLatch(1);
    pool.submit(() -> {
      started.countDown();
      return fixture.hold();
    });
    PoolFixture.awaitUninterruptibly(started);
    return pool;
  }

  @AfterEach
  void shutDown() {
    fixture.release();
    pools.forEach(ThreadPoolTaskExecutor::shutdown);
  }

  @ParameterizedTest
  @EnumSource
  void takesSpringsDefaultsAndSizesInAnyOrder(Maker maker) {
    ThreadPoolTaskExecutor pool =
        pool(
            maker,
            settings -> {
              settings.setCorePoolSize(8);
              settings.setMaxPoolSize(2);
              settings.setCorePoolSize(2);
              settings.setMaxPoolSize(Integer.MAX_VALUE);
              settings.setQueueCapacity(-1);
              settings.setWaitForTasksToCompleteOnShutdown(false);
              settings.setAcceptTasksAfterContextClose(false);
              settings.setRejectedExecutionHandler(null);
              settings.setThreadNamePrefix("");
              settings.setPhase(7);
            });

    IntStream.range(0, 5).forEach(i -> pool.submit(fixture::hold));

    assertThat(List.of(pool.getCorePoolSize(), pool.getPoolSize(), pool.getPhase()))
        .containsExactly(2, 5, 7);
  }

  @ParameterizedTest
  @EnumSource
  void takesTheJdksRejectionHandlers(Maker maker) {
    ThreadPoolTaskExecutor pool =
        pool(
            maker,
            settings -> {
              settings.setMaxPoolSize(1);
              settings.setQueueCapacity(0);
            });
    pool.getThreadPoolExecutor().setRejectedExecutionHandler(new CallerRunsPolicy());
    pool.submit(fixture::hold);

    assertThat(pool.submitCompletable(Thread::currentThread))
        .isCompletedWithValue(Thread.currentThread());
    assertThat(pool.getThreadPoolExecutor().getRejectedExecutionHandler())
        .isInstanceOf(CallerRunsPolicy.class);
  }

  @ParameterizedTest
  @EnumSource
  void queuedTasksCanBeReadAndRemoved(Maker maker) {
    ThreadPoolExecutor pool = busy(maker);
    List<String> ran = new CopyOnWriteArrayList<>();
    List<Runnable> tasks =
        Stream.of("a", "b", "c", "d").<Runnable>map(name -> () -> ran.add(name)).toList();
    tasks.forEach(pool::execute);
    FutureTask<String> cancelled = new FutureTask<>(() -> "never");
    pool.execute(cancelled);
    cancelled.cancel(false);

    pool.purge();
    assertThat(pool.getQueue()).containsExactlyElementsOf(tasks);
    assertThat(pool.remove(tasks.get(1))).isTrue();
    assertThat(pool.getQueue().poll()).isSameAs(tasks.get(0));
    assertThat(pool.getQueue().peek()).isSameAs(tasks.get(2));
    assertThat(pool.remove((Runnable) pool.submit(() -> ran.add("submitted")))).isTrue();
    fixture.release();

    await().until(() -> pool.getCompletedTaskCount() >= 3 && ran.size() == 2);
    assertThat(ran).containsExactly("c", "d");
  }

  @ParameterizedTest
  @EnumSource
  void shutdownRunsTheQueueAndThenTerminates(Maker maker) throws Exception {
    ThreadPoolExecutor pool = busy(maker);
    Future<String> queued = pool.submit(() -> "ran");

    pool.shutdown();

    assertThat(
            List.of(
                pool.isShutdown(),
                pool.isTerminating(),
                pool.isTerminated(),
                pool.awaitTermination(1, TimeUnit.MILLISECONDS)))
        .containsExactly(true, true, false, false);
    assertThat(pool.toString())
        .endsWith(
            "[Shutting down, pool size = 1, active threads = 1, queued tasks = 1, completed tasks = 0]");
    assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> pool.awaitTermination(1, TimeUnit.HOURS))
        .isInstanceOf(InterruptedException.class);
    fixture.release();
    assertThat(pool.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    assertThat(queued.get()).isEqualTo("ran");
  }

  @ParameterizedTest
  @EnumSource
  void shutdownNowInterruptsAndReturnsWhatNeverStarted(Maker maker) throws Exception {
    ThreadPoolExecutor pool = busy(maker);
    Runnable queued = () -> {};
    pool.execute(queued);

    assertThat(pool.shutdownNow()).containsExactly(queued);
    assertThat(pool.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void canBeInitializedAgainAfterAShutdown(Maker maker) throws Exception {
    ThreadPoolTaskExecutor pool = pool(maker, settings -> {});
    pool.submit(() -> {}).get();

    pool.shutdown();
    pool.initialize();

    assertThat(pool.submit(() -> "again").get()).isEqualTo("again");
  }

  @ParameterizedTest
  @EnumSource
  void aTaskCanShutItsOwnPoolDown(Maker maker) throws Exception {
    ThreadPoolTaskExecutor pool =
        pool(maker, settings -> settings.setWaitForTasksToCompleteOnShutdown(true));

    pool.submit(pool::shutdown).get(10, TimeUnit.SECONDS);

    assertThat(pool.getThreadPoolExecutor().awaitTermination(1, TimeUnit.MINUTES)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aThreadFactorysHandlerSeesWhatARunnableThrows(Maker maker) {
    CompletableFuture<Throwable> seen = new CompletableFuture<>();
    ThreadFactory factory =
        body -> {
          Thread thread = new Thread(body);
          thread.setUncaughtExceptionHandler((dying, failure) -> seen.complete(failure));
          return thread;
        };
    ThreadPoolTaskExecutor pool = pool(maker, settings -> settings.setThreadFactory(factory));

    pool.execute(() -> {
      throw new IllegalStateException("as planned");
    });

    assertThat(seen.join()).hasMessage("as planned");
    assertThat(pool.getThreadPoolExecutor().getThreadFactory()).isSameAs(factory);
  }

  @Test
  void aClassProxyWorksWhereverThePoolDoes() throws Exception {
    ProxyFactory factory = new ProxyFactory(fixture.pool(sized(1, 1, 1)));
    factory.setProxyTargetClass(true);
    GuardedExecutor proxy = (GuardedExecutor) factory.getProxy();

    assertThat(proxy.call("task", () -> "ran")).isEqualTo("ran");
    assertThat(PoolReport.of(proxy).counts()).containsEntry("completed", 1L);
  }

  @Test
  void aNewRejectionPolicyReplacesTheMeterThatNamesIt() {
    fixture.pool(sized(1, 1, 1)).setRejectedExecutionHandler(new CallerRunsPolicy());

    assertThat(fixture.registry.get("executor.guard.saturated").meters())
        .map(meter -> meter.getId().getTag("policy"))
        .containsExactly("caller-runs");
  }

  @Test
  void whatThePoolCouldNotAccountForIsRefused() {
    GuardedExecutor pool = fixture.pool(sized(1, 2, 1).prestart(true));

    assertThatThrownBy(() -> pool.setRejectedExecutionHandler((task, executor) -> {}))
        .hasMessageContaining("LossListener");
    assertThatThrownBy(() -> pool.getThreadPoolExecutor().getQueue().add(() -> {}))
        .isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(() -> pool.reconfigure(settings -> settings.droppedCounter("other")))
        .hasMessageContaining("Restart");
    assertThatThrownBy(() ->
            pool.reconfigure(
                settings -> settings.coreSize(Integer.MAX_VALUE).maxSize(Integer.MAX_VALUE)))
        .hasMessageContaining("core-size '2147483647' is over the limit of 10000 platform threads");
    assertThat(pool.getPoolSize()).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aDecoratorSeesTheClassOfAnExecutedRunnable(Maker maker) {
    record TenantJob(String tenant, CompletableFuture<String> seen) implements Runnable {
      @Override
      public void run() {
        seen.complete(MDC.get("tenant"));
      }
    }
    TaskDecorator decorator =
        task ->
            () -> {
              MDC.put("tenant", task instanceof TenantJob job ? job.tenant() : "unknown");
              task.run();
            };
    TenantJob job = new TenantJob("acme", new CompletableFuture<>());

    pool(maker, settings -> settings.setTaskDecorator(decorator)).execute(job);

    assertThat(job.seen().join()).isEqualTo("acme");
  }
}
