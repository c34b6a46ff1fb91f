package io.github.executorguard.samples.llmusage;

import io.github.executorguard.Batcher;
import io.github.executorguard.GuardedExecutor;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Service;

/** Stores usage on the same pool as {@link UsageRecorder}, up to fifty events to a statement. */
@Service
class UsageBatcher {
  private final Batcher<UsageEvent> batcher;
  private volatile boolean on;

  UsageBatcher(
      GuardedExecutor usageExecutor,
      UsageRepository repository,
      @Value("${sample.batching}") boolean on) {
    this.batcher = usageExecutor.batching(50, repository::insert);
    this.on = on;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the pool counts and logs what goes wrong
  void record(UsageEvent event) {
    batcher.add(event);
  }

  boolean isOn() {
    return on;
  }

  void setOn(boolean on) {
    this.on = on;
  }
}
