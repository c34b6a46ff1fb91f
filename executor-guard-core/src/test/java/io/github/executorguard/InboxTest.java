package io.github.executorguard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The terms on which the inbox takes tasks. Its races are in {@link EngineRaces}. */
class InboxTest {
  private static final long MILLISECOND = 1_000_000;

  private final Inbox inbox = new Inbox();

  static Envelope task(long submittedAt, long timeout) {
    return new Envelope(Envelope.Kind.RUNNABLE, "task", "task", submittedAt, timeout);
  }

  @Test
  void takesAsManyAsItWasOpenedForAndHandsThemOverInOrder() {
    List<Envelope> pushed = new ArrayList<>();
    List<Envelope> handed = new ArrayList<>();
    for (int opening = 0; opening < 2; opening++) {
      assertThat(inbox.push(task(0, 0))).isFalse();
      inbox.open(task(0, 0), 3);
      Stream.generate(() -> task(0, 0)).limit(5).filter(inbox::push).forEach(pushed::add);
      inbox.shut(handed::add);
      assertThat(inbox.isOpen()).isFalse();
    }

    assertThat(handed).hasSize(6).isEqualTo(pushed);
    assertThat(List.of(inbox.pushed(), inbox.absorbed())).containsOnly(6L);
  }

  @Test
  void refusesATaskWithAnotherTimeout() {
    inbox.open(task(0, 5), 3);

    assertThat(inbox.push(task(0, 4))).isFalse();
    assertThat(inbox.push(task(0, 5))).isTrue();
  }

  @Test
  void isStaleAfterAMillisecondEvenAcrossTheClocksOverflow() {
    long opened = Long.MAX_VALUE - 10;
    assertThat(inbox.isStale(opened)).isFalse();
    inbox.open(task(opened, 0), 3);

    assertThat(inbox.isStale(opened + MILLISECOND - 1)).isFalse();
    assertThat(inbox.push(task(opened + MILLISECOND - 1, 0))).isTrue();
    assertThat(inbox.isStale(opened + MILLISECOND)).isTrue();
    assertThat(inbox.push(task(opened + MILLISECOND, 0))).isFalse();
  }
}
