package io.github.executorguard.samples.llmusage;

import io.github.executorguard.samples.llmusage.UsageRepository.Totals;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Shows what has reached the database. */
@RestController
class UsageController {
  private final UsageRepository repository;

  UsageController(UsageRepository repository) {
    this.repository = repository;
  }

  @GetMapping("/usage")
  Totals usage() {
    return repository.totals();
  }
}
