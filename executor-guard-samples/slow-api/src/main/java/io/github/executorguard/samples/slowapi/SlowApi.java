package io.github.executorguard.samples.slowapi;

import com.google.errorprone.annotations.FormatMethod;
import io.github.executorguard.samples.slowapi.Incident.Result;
import io.github.executorguard.samples.slowapi.Incident.Share;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Runs the incident in each set-up, or in those named as arguments, and prints the figures. */
public final class SlowApi {
  private static final int ROUTING_WORKERS = 90;

  private SlowApi() {}

  /** Runs the sample. */
  public static void main(String[] args) throws Exception {
    List<SetUp> setUps =
        args.length == 0 ? List.of(SetUp.values()) : Stream.of(args).map(SetUp::valueOf).toList();
    Incident incident =
        new Incident(
            1000, 200, Duration.ofSeconds(6), Duration.ofSeconds(5), Duration.ofSeconds(12));
    print(
        "%d clients call a slow API for %d s, beside %d requests a second to a fast one.",
        incident.slowClients(), incident.storm().toSeconds(), incident.fastRate());
    print("Latencies are in ms, of the requests that succeeded.\n");
    print("%-22s | %-13s | %-29s | %-35s |", "", "fast, alone", "fast, in the incident", "slow");
    print(
        "%-22s | %6s %6s | %8s %6s %6s %6s | %6s %8s %10s %8s | %s",
        "set-up",
        "p50",
        "p99",
        "success",
        "p50",
        "p99",
        "max",
        "served",
        "refused",
        "unanswered",
        "running",
        "peak threads held");
    Result guarded = null;
    for (SetUp setUp : setUps) {
      Result result = incident.run(setUp);
      printRow(setUp, result);
      guarded = setUp == SetUp.GUARDED ? result : guarded;
    }
    if (guarded != null) {
      printTargets(guarded);
      Share share = incident.shareOfOnePool();
      print(
          "\nOn an ordinary day in one shared pool, routing makes %.0f%% of the calls and takes"
              + " %.0f%% of executor.guard.thread.time.",
          share.calls(), share.threadTime());
    }
  }

  private static void printRow(SetUp setUp, Result result) {
    Tally fast = result.fast();
    print(
        "%-22s | %6.1f %6.1f | %7.2f%% %6.1f %6.1f %6.1f | %6d %8d %10d %8.1f | %d",
        setUp.title,
        result.calm().millis(50),
        result.calm().millis(99),
        100.0 * fast.succeeded / fast.sent(),
        fast.millis(50),
        fast.millis(99),
        fast.millis(100),
        result.slow().succeeded,
        result.slow().refused,
        result.slow().unanswered,
        result.meanRunning(),
        result.peakHeld());
  }

  private static void printTargets(Result result) {
    Tally fast = result.fast();
    double alone = result.calm().millis(99);
    double allowed = Math.max(2 * alone, alone + 5);
    print("\nTargets for executor-guard:");
    print(
        "  %s: the fast API answers every request (%d of %d)",
        verdict(fast.succeeded == fast.sent()), fast.succeeded, fast.sent());
    print(
        "  %s: its p99 is at most %.1f ms (%.1f ms)",
        verdict(fast.millis(99) <= allowed), allowed, fast.millis(99));
    print(
        "  %s: the slow pool's workers are at least 95%% busy (%.1f of %d)",
        verdict(result.meanRunning() >= 0.95 * ROUTING_WORKERS),
        result.meanRunning(),
        ROUTING_WORKERS);
  }

  private static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  @FormatMethod
  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
