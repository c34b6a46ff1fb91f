package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.settings.Bounds;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;

/** A server's request threads, shared by the pools that set no caller limit. Thread-safe. */
public final class RequestThreadBudget {
  final AtomicInteger held = new AtomicInteger();
  private volatile OptionalInt requestThreads = OptionalInt.empty();

  public void setRequestThreads(int threads) {
    requestThreads = OptionalInt.of(threads);
  }

  public OptionalInt requestThreads() {
    return requestThreads;
  }

  int forOnePool() {
    OptionalInt threads = requestThreads;
    return threads.isEmpty() ? HeldCallers.UNLIMITED : Bounds.callersForOnePool(threads.getAsInt());
  }

  int forAllPools() {
    OptionalInt threads = requestThreads;
    return threads.isEmpty()
        ? HeldCallers.UNLIMITED
        : Bounds.callersForAllPools(threads.getAsInt());
  }
}
