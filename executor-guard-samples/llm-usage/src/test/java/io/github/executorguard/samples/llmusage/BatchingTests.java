package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchingTests {
  private static final int WAVES = 40;
  private static final int CHATS_IN_A_WAVE = 20;
  private static final int CHATS = WAVES * CHATS_IN_A_WAVE;

  private final Semaphore statements = new Semaphore(0, true);

  @Test
  void theBurstThatSingleInsertsDropIsStoredWholeInBatches(@TempDir Path data) {
    DatabaseDelay gate =
        new DatabaseDelay(Duration.ZERO) {
          @Override
          void roundTrip() {
            statements.acquireUninterruptibly();
          }
        };
    try (Sample sample = Sample.withDelay(gate, data, "sample.demo=false")) {
      long storedSingly = burst(sample);
      long dropped = sample.pool.snapshot().count(Outcome.DROPPED);
      // One for each wave, and what the pool held at the end.
      assertThat(storedSingly).isEqualTo(WAVES + 104);
      assertThat(dropped).isEqualTo(CHATS - storedSingly);

      sample.http.post("/controls", Map.of("batching", true));
      assertThat(burst(sample)).isEqualTo(storedSingly + CHATS);
      assertThat(sample.pool.snapshot().count(Outcome.DROPPED)).isEqualTo(dropped);
    }
  }

  /** The database completes one statement for each wave, whatever the machine's speed. */
  private long burst(Sample sample) {
    statements.drainPermits();
    try {
      for (int wave = 0; wave < WAVES; wave++) {
        sample.http.post("/traffic", Map.of("chats", CHATS_IN_A_WAVE, "seconds", 0));
        long completed = sample.pool.snapshot().count(Outcome.COMPLETED);
        statements.release();
        await()
            .atMost(Sample.PATIENCE)
            .pollInterval(Duration.ofMillis(2))
            .until(() ->
                sample.pool.snapshot().count(Outcome.COMPLETED) > completed
                    && statements.getQueueLength() == sample.pool.getActiveCount());
      }
    } finally {
      statements.release(CHATS);
    }
    return sample.rowsOnceIdle();
  }
}
