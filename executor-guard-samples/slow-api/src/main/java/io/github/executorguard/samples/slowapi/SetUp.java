package io.github.executorguard.samples.slowapi;

import io.github.executorguard.samples.slowapi.PeerApi.Pool;
import org.springframework.context.support.GenericApplicationContext;

/** The ways of running the two APIs. Every pool is 30/60/60, and routing's own is 45/90/90. */
enum SetUp {
  STOCK_SHARED("stock, shared pool"),
  STOCK_SPLIT("stock, split pools"),
  RESILIENCE4J("Resilience4j bulkheads"),
  GUARDED("executor-guard"),
  FAIR("one fair pool"),
  CAPPED("one fair pool, capped");

  final String title;

  SetUp(String title) {
    this.title = title;
  }

  void register(GenericApplicationContext context, Backend backend) {
    if (this == GUARDED || this == FAIR || this == CAPPED) {
      context.registerBean(GuardedApi.LookupController.class);
      context.registerBean(GuardedApi.RoutingController.class);
    } else {
      context.registerBean(PeerApi.class, () -> peer(backend));
    }
  }

  private PeerApi peer(Backend backend) {
    if (this == RESILIENCE4J) {
      return new PeerApi(
          backend, Pool.bulkhead("shared", 30, 60, 60), Pool.bulkhead("routing", 45, 90, 90));
    }
    Pool shared = Pool.callerRuns(30, 60, 60);
    return new PeerApi(backend, shared, this == STOCK_SPLIT ? Pool.callerRuns(45, 90, 90) : shared);
  }
}
