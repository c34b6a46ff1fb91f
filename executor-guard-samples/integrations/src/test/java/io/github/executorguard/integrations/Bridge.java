package io.github.executorguard.integrations;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.micrometer.context.ContextExecutorService;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.CoroutineStart;
import kotlinx.coroutines.ExecutorsKt;
import kotlinx.coroutines.GlobalScope;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.integration.channel.ExecutorChannel;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The ways in which other libraries send work to an executor. Each returns what its user waits for.
 */
enum Bridge {
  COROUTINE,
  REACTOR,
  REACTOR_ON_THE_JDK_VIEW,
  REACTOR_THROUGH_MICROMETER,
  REACTOR_THROUGH_AN_ADAPTER,
  MICROMETER_TIMED,
  MICROMETER_CONTEXT,
  SECURITY_EXECUTOR,
  SECURITY_ASYNC_EXECUTOR,
  SPRING_ADAPTER,
  GUAVA_SUBMIT,
  GUAVA_TRANSFORM,
  GUAVA_SEQUENTIAL,
  RESILIENCE4J,
  INTEGRATION_CHANNEL;

  Future<?> send(ThreadPoolTaskExecutor pool) {
    ExecutorService view = pool.getThreadPoolExecutor();
    ExecutorService timed =
        ExecutorServiceMetrics.monitor(new SimpleMeterRegistry(), view, "timed");
    return switch (this) {
      case COROUTINE -> launchCoroutine(pool);
      case REACTOR ->
          Mono.fromCallable(Bridge::work).subscribeOn(Schedulers.fromExecutor(pool)).toFuture();
      case REACTOR_ON_THE_JDK_VIEW ->
          Mono.fromCallable(Bridge::work)
              .subscribeOn(Schedulers.fromExecutorService(view))
              .toFuture();
      case REACTOR_THROUGH_MICROMETER ->
          Mono.fromCallable(Bridge::work)
              .subscribeOn(Schedulers.fromExecutorService(timed))
              .toFuture();
      case REACTOR_THROUGH_AN_ADAPTER ->
          Mono.fromCallable(Bridge::work)
              .subscribeOn(Schedulers.fromExecutorService(new ExecutorServiceAdapter(pool)))
              .toFuture();
      case MICROMETER_TIMED -> CompletableFuture.supplyAsync(Bridge::work, timed);
      case MICROMETER_CONTEXT ->
          CompletableFuture.supplyAsync(
              Bridge::work,
              ContextExecutorService.wrap(view, ContextSnapshotFactory.builder().build()));
      case SECURITY_EXECUTOR ->
          CompletableFuture.supplyAsync(Bridge::work, new DelegatingSecurityContextExecutor(pool));
      case SECURITY_ASYNC_EXECUTOR ->
          new DelegatingSecurityContextAsyncTaskExecutor(pool).submitCompletable(Bridge::work);
      case SPRING_ADAPTER ->
          new TaskExecutorAdapter(new DelegatingSecurityContextExecutor(pool)).submit(Bridge::work);
      case GUAVA_SUBMIT -> MoreExecutors.listeningDecorator(view).submit(Bridge::work);
      case GUAVA_TRANSFORM -> Futures.transform(Futures.immediateFuture(1), input -> work(), pool);
      case GUAVA_SEQUENTIAL ->
          Futures.submit(Bridge::work, MoreExecutors.newSequentialExecutor(pool));
      case RESILIENCE4J ->
          CircuitBreaker.ofDefaults("work")
              .executeCompletionStage(() -> CompletableFuture.supplyAsync(Bridge::work, pool))
              .toCompletableFuture();
      case INTEGRATION_CHANNEL -> sendMessage(pool);
    };
  }

  private static String work() {
    return "done";
  }

  private static Future<?> launchCoroutine(Executor pool) {
    CompletableFuture<String> ended = new CompletableFuture<>();
    BuildersKt.launch(
            GlobalScope.INSTANCE,
            ExecutorsKt.from(pool),
            CoroutineStart.DEFAULT,
            (scope, next) -> work())
        .invokeOnCompletion(failure -> {
          if (failure == null) {
            ended.complete(work());
          } else {
            ended.completeExceptionally(failure);
          }
          return kotlin.Unit.INSTANCE;
        });
    return ended;
  }

  private static Future<?> sendMessage(Executor pool) {
    CompletableFuture<String> handled = new CompletableFuture<>();
    ExecutorChannel channel = new ExecutorChannel(pool);
    channel.setBeanFactory(new DefaultListableBeanFactory());
    channel.afterPropertiesSet();
    channel.subscribe(message -> handled.complete(work()));
    channel.send(new GenericMessage<>("message"));
    return handled;
  }
}
