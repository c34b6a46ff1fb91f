package io.github.executorguard.samples.llmusage;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolSnapshot;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.stereotype.Component;

/** Prints the final counts. Beans are destroyed after the drain, when nothing can scrape them. */
@Component
class Farewell implements DisposableBean {
  private final GuardedExecutor pool;

  Farewell(GuardedExecutor usageExecutor) {
    this.pool = usageExecutor;
  }

  @Override
  public void destroy() {
    PoolSnapshot counts = pool.snapshot();
    System.out.println(
        Arrays.stream(Outcome.values())
            .map(outcome -> counts.count(outcome) + " " + outcome.name().toLowerCase(Locale.ROOT))
            .collect(
                Collectors.joining(
                    ", ", "usageExecutor: " + counts.submitted() + " submitted: ", ".")));
  }
}
