package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.github.executorguard.Guarded;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;

/** Which methods can be durable, and how the others are refused. */
class DeclarationTests {
  @RegisterExtension final Cluster cluster = new Cluster();

  static class ReturnsAValue {
    @Durable(value = "billing", name = "a")
    public String run(String text) {
      return text;
    }
  }

  static class TwoArguments {
    @Durable(value = "billing", name = "a")
    public void run(String one, String two) {}
  }

  static class Private {
    @Durable(value = "billing", name = "a")
    @SuppressWarnings("unused")
    private void run(String text) {}
  }

  static class Static {
    @Durable(value = "billing", name = "a")
    public static void run(String text) {}
  }

  static class Final {
    @Durable(value = "billing", name = "a")
    public final void run(String text) {}
  }

  static class Nameless {
    @Durable(value = "billing", name = " ")
    public void run(String text) {}
  }

  static class SameName {
    @Durable(value = "billing", name = "a")
    public void one(String text) {}

    @Durable(value = "billing", name = "a")
    public void two(String text) {}
  }

  static class UnknownPool {
    @Durable(value = "biling", name = "a")
    public void run(String text) {}
  }

  @Async
  static class AlsoAsync {
    @Durable(value = "billing", name = "a")
    public void run(String text) {}
  }

  static class AlsoGuarded {
    @Durable(value = "billing", name = "a")
    @Guarded("billing")
    public void run(String text) {}
  }

  static class NewTransaction {
    @Durable(value = "billing", name = "a")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void run(String text) {}
  }

  @Transactional(readOnly = true)
  static class ReadOnly {
    @Durable(value = "billing", name = "a")
    public void run(String text) {}
  }

  static class Chargeable {
    @Durable(value = "billing", name = "a")
    public void run(String text) {}
  }

  static class CallsItself extends Chargeable {
    public void checkOut(String text) {
      run(text.strip());
    }
  }

  static class RefersToItself extends Chargeable {
    public void checkOut(List<String> texts) {
      texts.forEach(this::run);
    }
  }

  static class CallsItselfInALambda extends Chargeable {
    public void checkOut(List<String> texts) {
      texts.forEach(text -> run(text.strip()));
    }
  }

  static class CallsItsProxy extends ChargeLedger {
    @Autowired ObjectProvider<CallsItsProxy> provider;
    @Autowired @Lazy CallsItsProxy self;

    CallsItsProxy(JdbcTemplate jdbc) {
      super(jdbc);
    }

    public void byProvider() {
      provider.getObject().accept(List.of(new Charge("ada")));
    }

    public void byField() {
      Stream.of("bo").forEach(account -> self.accept(List.of(new Charge(account))));
    }
  }

  @Test
  void aBeanMayCallItselfThroughItsProxy() {
    CallsItsProxy bean = cluster.instance().start(CallsItsProxy.class).bean(CallsItsProxy.class);

    bean.byProvider();
    bean.byField();

    eventually().until(() -> Set.copyOf(cluster.charged()).equals(Set.of("ada1", "bo1")));
  }

  static class ByPlaceholder {
    final CompletableFuture<String> thread = new CompletableFuture<>();

    @Durable(value = "${charges.pool}", name = "a")
    public void run(String text) {
      thread.complete(Thread.currentThread().getName());
    }

    public CompletableFuture<String> thread() {
      return thread;
    }
  }

  @Test
  void aPlaceholderCanNameThePool() throws Exception {
    Instance app = cluster.instance();
    TestPropertyValues.of("charges.pool=billing").applyTo(app.context);
    ByPlaceholder bean = app.start(ByPlaceholder.class).bean(ByPlaceholder.class);

    bean.run("ada");

    assertThat(bean.thread().get()).startsWith("billing-");
    assertThat(app.bean(DeadWork.class).pools()).containsExactly("billing");
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        Arguments.of(ReturnsAValue.class, "must return void"),
        Arguments.of(TwoArguments.class, "one argument"),
        Arguments.of(Private.class, "private or static"),
        Arguments.of(Static.class, "private or static"),
        Arguments.of(Final.class, "final"),
        Arguments.of(CallsItself.class, "on 'this' by [checkOut]"),
        Arguments.of(RefersToItself.class, "on 'this' by [checkOut]"),
        Arguments.of(CallsItselfInALambda.class, "on 'this' by [lambda$checkOut$"),
        Arguments.of(Nameless.class, "needs a name"),
        Arguments.of(SameName.class, "has the name 'a'"),
        Arguments.of(UnknownPool.class, "'biling', which is not a pool"),
        Arguments.of(AlsoAsync.class, "@Async"),
        Arguments.of(AlsoGuarded.class, "@Guarded"),
        Arguments.of(NewTransaction.class, "REQUIRES_NEW"),
        Arguments.of(ReadOnly.class, "read-only"));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void aMethodThatCannotKeepThePromiseStopsTheStart(Class<?> bean, String why) {
    assertThatThrownBy(() -> cluster.instance().start(bean))
        .hasMessageContainingAll("@Durable method " + bean.getName(), why);
  }

  private final ApplicationContextRunner withoutDatabase =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  ExecutorGuardAutoConfiguration.class, DurableAutoConfiguration.class))
          .withPropertyValues("executor-guard.pools.mail.core-size=1");

  @ParameterizedTest
  @CsvSource({
    "com.github.kagkarlsson, com.github.kagkarlsson:db-scheduler",
    "com.github.kagkarlsson.scheduler.Resolvable, too old",
    "org.springframework.jdbc, spring-boot-starter-jdbc",
    "com.fasterxml tools.jackson, Jackson 2 or 3",
    "nothing, one DataSource"
  })
  void whatIsMissingIsNamedOnlyIfItIsNeeded(String hidden, String message) {
    ApplicationContextRunner runner =
        withoutDatabase.withClassLoader(new FilteredClassLoader(hidden.split(" ", -1)));

    runner.run(context -> assertThat(context.getBean(DeadWork.class).pools()).isEmpty());
    runner
        .withBean("sender", PoolTroubleTests.Mail.class)
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
  }

  @Test
  void aLazyBeansBacklogRunsBeforeAnyCall() {
    try (Instance first = cluster.start()) {
      first.context.stop();
      first.billing().charge("ada");
    }

    lazy().start(Billing.class);

    eventually().until(() -> cluster.charged().equals(List.of("ada")));
  }

  private Instance lazy() {
    return cluster
        .instance()
        .with(app ->
            app.context.addBeanFactoryPostProcessor(
                new LazyInitializationBeanFactoryPostProcessor()));
  }

  record Charge(String account) {}

  abstract static class Ledger<T> implements Consumer<List<T>> {
    @Override
    @Durable(value = "billing", name = "post")
    public void accept(List<T> entries) {
      entries.forEach(this::post);
    }

    abstract void post(T entry);
  }

  static class ChargeLedger extends Ledger<Charge> {
    private final JdbcTemplate jdbc;

    ChargeLedger(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Override
    void post(Charge charge) {
      jdbc.update("insert into charges values (?)", charge.account() + CurrentAttempt.number());
    }
  }

  static class BehindAnInterface {
    @Bean
    Consumer<List<Charge>> ledger(JdbcTemplate jdbc) {
      return new ChargeLedger(jdbc);
    }
  }

  static class Scoped {
    @Bean
    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    ChargeLedger ledger(JdbcTemplate jdbc) {
      return new ChargeLedger(jdbc);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"class proxy", "interface proxy", "scoped"})
  @SuppressWarnings("unchecked")
  void anInheritedGenericMethodIsStoredAsItsResolvedType(String kind) {
    Instance app = cluster.instance();
    TestPropertyValues.of("spring.aop.proxy-target-class=" + !kind.equals("interface proxy"))
        .applyTo(app.context);
    app.start(kind.equals("scoped") ? Scoped.class : BehindAnInterface.class);

    app.context.getBean("ledger", Consumer.class).accept(List.of(new Charge("ada")));

    eventually().until(() -> cluster.charged().equals(List.of("ada1")));
  }

  @Test
  @SuppressWarnings("unchecked")
  void aLazyBeanThatNoRestartWouldPollForRefusesItsCalls() {
    Consumer<List<Charge>> ledger =
        lazy().start(BehindAnInterface.class).context.getBean("ledger", Consumer.class);

    assertThatThrownBy(() -> ledger.accept(List.of(new Charge("ada"))))
        .hasMessageContainingAll("Nothing was stored", "lazy bean 'ledger'", "@Lazy(false)");
  }

  interface Notifier {
    @Durable(value = "billing", name = "notify")
    void send(String account);
  }

  static class DeclaresNotifier {
    @Bean
    Notifier notifier(JdbcTemplate jdbc) {
      return new JdbcNotifier(jdbc);
    }
  }

  static class JdbcNotifier implements Notifier {
    private final JdbcTemplate jdbc;

    JdbcNotifier(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Override
    public void send(String account) {
      jdbc.update("insert into charges values (?)", account);
    }
  }

  @Test
  void aLazyBeanWhoseInterfaceIsDurableServesItsBacklog() {
    lazy().start(DeclaresNotifier.class);
    cluster.store("notify", "{\"format\":1,\"payload\":\"ada\"}");

    eventually().until(() -> cluster.charged().equals(List.of("ada")));
  }

  static class Listener extends ChargeLedger {
    Listener(JdbcTemplate jdbc) {
      super(jdbc);
    }

    @Durable(value = "billing", name = "on-charge")
    @EventListener
    public void on(Charge charge) {
      post(charge);
    }

    @Durable(value = "billing", name = "after-charge")
    @TransactionalEventListener
    public void after(Charge charge) {
      post(new Charge("after " + charge.account()));
    }
  }

  @Test
  void anEventListenerCanBeDurable() {
    Instance app =
        cluster.instance().with(it -> it.connections.setAutoCommit(false)).start(Listener.class);

    app.transaction.executeWithoutResult(status -> app.context.publishEvent(new Charge("ada")));

    eventually().until(() -> cluster.charged().size() == 2);
    assertThat(cluster.charged()).containsExactlyInAnyOrder("ada1", "after ada1");
  }

  @Test
  void theApplicationsOwnSchedulerIsUndisturbed() throws Exception {
    cluster.start("pools.billing.durable-table=scheduled_tasks").close();
    cluster.jdbc.execute("alter table scheduled_tasks drop column enqueued_at");
    cluster.jdbc.execute("alter table scheduled_tasks drop column task_data");
    cluster.jdbc.execute(
        "alter table scheduled_tasks add column task_data "
            + (Cluster.isInnoDb() ? "blob" : "bytea"));
    Instance app = cluster.start();
    CountDownLatch ran = new CountDownLatch(1);
    Task<Void> task = Tasks.oneTime("charge").execute((instance, context) -> ran.countDown());
    Scheduler own = Scheduler.create(app.dataSource, task).enableImmediateExecution().build();
    own.start();
    try {
      assertThat(app.context.getBeanNamesForType(Scheduler.class)).isEmpty();
      assertThat(app.context.getBeanNamesForType(Task.class)).isEmpty();
      app.billing().charge("ada");
      cluster.awaitEmpty();
      app.context.close();

      own.schedule(task.instance("1"), Instant.now().minusSeconds(1));

      ran.await();
      assertThat(cluster.charged()).containsExactly("ada");
    } finally {
      own.stop();
    }
  }
}
