package io.github.executorguard.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;

import io.github.executorguard.CurrentTask;
import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.TaskKey;
import io.github.executorguard.durable.CurrentAttempt;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.durable.DurableAutoConfiguration;
import io.github.executorguard.guarded.GuardedAutoConfiguration;
import io.github.executorguard.operations.ExecutorGuardOperationsAutoConfiguration;
import io.github.executorguard.web.ExecutorGuardWebAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcTemplateAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** What {@code executor-guard.synchronous} does to each way into a pool. */
@ExtendWith(OutputCaptureExtension.class)
class SynchronousTests {
  private static final ApplicationContextRunner SYNCHRONOUS =
      Contexts.NO_POOL
          .withConfiguration(
              AutoConfigurations.of(
                  GuardedAutoConfiguration.class, ExecutorGuardOperationsAutoConfiguration.class))
          .withPropertyValues(
              "executor-guard.synchronous=true",
              "executor-guard.pools.pool.core-size=1",
              "executor-guard.pools.pool.queue-capacity=0",
              "executor-guard.pools.pool.max-held-callers=1",
              "executor-guard.pools.pool.timeout=1ms")
          .withBean(SimpleMeterRegistry.class)
          .withBean(Methods.class);

  private static final ApplicationContextRunner WITH_DATABASE =
      SYNCHRONOUS
          .withConfiguration(
              AutoConfigurations.of(
                  AopAutoConfiguration.class,
                  DurableAutoConfiguration.class,
                  DataSourceAutoConfiguration.class,
                  JdbcTemplateAutoConfiguration.class,
                  DataSourceTransactionManagerAutoConfiguration.class,
                  TransactionAutoConfiguration.class))
          .withPropertyValues("spring.datasource.hikari.auto-commit=false")
          .withBean(Writer.class);

  static class Methods {
    @Async("pool")
    @TaskKey("'tenant'")
    CompletableFuture<Thread> async() {
      return CompletableFuture.completedFuture(Thread.currentThread());
    }

    @Async("pool")
    void asyncFailure() {
      throw new IllegalStateException("from @Async");
    }

    @Guarded("pool")
    Thread guarded() {
      return Thread.currentThread();
    }

    @Guarded("pool")
    void guardedFailure() throws IOException {
      throw new IOException("from @Guarded");
    }

    @Guarded("pool")
    CompletableFuture<String> future(CompletableFuture<String> result) {
      return result;
    }

    @Guarded("pool")
    Mono<Thread> mono() {
      return Mono.fromSupplier(Thread::currentThread);
    }
  }

  record Saved(String word) {}

  static class Writer {
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transaction;

    Writer(JdbcTemplate jdbc, TransactionTemplate transaction) {
      this.transaction = transaction;
      this.jdbc = jdbc;
      transaction.executeWithoutResult(
          status -> jdbc.execute("create table written (n int auto_increment, word varchar(40))"));
    }

    @Async("pool")
    @TransactionalEventListener
    public void afterCommit(Saved event) {
      transaction.executeWithoutResult(status ->
          write(event.word() + (status.isNewTransaction() ? " in its own transaction" : "")));
    }

    @Async("pool")
    public void async(String word) {
      write(word);
    }

    @Durable(value = "pool", name = "now")
    public void durable(String word) {
      write(word + CurrentAttempt.number());
      if (word.equals("bad")) {
        throw new IllegalStateException("from @Durable");
      }
    }

    @Durable(value = "pool", name = "later", delay = "1h")
    public void delayed(String word) {
      write(word);
    }

    private void write(String word) {
      jdbc.update("insert into written (word) values (?)", word);
    }

    public List<String> words() {
      return jdbc.queryForList("select word from written order by n", String.class);
    }
  }

  @RestController
  static class Handler {
    @Guarded("pool")
    @GetMapping("/later")
    CompletableFuture<String> later() {
      return CompletableFuture.completedFuture("done");
    }
  }

  private static double count(ApplicationContext context, String outcome) {
    return context
        .getBean(MeterRegistry.class)
        .get("executor.guard.tasks")
        .tags("name", "pool", "outcome", outcome)
        .functionCounter()
        .count();
  }

  @Test
  void everyWayRunsInTheCallerAndIsCounted(CapturedOutput log) {
    SYNCHRONOUS.run(context -> {
      GuardedExecutor pool = context.getBean(GuardedExecutor.class);
      Methods methods = context.getBean(Methods.class);
      List<Thread> threads = new ArrayList<>();
      Runnable note = () -> threads.add(Thread.currentThread());

      pool.execute(note);
      pool.forKey("a").execute(note);
      assertThat(pool.submit(note)).isDone();
      assertThat(CompletableFuture.runAsync(note, pool)).isDone();
      assertThat(pool.<Runnable>batching(5, all -> all.forEach(Runnable::run)).add(note)).isDone();
      threads.add(pool.submitCompletable(Thread::currentThread).getNow(null));
      threads.add(methods.async().getNow(null));
      threads.add(methods.guarded());
      threads.add(methods.mono().block());

      assertThat(threads).hasSize(9).containsOnly(Thread.currentThread());
      assertThat(count(context, "completed")).isEqualTo(9);
      assertThat(pool.snapshot().unfinished()).isZero();
      assertThat(pool.getPoolSize()).isZero();
      assertThat(context.getBean(MeterRegistry.class).get("executor.guard.run").timer().count())
          .isEqualTo(9);
      assertThat(log).containsOnlyOnce("executor-guard.synchronous is true");
    });
  }

  @Test
  void aPoolThatTheApplicationBuildsIsSynchronousToo() {
    SYNCHRONOUS
        .withBean(
            "own",
            GuardedExecutor.class,
            () -> new GuardedExecutor(PoolProfile.builder("own").coreSize(1).build()))
        .run(context ->
            assertThat(
                    context
                        .getBean("own", GuardedExecutor.class)
                        .call("own", Thread::currentThread))
                .isSameAs(Thread.currentThread()));
  }

  @Test
  void noLimitOrTimeoutAppliesUntilThePoolIsShutDown() {
    SYNCHRONOUS.run(context -> {
      GuardedExecutor pool = context.getBean(GuardedExecutor.class);
      CompletableFuture<String> slow =
          new CompletableFuture<String>().completeOnTimeout("late", 20, TimeUnit.MILLISECONDS);

      assertThat(pool.call("outer", () -> pool.submit(() -> slow.get()).get())).isEqualTo("late");
      assertThat(pool.call("deadline", CurrentTask::timeLeft)).isEmpty();

      pool.initiateShutdown();
      assertThatThrownBy(() -> pool.call("closed", () -> 1))
          .isInstanceOf(PoolRejectedException.class);
    });
  }

  @Test
  void exceptionsGoWhereTheyDoInProduction(CapturedOutput log) {
    SYNCHRONOUS.run(context -> {
      GuardedExecutor pool = context.getBean(GuardedExecutor.class);
      Methods methods = context.getBean(Methods.class);
      RuntimeException failure = new IllegalStateException("from a task");
      Runnable fails =
          () -> {
            throw failure;
          };

      pool.execute(fails);
      methods.asyncFailure();
      assertThatThrownBy(pool.submit(fails)::get).cause().isSameAs(failure);
      assertThatThrownBy(methods::guardedFailure).isInstanceOf(IOException.class);
      assertThatThrownBy(methods.future(CompletableFuture.failedFuture(failure))::get)
          .cause()
          .isSameAs(failure);

      assertThat(log).contains("from a task", "from @Async");
      assertThat(count(context, "failed")).isEqualTo(5);
      assertThat(count(context, "completed")).isZero();
    });
  }

  @Test
  void anUnfinishedFutureDoesNotHoldTheCaller() {
    SYNCHRONOUS.run(context -> {
      Methods methods = context.getBean(Methods.class);
      CompletableFuture<String> source = new CompletableFuture<>();
      CompletableFuture<String> result = methods.future(source);
      source.complete("done");
      assertThat(result).isCompletedWithValue("done");

      CompletableFuture<String> unwanted = new CompletableFuture<>();
      methods.future(unwanted).cancel(true);
      assertThat(unwanted).isCancelled();
    });
  }

  @Test
  void aHandlerThatReturnsAFutureAnswers() {
    new WebApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                ExecutorGuardAutoConfiguration.class,
                GuardedAutoConfiguration.class,
                ExecutorGuardWebAutoConfiguration.class,
                WebMvcAutoConfiguration.class))
        .withPropertyValues(
            "executor-guard.synchronous=true", "executor-guard.pools.pool.core-size=1")
        .withBean(Handler.class)
        .run(context -> {
          Filter filter = context.getBean(FilterRegistrationBean.class).getFilter();
          MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).addFilters(filter).build();
          MvcResult started = mvc.perform(get("/later")).andReturn();
          mvc.perform(asyncDispatch(started)).andExpect(content().string("done"));
        });
  }

  @Test
  void aTaskJoinsAnOpenTransactionAndNotOneThatHasEnded() {
    WITH_DATABASE.run(context -> {
      Writer writer = context.getBean(Writer.class);
      TransactionTemplate transaction = context.getBean(TransactionTemplate.class);

      transaction.executeWithoutResult(status -> {
        writer.async("rolled back");
        assertThat(writer.words()).containsExactly("rolled back");
        assertThat(context.getBean(Methods.class).guarded()).isSameAs(Thread.currentThread());
        status.setRollbackOnly();
      });
      transaction.executeWithoutResult(status -> context.publishEvent(new Saved("kept")));

      assertThat(writer.words()).containsExactly("kept in its own transaction");
    });
  }

  @Test
  void aDurableCallRunsOnceWhenItsCallerCommits(CapturedOutput log) {
    WITH_DATABASE.run(context -> {
      Writer writer = context.getBean(Writer.class);
      TransactionTemplate transaction = context.getBean(TransactionTemplate.class);

      writer.durable("alone");
      writer.delayed("delayed");
      transaction.executeWithoutResult(status -> {
        writer.durable("rolled back");
        status.setRollbackOnly();
      });
      transaction.executeWithoutResult(status -> {
        List.of("a", "bad", "b", "c").forEach(writer::durable);
        assertThat(writer.words()).containsExactly("alone1");
      });

      assertThat(writer.words()).containsExactly("alone1", "a1", "b1", "c1");
      assertThat(
              context
                  .getBean(JdbcTemplate.class)
                  .queryForList("select task_name from durable_pool", String.class))
          .containsExactly("later");
      assertThat(count(context, "completed")).isEqualTo(4);
      assertThat(count(context, "failed")).isEqualTo(1);
      assertThat(log).contains("from @Durable");
    });
  }
}
