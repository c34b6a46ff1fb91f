package io.github.executorguard;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.support.GenericApplicationContext;

class PoolGroupTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private final GenericApplicationContext context = new GenericApplicationContext();

  private GuardedExecutor declare(String name) {
    GuardedExecutor pool = fixture.pool(PoolProfile.builder(name).coreSize(1));
    context.registerBean(name, GuardedExecutor.class, () -> pool);
    return pool;
  }

  private record OnStop(int phase, Runnable action) implements SmartLifecycle {
    @Override
    public int getPhase() {
      return phase;
    }

    @Override
    public boolean isRunning() {
      return true;
    }

    @Override
    public void start() {}

    @Override
    public void stop() {
      action.run();
    }
  }

  @Test
  void poolsCloseAfterTheExecutorsPhaseAndBeforeAnyLowerOne() {
    GuardedExecutor pool = declare("pool");
    List<Boolean> running = new ArrayList<>();
    for (int phase : List.of(GuardedExecutor.DEFAULT_PHASE, GuardedExecutor.DEFAULT_PHASE - 2)) {
      context.registerBean(
          "phase" + phase,
          OnStop.class,
          () -> new OnStop(phase, () -> running.add(pool.isRunning())));
    }
    context.refresh();
    context.close();

    assertThat(running).containsExactly(true, false);
  }

  @Test
  void pausedPoolsResumeAndMayStillUseEachOtherWhileTheyDrain() {
    GuardedExecutor first = declare("first");
    GuardedExecutor second = declare("second");
    context.refresh();
    context.stop();
    CompletableFuture<String> chain =
        first.submitCompletable(() -> second.submitCompletable(() -> "ran").join());
    assertThat(PoolGroup.of(context).awaitIdle(ofMillis(10))).isFalse();
    context.close();

    assertThat(chain).isCompletedWithValue("ran");
  }

  @Test
  void theDeadlineIsTheLongestOfTheGroupsAndAnyPoolsOwn() {
    declare("first").setAwaitTerminationSeconds(40);
    declare("second").setAwaitTerminationSeconds(1);
    context.refresh();
    PoolGroup group = PoolGroup.of(context);

    assertThat(group.shutdownTimeout()).isEqualTo(ofSeconds(40));
    group.setShutdownTimeout(ofSeconds(50));
    assertThat(group.shutdownTimeout()).isEqualTo(ofSeconds(50));
    assertThatThrownBy(() -> group.setShutdownTimeout(ofSeconds(-1)))
        .hasMessageContaining("negative");
    assertThatThrownBy(() -> group.setRequestThreads(0)).hasMessageContaining("positive");
    context.close();
  }
}
