package io.github.executorguard.benchmarks.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;

class SenderTests {
  @ParameterizedTest
  @EnumSource
  void everyContenderRunsEveryTaskWithoutRejectingOne(Contender contender) throws Exception {
    Pool pool = contender.open(2, 5, 100);
    CountDownLatch ran = new CountDownLatch(Sender.TASKS);
    new Sender(1, 100)
        .send(task ->
            pool.executor()
                .execute(() -> {
                  task.run();
                  ran.countDown();
                }));
    assertThat(ran.await(1, TimeUnit.MINUTES)).isTrue();
    pool.closeAfter(Sender.TASKS);
  }

  @ParameterizedTest
  @EnumSource
  void everyWayEntersItsPoolWithTheContext(Way way) throws Exception {
    for (Side side : Side.offering(way, Setting.CONTEXT)) {
      Pool pool = way.open(side, Setting.CONTEXT, 100);
      CompletableFuture<String> seen = new CompletableFuture<>();
      Setting.CONTEXT.prepareSender();
      pool.executor().execute(() -> seen.complete(MDC.get("request")));
      Setting.BASE.prepareSender();
      assertThat(seen.get()).isEqualTo(way == Way.BATCHER ? null : "42");
      pool.closeAfter(1);
    }
  }

  @Test
  void aPoolThatCountsOtherwiseFailsTheTrial() {
    Pool pool = new Pool(Runnable::run, () -> 3, () -> {});
    assertThatIllegalStateException().isThrownBy(() -> pool.closeAfter(2));
  }
}
