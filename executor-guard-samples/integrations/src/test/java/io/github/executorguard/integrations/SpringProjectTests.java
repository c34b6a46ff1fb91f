package io.github.executorguard.integrations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.Guarded;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.configuration.support.MapJobRegistry;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.launch.support.TaskExecutorJobOperator;
import org.springframework.batch.core.repository.support.ResourcelessJobRepository;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.infrastructure.item.support.ListItemReader;
import org.springframework.beans.factory.annotation.CustomAutowireConfigurer;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.messaging.SubscribableChannel;
import org.springframework.messaging.simp.config.ChannelRegistration;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.socket.config.WebSocketMessageBrokerStats;
import org.springframework.web.socket.config.annotation.EnableWebSocketMessageBroker;
import org.springframework.web.socket.config.annotation.StompEndpointRegistry;
import org.springframework.web.socket.config.annotation.WebSocketMessageBrokerConfigurer;

/** Spring's own projects use a pool as they use their own executor. */
class SpringProjectTests {
  @Configuration
  @EnableWebSocketMessageBroker
  static class Stomp implements WebSocketMessageBrokerConfigurer {
    private final ThreadPoolTaskExecutor work;

    Stomp(ThreadPoolTaskExecutor work) {
      this.work = work;
    }

    @Override
    public void registerStompEndpoints(StompEndpointRegistry endpoints) {
      endpoints.addEndpoint("/chat");
    }

    @Override
    public void configureClientInboundChannel(ChannelRegistration channel) {
      channel.taskExecutor(work).corePoolSize(4).maxPoolSize(8);
    }
  }

  @ParameterizedTest
  @EnumSource
  void stompHandlesMessagesOnItAndReportsItsFigures(Maker maker) {
    try (var context =
        maker.run(List.of(Stomp.class), "spring.main.web-application-type=servlet")) {
      CompletableFuture<String> thread = new CompletableFuture<>();
      SubscribableChannel inbound =
          context.getBean("clientInboundChannel", SubscribableChannel.class);
      inbound.subscribe(message -> thread.complete(Thread.currentThread().getName()));

      inbound.send(new GenericMessage<>(new byte[0]));

      assertThat(thread.join()).startsWith("work-");
      assertThat(
              context
                  .getBean(WebSocketMessageBrokerStats.class)
                  .getClientInboundExecutorStatsInfo())
          .startsWith("pool size = ");
    }
  }

  @Aspect
  static class CountSubmissions {
    final AtomicInteger count = new AtomicInteger();

    @Before("execution(* org.springframework.core.task.AsyncTaskExecutor+.submit*(..))")
    void onSubmit() {
      count.incrementAndGet();
    }
  }

  static class Mail {
    @Async("work")
    CompletableFuture<String> send() {
      return CompletableFuture.completedFuture(Thread.currentThread().getName());
    }
  }

  static class Lookup {
    @Guarded("work")
    String find() {
      return Thread.currentThread().getName();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAspectAdvisesIt(Maker maker) {
    try (var context = maker.run(List.of(CountSubmissions.class, Mail.class))) {
      assertThat(context.getBean(Mail.class).send().join()).startsWith("work-");
      assertThat(context.getBean(CountSubmissions.class).count).hasPositiveValue();
    }
  }

  @Test
  void anAdvisedPoolStillServesGuardedMethods() {
    try (var context = Maker.GUARDED.run(List.of(CountSubmissions.class, Lookup.class))) {
      assertThat(context.getBean(Lookup.class).find()).startsWith("work-");
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface Preferred {}

  record Injected(List<String> lazy, Executor executor, String qualified) {}

  @Configuration
  static class CustomQualifiers {
    @Bean
    static CustomAutowireConfigurer qualifiers() {
      CustomAutowireConfigurer configurer = new CustomAutowireConfigurer();
      configurer.setCustomQualifierTypes(Set.of(Preferred.class));
      return configurer;
    }

    @Bean
    @Preferred
    String one() {
      return "preferred";
    }

    @Bean
    String another() {
      return "another";
    }

    @Bean
    Injected injected(@Lazy List<String> lazy, Executor work, @Preferred String text) {
      return new Injected(lazy, work, text);
    }
  }

  @ParameterizedTest
  @EnumSource
  void customQualifiersAndLazyInjectionWorkBesideIt(Maker maker) {
    try (var context = maker.run(List.of(CustomQualifiers.class))) {
      Injected injected = context.getBean(Injected.class);

      assertThat(AopUtils.isAopProxy(injected.lazy())).isTrue();
      assertThat(injected.executor()).isSameAs(context.getBean("work"));
      assertThat(injected.qualified()).isEqualTo("preferred");
    }
  }

  @ParameterizedTest
  @EnumSource
  void bootsBuilderConfiguresIt(Maker maker) {
    try (var context = maker.run(List.of())) {
      ThreadPoolTaskExecutor pool = context.getBean("work", ThreadPoolTaskExecutor.class);

      context.getBean(ThreadPoolTaskExecutorBuilder.class).configure(pool);

      assertThat(pool.getCorePoolSize()).isEqualTo(8);
      assertThat(pool.submitCompletable(() -> Thread.currentThread().getName()).join())
          .startsWith("task-");
    }
  }

  @ParameterizedTest
  @EnumSource
  void springBatchLaunchesAJobAndProcessesItsItemsOnIt(Maker maker) throws Exception {
    ThreadPoolTaskExecutor pool = maker.pool();
    ResourcelessJobRepository repository = new ResourcelessJobRepository();
    List<String> written = new CopyOnWriteArrayList<>();
    var step =
        new StepBuilder("step", repository)
            .<Integer, String>chunk(10)
            .reader(new ListItemReader<>(IntStream.range(0, 50).boxed().toList()))
            .processor(item -> Thread.currentThread().getName())
            .writer(chunk -> written.addAll(chunk.getItems()))
            .taskExecutor(pool)
            .build();
    TaskExecutorJobOperator operator = new TaskExecutorJobOperator();
    operator.setJobRepository(repository);
    operator.setJobRegistry(new MapJobRegistry());
    operator.setTaskExecutor(pool);
    operator.afterPropertiesSet();

    var execution =
        operator.start(new JobBuilder("job", repository).start(step).build(), new JobParameters());

    await().forever().until(() -> execution.getStatus() == BatchStatus.COMPLETED);
    assertThat(written).hasSize(50).allMatch(thread -> thread.startsWith("work-"));
  }
}
