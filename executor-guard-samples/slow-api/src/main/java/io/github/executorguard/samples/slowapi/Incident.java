package io.github.executorguard.samples.slowapi;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.samples.slowapi.Clients.Pace;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.IntSummaryStatistics;
import java.util.concurrent.Future;

/**
 * The experiments.
 *
 * @param slowClients how many clients call the slow API at once
 * @param fastRate the fast API's requests a second
 * @param warmUp how long each set-up is exercised before it is measured
 * @param calm how long the fast API is measured alone
 * @param storm how long it is measured beside the slow clients
 */
record Incident(int slowClients, int fastRate, Duration warmUp, Duration calm, Duration storm) {
  private static final int DEGRADED_ROUTING_MILLIS = 1000;

  /**
   * One set-up's figures.
   *
   * @param peakHeld the most request threads that were inside slow requests at once
   * @param meanRunning the mean number of slow calls that were running, as opposed to queued
   */
  record Result(Tally calm, Tally fast, Tally slow, int peakHeld, double meanRunning) {}

  /** Routing's share, in percent, of a shared pool's calls and of its threads' time. */
  record Share(double calls, double threadTime) {}

  Result run(SetUp setUp) throws Exception {
    try (Service service = new Service(setUp)) {
      warmUp(service);
      Tally alone = fastClients(service).start(calm).get();

      service.backend.setRoutingMillis(DEGRADED_ROUTING_MILLIS);
      service.peakHeld.set(0);
      Clients crowd = new Clients(service.address(), "/slow", slowClients, Pace.CROWD);
      Future<Tally> fast = fastClients(service).start(storm);
      Future<Tally> slow = crowd.start(storm);
      IntSummaryStatistics running = new IntSummaryStatistics();
      while (!slow.isDone()) {
        Thread.sleep(37); // out of step with the slow calls
        running.accept(service.backend.routingNow());
      }
      Result result =
          new Result(alone, fast.get(), slow.get(), service.peakHeld.get(), running.getAverage());
      settle(service);
      return result;
    }
  }

  /** Runs ordinary traffic, one call in twenty for routing, through one shared guarded pool. */
  Share shareOfOnePool() throws Exception {
    try (Service service = new Service(SetUp.GUARDED, "routing-pool=shared")) {
      MeterRegistry meters = new SimpleMeterRegistry();
      service.context.getBean("shared", GuardedExecutor.class).bindTo(meters);
      Future<Tally> lookups = new Clients(service.address(), "/fast", 190, Pace.STEADY).start(calm);
      Tally routes = new Clients(service.address(), "/slow", 10, Pace.STEADY).start(calm).get();
      int calls = routes.sent() + lookups.get().sent();
      double routing = threadTime(meters, "GuardedApi.RoutingController.route");
      double lookup = threadTime(meters, "GuardedApi.LookupController.lookUp");
      return new Share(100.0 * routes.sent() / calls, 100 * routing / (routing + lookup));
    }
  }

  private static double threadTime(MeterRegistry meters, String task) {
    FunctionCounter seconds =
        meters.get("executor.guard.thread.time").tag("task", task).functionCounter();
    return seconds.count();
  }

  private Clients fastClients(Service service) throws Exception {
    return new Clients(service.address(), "/fast", fastRate, Pace.STEADY);
  }

  private void warmUp(Service service) throws Exception {
    Clients crowd = new Clients(service.address(), "/slow", slowClients / 4, Pace.WARM_UP);
    Future<Tally> fast = new Clients(service.address(), "/fast", 10, Pace.WARM_UP).start(warmUp);
    crowd.start(warmUp).get();
    fast.get();
    settle(service);
  }

  /** Lets the requests that the clients left behind run out. */
  private static void settle(Service service) throws InterruptedException {
    service.backend.setRoutingMillis(0);
    do {
      Thread.sleep(200);
    } while (service.held.get() > 0);
  }
}
