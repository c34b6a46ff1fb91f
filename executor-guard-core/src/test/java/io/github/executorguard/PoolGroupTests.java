package io.github.executorguard;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.support.GenericApplicationContext;

class PoolGroupTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private final GenericApplicationContext context = new GenericApplicationContext();

  private GuardedExecutor declare(String name) {
    GuardedExecutor pool = fixture.pool(PoolProfile.builder(name).coreSize(1));
    context.registerBean(name, GuardedExecutor.class, () -> pool);
    return pool;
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
