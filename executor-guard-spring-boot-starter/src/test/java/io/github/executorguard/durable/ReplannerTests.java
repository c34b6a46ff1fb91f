package io.github.executorguard.durable;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ReplannerTests {
  private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 500_000_000);
  private final Replanner replanner = new Replanner(nanos::get);

  private String commentAfter(long millis) {
    replanner.watch(() -> nanos.addAndGet(millis * 1_000_000));
    return replanner.comment();
  }

  @Test
  void aSlowStatementChangesTheTextAtMostOnceASecond() {
    assertThat(commentAfter(20)).isEmpty();
    assertThat(commentAfter(21)).contains("plan 1");
    assertThat(commentAfter(900)).contains("plan 1");
    assertThat(commentAfter(100)).contains("plan 2");
  }
}
