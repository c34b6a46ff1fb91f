package io.github.executorguard.guarded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class GuardedTests {
  static final ApplicationContextRunner RUNNER =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(AopAutoConfiguration.class, GuardedAutoConfiguration.class))
          .withBean("a", GuardedExecutor.class, () -> pool("a"))
          .withBean("b", GuardedExecutor.class, () -> pool("b"));

  private static GuardedExecutor pool(String name) {
    return new GuardedExecutor(PoolProfile.builder(name).coreSize(1).build());
  }

  static String thread() {
    return Thread.currentThread().getName();
  }

  @Guarded("a")
  static class Service {
    public <T> T call(Callable<T> task) throws Exception {
      return task.call();
    }

    public void run(Runnable task) {
      task.run();
    }

    String packagePrivate() {
      return thread();
    }

    @Guarded("${other.pool:b}")
    public String elsewhere() {
      return thread();
    }

    @Async("b")
    public CompletableFuture<String> async() {
      return CompletableFuture.completedFuture(thread());
    }

    @Override
    public String toString() {
      return thread();
    }
  }

  @EnableAsync
  static class WithAsync {}

  @Test
  void aClassCoversItsMethodsUnlessTheyNameAPoolThemselves() {
    RUNNER
        .withUserConfiguration(WithAsync.class)
        .withBean(Service.class)
        .run(context -> {
          Service service = context.getBean(Service.class);
          assertThat(service.call(GuardedTests::thread)).isEqualTo("a-1");
          assertThat(service.packagePrivate()).isEqualTo("a-1");
          assertThat(service.elsewhere()).isEqualTo("b-1");
          assertThat(service.async().get()).isEqualTo("b-1");
          assertThat(service.toString()).isEqualTo(thread());
        });
  }

  @Test
  void threadTimeIsMeteredByMethodAndANestedCallRunsInPlace() {
    RUNNER
        .withBean(Service.class)
        .run(context -> {
          var registry = new SimpleMeterRegistry();
          GuardedExecutor pool = context.getBean("a", GuardedExecutor.class);
          pool.bindTo(registry);
          Service service = context.getBean(Service.class);
          assertThat(service.call(service::packagePrivate)).isEqualTo("a-1");
          assertThat(pool.snapshot().submitted()).isOne();
          assertThat(registry.get("executor.guard.thread.time").meters())
              .extracting(meter -> meter.getId().getTag("task"))
              .containsExactly("GuardedTests.Service.call");
        });
  }

  @Test
  void theMethodsOwnExceptionArrivesAsThrown() {
    RUNNER
        .withBean(Service.class)
        .run(context -> {
          Service service = context.getBean(Service.class);
          for (Exception own :
              new Exception[] {
                new IOException(), new InterruptedException(), new CancellationException()
              }) {
            assertThatThrownBy(() ->
                    service.call(() -> {
                      throw own;
                    }))
                .isSameAs(own);
            assertThat(Thread.interrupted()).isFalse();
          }
        });
  }

  @Test
  void anInterruptedCallerKeepsItsStatusAndCancelsTheTask() {
    RUNNER
        .withBean(Service.class)
        .run(context -> {
          Service service = context.getBean(Service.class);
          Thread caller = Thread.currentThread();
          Callable<Object> interruptAndWait =
              () -> {
                caller.interrupt();
                new CountDownLatch(1).await();
                return null;
              };
          Throwable declared = catchThrowable(() -> service.call(interruptAndWait));
          assertThat(Thread.interrupted()).isTrue();
          assertThat(declared).isInstanceOf(InterruptedException.class);

          Throwable undeclared =
              catchThrowable(() -> service.run(() -> assertThatThrownBy(interruptAndWait::call)));
          assertThat(Thread.interrupted()).isTrue();
          assertThat(undeclared)
              .isInstanceOf(CancellationException.class)
              .hasMessageContainingAll("Service.run", "'a'")
              .hasCauseInstanceOf(InterruptedException.class);
          GuardedExecutor pool = context.getBean("a", GuardedExecutor.class);
          await().forever().until(() -> pool.snapshot().count(Outcome.CANCELLED) == 2);
        });
  }

  @Guarded("a")
  interface Lookup<T> {
    String find(T key);
  }

  interface Unguarded {
    String plain();
  }

  static class Directory implements Unguarded, Lookup<Integer> {
    @Override
    public String find(Integer key) {
      return thread();
    }

    @Override
    public String plain() {
      return thread();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @SuppressWarnings("unchecked")
  void anInterfaceCoversItsOwnMethodsOnly(boolean classProxies) {
    RUNNER
        .withPropertyValues("spring.aop.proxy-target-class=" + classProxies)
        .withBean("directory", Directory.class)
        .withBean("lambda", Lookup.class, () -> key -> thread())
        .run(context -> {
          assertThat(context.getBean("directory", Lookup.class).find(1)).isEqualTo("a-1");
          assertThat(context.getBean("lambda", Lookup.class).find(1)).isEqualTo("a-1");
          assertThat(context.getBean(Unguarded.class).plain()).isEqualTo(thread());
          assertThat(context.getBean("directory") instanceof Directory).isEqualTo(classProxies);
        });
  }

  @Guarded("a")
  static class Component implements Lifecycle {
    String stoppedOn;

    public String work() {
      return thread();
    }

    String stoppedOn() {
      return stoppedOn;
    }

    @Override
    public void start() {}

    @Override
    public void stop() {
      stoppedOn = thread();
    }

    @Override
    public boolean isRunning() {
      return true;
    }
  }

  @Test
  void aMethodOutsideTheInterfacesIsReachedAndLifecycleMethodsStayOffThePool() {
    RUNNER
        .withPropertyValues("spring.aop.proxy-target-class=false")
        .withBean(Component.class)
        .run(context -> {
          Component component = context.getBean(Component.class);
          assertThat(component.work()).isEqualTo("a-1");
          component.stop();
          assertThat(component.stoppedOn()).isEqualTo(thread());
        });
  }

  static class Chicken {
    @Autowired Egg egg;

    @Guarded("a")
    String where() {
      return thread();
    }

    Egg egg() {
      return egg;
    }
  }

  static class Egg {
    @Autowired Chicken chicken;
  }

  @Test
  void aBeanInACircularReferenceIsGuarded() {
    RUNNER
        .withAllowCircularReferences(true)
        .withBean(Chicken.class)
        .withBean(Egg.class)
        .run(context ->
            assertThat(context.getBean(Chicken.class).egg().chicken.where()).isEqualTo("a-1"));
  }

  @Test
  void itWorksWithBootsProxyingSwitchedOff() {
    RUNNER
        .withPropertyValues("spring.aop.auto=false")
        .withBean(Service.class)
        .run(context -> assertThat(context.getBean(Service.class).elsewhere()).isEqualTo("b-1"));
  }

  @Aspect
  @Order(-1)
  static class Tenancy {
    static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @Around("execution(* *..GuardedTests.Service.call(..)) && args(task)")
    Object choose(ProceedingJoinPoint call, Callable<?> task) throws Throwable {
      TENANT.set("acme");
      try {
        return call.proceed();
      } finally {
        TENANT.remove();
      }
    }
  }

  @Test
  void anAspectsThreadLocalReachesTheMethod() {
    RUNNER
        .withBean(Tenancy.class)
        .withBean(Service.class)
        .run(context ->
            assertThat(context.getBean(Service.class).call(Tenancy.TENANT::get)).isEqualTo("acme"));
  }

  @EnableTransactionManagement(order = Ordered.HIGHEST_PRECEDENCE)
  static class Database {
    @Bean
    EmbeddedDatabase database() {
      return new EmbeddedDatabaseBuilder()
          .setType(EmbeddedDatabaseType.H2)
          .generateUniqueName(true)
          .build();
    }

    @Bean
    JdbcTemplate jdbc(EmbeddedDatabase database) {
      JdbcTemplate jdbc = new JdbcTemplate(database);
      jdbc.execute("create table orders (id int)");
      return jdbc;
    }

    @Bean
    PlatformTransactionManager transactions(EmbeddedDatabase database) {
      return new DataSourceTransactionManager(database);
    }
  }

  static class Orders {
    @Autowired JdbcTemplate jdbc;

    @Guarded("a")
    @Transactional
    public void place(int id) {
      jdbc.update("insert into orders values (?)", id);
      if (id < 0) {
        throw new IllegalArgumentException();
      }
    }
  }

  record Paid(int id) {}

  static class Fulfilment {
    @Autowired Orders orders;

    @TransactionalEventListener
    void on(Paid paid) {
      orders.place(paid.id());
    }
  }

  @Test
  void anAfterCommitListenerMayCallAGuardedMethod() {
    RUNNER
        .withUserConfiguration(Database.class)
        .withBean(Orders.class)
        .withBean(Fulfilment.class)
        .run(context -> {
          new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
              .executeWithoutResult(status -> context.publishEvent(new Paid(7)));
          assertThat(ordersIn(context)).containsExactly(7);
        });
  }

  @Test
  void aRawAfterCommitCallbackMayCallUnlessItBeginsAnotherTransaction() {
    RUNNER
        .withUserConfiguration(Database.class)
        .withBean(Orders.class)
        .run(context -> {
          Orders orders = context.getBean(Orders.class);
          var transactions =
              new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
          transactions.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
          var callback =
              new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                  assertThatIllegalStateException().isThrownBy(() -> orders.place(1));
                }

                @Override
                public void afterCommit() {
                  orders.place(2);
                  assertThatIllegalStateException()
                      .isThrownBy(
                          () -> transactions.executeWithoutResult(inner -> orders.place(3)));
                }
              };
          transactions.executeWithoutResult(
              status -> TransactionSynchronizationManager.registerSynchronization(callback));
          assertThat(ordersIn(context)).containsExactly(2);
        });
  }

  private static List<Integer> ordersIn(ApplicationContext context) {
    return context.getBean(JdbcTemplate.class).queryForList("select id from orders", Integer.class);
  }

  @Test
  void theTransactionBeginsOnThePoolAndACallFromInsideOneIsRefused() {
    RUNNER
        .withUserConfiguration(Database.class)
        .withBean(Orders.class)
        .run(context -> {
          Orders orders = context.getBean(Orders.class);
          orders.place(1);
          assertThatThrownBy(() -> orders.place(-2)).isInstanceOf(IllegalArgumentException.class);
          var outer = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
          assertThatThrownBy(() -> outer.executeWithoutResult(status -> orders.place(3)))
              .hasMessageContaining("Orders.place was called inside a transaction");
          assertThat(ordersIn(context)).containsExactly(1);
        });
  }
}
