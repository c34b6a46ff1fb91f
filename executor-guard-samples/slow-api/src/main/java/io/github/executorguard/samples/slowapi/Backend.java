package io.github.executorguard.samples.slowapi;

import java.util.concurrent.atomic.AtomicInteger;

/** What the two APIs wait for. Routing takes six times as long as a lookup, until the incident. */
final class Backend {
  private static final int LOOKUP_MILLIS = 5;
  static final int USUAL_ROUTING_MILLIS = 30;

  private final AtomicInteger routing = new AtomicInteger();
  private volatile int routingMillis = USUAL_ROUTING_MILLIS;

  String lookUp() throws InterruptedException {
    Thread.sleep(LOOKUP_MILLIS);
    return "found";
  }

  String route() throws InterruptedException {
    routing.incrementAndGet();
    try {
      Thread.sleep(routingMillis);
      return "routed";
    } finally {
      routing.decrementAndGet();
    }
  }

  void setRoutingMillis(int millis) {
    routingMillis = millis;
  }

  int routingNow() {
    return routing.get();
  }
}
