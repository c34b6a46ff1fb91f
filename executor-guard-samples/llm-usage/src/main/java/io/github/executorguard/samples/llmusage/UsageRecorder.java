package io.github.executorguard.samples.llmusage;

import java.util.List;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

/** Stores usage on at most five connections. When the pool is full an event is dropped. */
@Service
class UsageRecorder {
  private final UsageRepository repository;

  UsageRecorder(UsageRepository repository) {
    this.repository = repository;
  }

  @Async("usageExecutor")
  void record(UsageEvent event) {
    repository.insert(List.of(event));
  }
}
