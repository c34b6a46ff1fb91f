package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.TABLE;
import static io.github.executorguard.durable.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolReport;
import io.github.executorguard.TaskKey;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Stored calls on an ordered pool. */
class OrderedTests {
  /** Leaves the first sweep and poll as the only ones, so all else must follow from a wake-up. */
  private static final String NO_POLLS = "durable.poll-interval=1h";

  record Entry(String account, int number) {}

  interface Script {
    void run(Entry entry) throws Exception;
  }

  /** What the instances of one test share. */
  static class Journal {
    final List<Entry> started = new CopyOnWriteArrayList<>();
    final List<Entry> overlapped = new CopyOnWriteArrayList<>();
    final Set<String> running = ConcurrentHashMap.newKeySet();
    volatile Script script = entry -> {};

    void run(Entry entry) {
      if (!running.add(String.valueOf(entry.account()))) {
        overlapped.add(entry);
      }
      started.add(entry);
      try {
        script.run(entry);
      } catch (Exception e) {
        throw new IllegalStateException(e);
      } finally {
        running.remove(String.valueOf(entry.account()));
      }
    }

    List<Integer> of(String account) {
      return started.stream().filter(e -> account.equals(e.account())).map(Entry::number).toList();
    }
  }

  @TaskKey("#p0.account")
  static class Ledger {
    private final Journal journal;

    Ledger(Journal journal) {
      this.journal = journal;
    }

    @Durable(value = "billing", name = "post")
    public void post(Entry entry) {
      journal.run(entry);
    }

    @Durable(value = "billing", name = "post-later", delay = "1h")
    public void postLater(Entry entry) {
      journal.run(entry);
    }

    @Durable(value = "billing", name = "post-strictly")
    @Transactional(isolation = Isolation.REPEATABLE_READ)
    public void postStrictly(Entry entry) {
      journal.run(entry);
    }

    @Durable(value = "billing", name = "post-outside")
    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    public void postOutside(Entry entry) {
      journal.run(entry);
    }
  }

  @RegisterExtension final Cluster cluster = new Cluster();
  private final Journal journal = new Journal();

  private Instance start(String... settings) {
    return cluster
        .instance(
            Stream.concat(Stream.of("pools.billing.ordered=true"), Stream.of(settings))
                .toArray(String[]::new))
        .with(app -> app.context.registerBean(Journal.class, () -> journal))
        .start(Ledger.class);
  }

  private static void post(Instance app, String account, int... numbers) {
    app.transaction.executeWithoutResult(status ->
        IntStream.of(numbers).forEach(n -> app.bean(Ledger.class).post(new Entry(account, n))));
  }

  private static int[] upTo(int count) {
    return IntStream.range(0, count).toArray();
  }

  private static void awaitIdle(Instance app) {
    eventually().until(() -> app.pool().awaitIdle(Duration.ofSeconds(1)));
  }

  private void assertRan(String account, int... numbers) {
    eventually().until(() -> journal.of(account).size() >= numbers.length);
    assertThat(journal.of(account)).isEqualTo(IntStream.of(numbers).boxed().toList());
    assertThat(journal.overlapped).isEmpty();
  }

  private void awaitNoRows() {
    cluster.awaitEmpty();
    eventually().until(() -> cluster.rowsIn(TABLE + "_ordered", "true") == 0);
  }

  private static CompletableFuture<Void> inThread(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  @ParameterizedTest
  @ValueSource(strings = {"durable.poll-interval=5ms", NO_POLLS})
  void callsMadeOneAfterAnotherOnSeveralInstancesRunInThatOrder(String polls) {
    List<Instance> apps = List.of(start(polls), start(polls), start(polls));
    List<String> accounts = List.of("ada", "bo", "cy");

    accounts.stream()
        .map(account ->
            inThread(() -> IntStream.range(0, 30).forEach(n -> post(apps.get(n % 3), account, n))))
        .toList()
        .forEach(CompletableFuture::join);

    accounts.forEach(account -> assertRan(account, upTo(30)));
    awaitNoRows();
  }

  @Test
  void theOrderHoldsAcrossMethodsAndRetriesAndSkipsARolledBackCall() {
    Instance app = start();
    Ledger ledger = app.bean(Ledger.class);
    journal.script =
        entry -> {
          if (CurrentAttempt.number() == 1) {
            throw new IOException("declined");
          }
        };

    ledger.postOutside(new Entry("ada", 0));
    app.transaction.executeWithoutResult(status -> {
      ledger.post(new Entry("ada", -1));
      status.setRollbackOnly();
    });
    ledger.postStrictly(new Entry("ada", 1));
    ledger.post(new Entry("ada", 2));

    assertRan("ada", 0, 0, 1, 1, 2, 2);
    awaitNoRows();
  }

  @Test
  void theCallersClocksDoNotDecideTheOrder() {
    post(start("durable.run=false"), "ada", 0, 1, 2);
    cluster.jdbc.update(
        "update %s_ordered set execution_time = date '2001-01-01', enqueued_at = date '2001-01-01', task_instance = '0' where task_data like '%%\"number\":2%%'"
            .formatted(TABLE));

    awaitIdle(start());

    assertThat(journal.of("ada")).containsExactly(0, 1, 2);
  }

  @Test
  void aDelayedCallHoldsItsKeyAndNoOther() {
    Instance app = start();

    app.bean(Ledger.class).postLater(new Entry("ada", 0));
    post(app, "ada", 1);
    post(app, "bo", 0);

    awaitIdle(app);
    assertThat(journal.started).containsExactly(new Entry("bo", 0));
    cluster.jdbc.update("update " + TABLE + " set execution_time = date '2001-01-01'");
    assertRan("ada", 0, 1);
  }

  @Test
  void anOpenCallerBlocksNobodyAndItsLateCallWaitsForTheRunningOne() {
    Instance app = start();
    Instance other = start();
    CountDownLatch finish = cluster.gate();
    journal.script = entry -> finish.await();

    app.transaction.executeWithoutResult(status -> {
      post(app, "ada", 0);
      inThread(() -> post(other, "ada", 1)).join();
      assertRan("ada", 1);
      post(app, "ada", 2);
    });
    post(app, "bo", 0);

    assertRan("bo", 0);
    assertRan("ada", 1);
    finish.countDown();
    assertRan("ada", 1, 0, 2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeadCallHoldsItsKeyVisiblyUntilItIsRetriedOrDiscarded(boolean discard) {
    Instance app = start("durable.max-attempts=1");
    AtomicBoolean broken = new AtomicBoolean(true);
    journal.script =
        entry -> {
          if (broken.getAndSet(false)) {
            throw new IOException("declined");
          }
        };
    post(app, "ada", 0, 1, 2);
    eventually().until(() -> app.dead().count("billing") == 1);
    post(app, "bo", 0);

    awaitIdle(app);
    assertRan("ada", 0);
    assertRan("bo", 0);
    DeadWork.Item dead = app.dead().list("billing", 1).get(0);
    assertThat(dead.key()).isEqualTo("ada");
    assertThat(dead.behind()).isEqualTo(2);
    eventually()
        .untilAsserted(() -> {
          Diagnosis diagnosis = PoolReport.of(app.pool()).diagnosis();
          assertThat(diagnosis.summary()).contains("dead calls hold up 2 later calls");
          assertThat(app.meter("backlog")).isEqualTo(2);
        });

    if (discard) {
      assertThat(app.dead().discard("billing", dead.id())).isTrue();
      assertRan("ada", 0, 1, 2);
    } else {
      assertThat(app.dead().retry("billing", dead.id())).isTrue();
      assertRan("ada", 0, 0, 1, 2);
    }
    awaitNoRows();
  }

  @Test
  void theDiagnosisNamesAKeyWhoseCallsWait() {
    Instance app = start();
    app.bean(Ledger.class).postLater(new Entry("a\nda", 0));
    post(app, "a\nda", 1, 2);

    eventually()
        .untilAsserted(() -> {
          PoolReport report = PoolReport.of(app.pool());
          assertThat(report.diagnosis().summary()).matches("Backlogged: key 'a.+da' has 2 calls.*");
          assertThat(report.recommendation().sizes()).isNull();
        });
  }

  /** Has ada's first attempt run, whatever interrupts it, until the semaphore is released. */
  private Semaphore holdFirstAttempt() {
    Semaphore release = new Semaphore(0);
    AtomicBoolean first = new AtomicBoolean(true);
    journal.script =
        entry -> {
          if (entry.account().equals("ada") && first.getAndSet(false)) {
            release.acquireUninterruptibly();
          }
        };
    return release;
  }

  /** Gives an instance every chance to start ada's calls, and then lets her first attempt end. */
  private void assertAdaIsHeldUntil(Semaphore release, Instance other) {
    try {
      post(other, "bo", upTo(10));
      assertRan("bo", upTo(10));
      assertRan("ada", 0);
    } finally {
      release.release();
    }
    awaitNoRows();
    assertRan("ada", 0, 0, 1);
  }

  @Test
  void anAttemptThatTimedOutHoldsItsKeyWhileItRuns() {
    Instance app = start("pools.billing.timeout=500ms");
    Semaphore release = holdFirstAttempt();
    app.bean(Ledger.class).postOutside(new Entry("ada", 0));
    post(app, "ada", 1);
    assertRan("ada", 0);
    // So that a retry would go to the other instance, and not wait in this one's pool.
    app.cutOff(thread -> thread.startsWith("durable-poller"));
    eventually().until(() -> app.pool().snapshot().count(Outcome.ABANDONED) > 0);
    app.pool().reconfigure(pool -> pool.timeout(Duration.ofHours(1)));

    assertAdaIsHeldUntil(release, start());
  }

  @Test
  void anAttemptThatOutlastsTheShutdownHoldsItsKeyWhileItRuns() {
    Instance app = start("shutdown.timeout=10ms");
    Semaphore release = holdFirstAttempt();
    app.bean(Ledger.class).postOutside(new Entry("ada", 0));
    post(app, "ada", 1);
    assertRan("ada", 0);
    Instance heir = start();
    GuardedExecutor pool = app.pool();

    CompletableFuture<Void> closing = inThread(app.context::close);
    eventually().until(() -> pool.snapshot().count(Outcome.ABANDONED) == 1);

    assertAdaIsHeldUntil(release, heir);
    closing.join();
  }

  @Test
  void aKeyWhoseInstanceDiedAsItsCallCommittedGoesOn() {
    Instance crashed = start();
    crashed.bean(Ledger.class).postLater(new Entry("ada", 0));
    post(crashed, "ada", 1, 2);
    eventually().until(() -> cluster.rows() == 1);
    crashed.close();
    cluster.jdbc.update("delete from " + TABLE);

    start(NO_POLLS);

    assertRan("ada", 1, 2);
    awaitNoRows();
  }

  @Test
  void aSweepFindsTheKeysOnBothSidesOfABlockedBacklog() {
    Instance writer = start("durable.run=false");
    writer.bean(Ledger.class).postLater(new Entry("bo", -1));
    post(writer, "bo", upTo(450));
    List<String> others = List.of("", "ada", "bo\0", "cy");
    others.forEach(account -> post(writer, account, 0, 1));

    start(NO_POLLS);

    others.forEach(account -> assertRan(account, 0, 1));
    assertThat(journal.of("bo")).isEmpty();
  }

  @Test
  void floodingKeysTakeTurnsWithAQuietOne() {
    // Arguments this large are not claimed ahead, so calls start in the table's order.
    Instance app = start("pools.billing.core-size=1", "durable.max-payload-size=100MB");
    CountDownLatch gate = cluster.gate();
    journal.script = entry -> gate.await();
    post(app, "ada", upTo(20));
    post(app, "bo", upTo(20));
    post(app, "quiet", 0);
    eventually().until(() -> cluster.rows() == 3);

    gate.countDown();

    assertRan("quiet", 0);
    assertThat(journal.started.indexOf(new Entry("quiet", 0))).isLessThan(3);
  }

  @Test
  void keysAreExactText() {
    Instance app = start("durable.max-attempts=1");
    journal.script =
        entry -> {
          throw new IOException("declined");
        };
    List<String> keys =
        List.of("ada", "Ada", "adá", "ada ", "ada\0", "", "😀", "😁", "'; --\\", "청".repeat(255));

    keys.forEach(key -> post(app, key, 0));
    post(app, null, 0);

    eventually().until(() -> app.dead().count("billing") == keys.size() + 1);
    assertThat(app.dead().list("billing", 100))
        .extracting(DeadWork.Item::key)
        .containsAll(keys)
        .contains("post");
    assertThatThrownBy(() -> post(app, "x".repeat(256), 0)).hasMessageContaining("255 characters");
    assertThatThrownBy(() -> post(app, "\uD83D", 0)).hasMessageContaining("Nothing was stored");
  }

  @Test
  void callsFromBeforeThePoolWasOrderedAndFromWhileItWasAllRun() {
    post(start("pools.billing.ordered=false", "durable.run=false"), "early", 0);
    Instance writer = start("durable.run=false");
    post(writer, "ada", 0, 1, 2);

    Instance app = start("pools.billing.ordered=false");

    assertRan("early", 0);
    assertRan("ada", 0, 1, 2);
    awaitNoRows();
    app.close();
    post(start("pools.billing.ordered=false", "durable.run=false"), "between", 0);
    start();
    assertRan("between", 0);
  }

  @Test
  void theStartNamesTheScriptThatAnOrderedPoolNeeds() throws IOException {
    start("pools.billing.ordered=false").close();
    String script = "ordered-" + Cluster.SCRIPTS + ".sql";

    assertThatThrownBy(() -> start("durable.initialize-schema=never"))
        .hasMessageContainingAll(
            "durable_billing_ordered is missing", script, "durable_billing for ${table}");

    cluster.jdbc.execute(SchemaTests.resource(script).replace("${table}", TABLE));
    post(start("durable.initialize-schema=never"), "ada", 0, 1);
    assertRan("ada", 0, 1);
  }

  @Test
  void aNameWithNoRoomForTheSecondTableIsRefused() {
    assertThatThrownBy(() -> start("pools.billing.durable-table=" + "t".repeat(56)))
        .hasMessageContainingAll("too long", "durable-table");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFairPoolIsRefused(boolean ordered) {
    assertThatThrownBy(() -> start("pools.billing.fair=true", "pools.billing.ordered=" + ordered))
        .hasMessageContainingAll("which is fair", "Remove fair");
  }
}
