package io.github.executorguard.benchmarks.cost;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SenderTests {
  @ParameterizedTest
  @EnumSource
  void everyContenderTakesEveryTaskWithoutRejectingOne(Contender contender) throws Exception {
    Pool pool = contender.open(2, 5, 100);
    Sender sender = new Sender(1, 100);
    sender.send(pool.executor());
    assertThat(sender.sent()).isEqualTo(Sender.TASKS);
    pool.closeAfter(Sender.TASKS);
  }
}
