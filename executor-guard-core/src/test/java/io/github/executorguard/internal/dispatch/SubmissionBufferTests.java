package io.github.executorguard.internal.dispatch;

import static io.github.executorguard.internal.dispatch.TestTasks.task;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The conditions under which the buffer takes tasks. Its races are in {@link EngineRaceTests}. */
class SubmissionBufferTests {
  private static final long MILLISECOND = 1_000_000;

  private final SubmissionBuffer buffer = new SubmissionBuffer();

  @Test
  void takesAsManyAsItWasOpenedForAndHandsThemOverInOrder() {
    List<Task> pushed = new ArrayList<>();
    List<Task> handed = new ArrayList<>();
    for (int opening = 0; opening < 2; opening++) {
      assertThat(buffer.push(task(0, 0))).isFalse();
      buffer.open(task(0, 0), 3);
      Stream.generate(() -> task(0, 0)).limit(5).filter(buffer::push).forEach(pushed::add);
      buffer.closeAndDrain(handed::add);
      assertThat(buffer.isOpen()).isFalse();
    }

    assertThat(handed).hasSize(6).isEqualTo(pushed);
    assertThat(List.of(buffer.pushed(), buffer.drained())).containsOnly(6L);
  }

  @Test
  void refusesATaskWithAnotherTimeout() {
    buffer.open(task(0, 5), 3);

    assertThat(buffer.push(task(0, 4))).isFalse();
    assertThat(buffer.push(task(0, 5))).isTrue();
  }

  @Test
  void isStaleAfterAMillisecondEvenAcrossTheClocksOverflow() {
    long opened = Long.MAX_VALUE - 10;
    assertThat(buffer.isStale(opened)).isFalse();
    buffer.open(task(opened, 0), 3);

    assertThat(buffer.isStale(opened + MILLISECOND - 1)).isFalse();
    assertThat(buffer.push(task(opened + MILLISECOND - 1, 0))).isTrue();
    assertThat(buffer.isStale(opened + MILLISECOND)).isTrue();
    assertThat(buffer.push(task(opened + MILLISECOND, 0))).isFalse();
  }
}
