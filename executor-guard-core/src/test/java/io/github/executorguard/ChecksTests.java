package io.github.executorguard;

import static io.github.executorguard.SizingTests.pool;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.Checks.Limits;
import io.github.executorguard.PoolPlan.Callers;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class ChecksTests {
  private static final Workload AT_100_MS = new Workload(null, ofMillis(100), null, null);

  private Duration shutdown = ofSeconds(25);
  private Duration grace;

  @Test
  void aSoundPoolIsSilent() {
    Workload workload = new Workload(15.0, ofMillis(100), ofMillis(300), null);
    assertThat(check(plain(pool(2, 5, 100).workload(workload).usesDatasource(true)))).isEmpty();
  }

  @Test
  void adaptiveGrowthNeedsARangeOfSizes() {
    assertFinds(
        check(plain(pool(4, 4, 10).growth(Growth.ADAPTIVE))), "nothing-to-adapt", "4 threads");
    assertThat(check(plain(pool(4, 20, Integer.MAX_VALUE).growth(Growth.ADAPTIVE)))).isEmpty();
  }

  @Test
  void maxBehindAnUnboundedQueueIsUnreachable() {
    PoolProfile.Builder pool = pool(2, 20, Integer.MAX_VALUE);
    assertFinds(check(plain(pool)), "unreachable-max", "max-size 20", "threads-first");
    assertThat(check(plain(pool.growth(Growth.THREADS_FIRST)))).isEmpty();
    assertFinds(check(plain(pool(2, 20, 1_000_000))), "unreachable-max", "queue of 1000000");
    assertThat(check(plain(pool(2, 20, 100_000)))).isEmpty();
    assertThat(check(plain(pool(2, 2, Integer.MAX_VALUE)))).isEmpty();
    assertThat(check(plain(pool(0, 1, Integer.MAX_VALUE)))).isEmpty();
  }

  @Test
  void maxBehindAQueueThatWaitingCallersCannotFillIsUnreachable() {
    assertFinds(
        check(guarded(pool(10, 20, 90))), "unreachable-max", "10 + 90", "queue-capacity to 80");
    assertThat(check(guarded(pool(10, 20, 89)))).isEmpty();
    assertThat(
            check(new PoolPlan(pool(10, 20, 90).build(), Callers.SOME_WAIT, OptionalInt.of(100))))
        .isEmpty();
  }

  @Test
  void aQueueIsTooLongIfItsLastTaskWaitsPastTheLimit() {
    PoolProfile.Builder pool = pool(8, 10, 10_000).workload(AT_100_MS);
    assertFinds(check(plain(pool)), "queue-too-long", "= 100 s", "queue-capacity to 3000");
    assertThat(check(guarded(pool(10, 10, 10_000).workload(AT_100_MS)))).isEmpty();
    assertThat(check(plain(pool.queueCapacity(3000)))).isEmpty();
    assertFinds(
        check(plain(pool.timeout(ofSeconds(2)))), "queue-too-long", "queue-capacity to 190");
    assertThat(check(plain(pool.queueOrder(QueueOrder.ADAPTIVE)))).isEmpty();
  }

  @Test
  void aPoolIsUndersizedIfItsWorkloadNeedsMoreThreads() {
    Workload mean = new Workload(400.0, ofMillis(100), null, null);
    Workload tail = new Workload(400.0, ofMillis(100), ofMillis(200), null);
    assertFinds(check(plain(pool(2, 39, 10).workload(mean))), "undersized", "= 40 threads");
    assertThat(check(plain(pool(25, 40, 1000).workload(mean)))).isEmpty();
    assertFinds(
        check(plain(pool(25, 50, 10).workload(tail))),
        "undersized",
        "(p95) = 80 threads",
        "core-size to 40 and max-size to 80");
    assertFinds(
        check(guarded(pool(50, 50, 0).workload(mean).maxHeldCallers(30))),
        "undersized",
        "can use 30",
        "max-held-callers");
  }

  @Test
  void aShutdownIsTooShortForALongerTimeoutOrAShorterGrace() {
    shutdown = ofSeconds(100);
    PoolProfile.Builder pool = pool(1, 1, 1);
    assertFinds(check(plain(pool.timeout(ofSeconds(105)))), "shutdown-too-short", "105 s", "100 s");
    grace = ofSeconds(130);
    assertThat(check(plain(pool.timeout(ofSeconds(100))))).isEmpty();
    grace = ofSeconds(129);
    assertFinds(check(plain(pool)), "shutdown-too-short", "= 130 s", "allows 129 s");
  }

  @Test
  void requestThreadsAreExhaustibleOnlyThroughLimitsOfThePoolsOwn() {
    PoolPlan byDefault = guarded(pool(100, 100, 0));
    assertThat(check(byDefault, byDefault, byDefault)).isEmpty();
    PoolProfile.Builder blocking = pool(1, 1, 1).rejection(Rejection.BLOCK);
    assertThat(check(byDefault, byDefault, plain(blocking.maxHeldCallers(49)))).isEmpty();
    assertFinds(
        check(byDefault, byDefault, plain(blocking.maxHeldCallers(50))),
        "request-threads-exhaustible",
        "may hold 200 callers",
        "share 150");
  }

  @Test
  void aPoolThatRefusesHoldsNoMoreCallersThanItHasRoomFor() {
    assertThat(check(plain(pool(1, 1, 500).maxHeldCallers(500)))).isEmpty();
    assertThat(check(guarded(pool(10, 10, 10).maxHeldCallers(500)))).isEmpty();
    assertFinds(
        check(guarded(pool(10, 10, 190).maxHeldCallers(500))),
        "request-threads-exhaustible",
        "200");
  }

  @Test
  void connectionsAreExhaustibleWhenNoneIsLeftOver() {
    PoolPlan five = plain(pool(2, 5, 100).usesDatasource(true));
    assertThat(check(five, plain(pool(4, 4, 1).usesDatasource(true)), plain(pool(9, 9, 1))))
        .isEmpty();
    assertFinds(check(five, five), "connections-exhaustible", "5 in 'p' + 5 in 'p'", "has 10");
  }

  private List<Finding> check(PoolPlan... pools) {
    return Checks.run(
        List.of(pools),
        new Limits(shutdown, ofSeconds(30), grace, OptionalInt.of(200), OptionalInt.of(10)));
  }

  private static PoolPlan plain(PoolProfile.Builder pool) {
    return PoolPlan.of(pool.build());
  }

  private static PoolPlan guarded(PoolProfile.Builder pool) {
    int limit = plain(pool).maxHeldCallers().orElse(100);
    return new PoolPlan(pool.build(), Callers.ALL_WAIT, OptionalInt.of(limit));
  }

  private static void assertFinds(List<Finding> findings, String id, String... parts) {
    assertThat(findings).extracting(Finding::id).containsExactly(id);
    assertThat(findings.get(0).toString()).contains(parts);
  }
}
