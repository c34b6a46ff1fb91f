package io.github.executorguard.samples.slowapi;

import io.github.executorguard.Guarded;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * The two APIs on executor-guard. The pools are in {@code application-guarded.yml}, and the single
 * fair one in {@code application-fair.yml}.
 */
final class GuardedApi {
  private GuardedApi() {}

  @Guarded("shared")
  @RestController
  static class LookupController {
    private final Backend backend;

    LookupController(Backend backend) {
      this.backend = backend;
    }

    @GetMapping("/fast")
    String lookUp() throws InterruptedException {
      return backend.lookUp();
    }
  }

  @Guarded("${routing-pool:routing}")
  @RestController
  static class RoutingController {
    private final Backend backend;

    RoutingController(Backend backend) {
      this.backend = backend;
    }

    @GetMapping("/slow")
    String route() throws InterruptedException {
      return backend.route();
    }
  }
}
