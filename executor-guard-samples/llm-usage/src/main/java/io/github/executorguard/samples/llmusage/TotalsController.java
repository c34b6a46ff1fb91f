package io.github.executorguard.samples.llmusage;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Shows what has reached the database. */
@RestController
class TotalsController {
  private final UsageRepository usage;
  private final Billing billing;

  TotalsController(UsageRepository usage, Billing billing) {
    this.usage = usage;
    this.billing = billing;
  }

  @GetMapping("/usage")
  UsageRepository.Totals usage() {
    return usage.totals();
  }

  @GetMapping("/billing")
  Billing.Totals billing() {
    return billing.totals();
  }
}
