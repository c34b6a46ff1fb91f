package io.github.executorguard.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A short soak passes, and each of the soak's checks can fail. */
class SoakTests {
  private final Soak soak = new Soak(Duration.ofSeconds(60));

  @BeforeAll
  static void installFaultyLibraries() {
    FaultyLibraries.install();
  }

  @Test
  void shortSoakFindsNoFault() throws Exception {
    assertThat(soak.run(400_000, 2, heap -> {})).isEmpty();
    assertThat(soak.targets.stream().mapToLong(each -> each.pool.snapshot().submitted()).sum())
        .isEqualTo(400_000);
  }

  @Test
  void findsATaskWithNoOutcome() throws Exception {
    soak.targets.get(0).sent.increment();

    assertThat(soak.run(1_000, 1, heap -> {})).anyMatch(fault -> fault.contains("outcomes"));
  }

  @Test
  void findsAPendingFuture() {
    Target target = soak.targets.get(0);
    target.pool.setThreadFactory(null);
    target.pool.stop();
    Burst burst = new Burst(target);
    burst.send(50);

    burst.collect(Duration.ZERO);

    target.pool.shutdown();
    assertThat(target.audit()).anyMatch(fault -> fault.contains("pending futures"));
  }

  @Test
  void findsALeakedThread() throws Exception {
    CompletableFuture<String> end = new CompletableFuture<>();

    List<String> faults =
        new Soak(Duration.ofMillis(100)).run(0, 1, heap -> new Thread(end::join, "stray").start());

    end.complete("ended");
    assertThat(faults).contains("Leaked thread: stray");
  }

  @Test
  void findsAGrowingHeap() throws Exception {
    List<byte[]> kept = new ArrayList<>();

    List<String> faults = soak.run(1_000, 2, heap -> kept.add(new byte[8 << 20]));

    assertThat(faults).anyMatch(fault -> fault.startsWith("The heap grew"));
    assertThat(kept).hasSize(2);
  }
}
