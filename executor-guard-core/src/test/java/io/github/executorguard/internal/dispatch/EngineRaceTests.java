package io.github.executorguard.internal.dispatch;

import static io.github.executorguard.PoolFixture.sized;
import static io.github.executorguard.internal.dispatch.RaceChecker.check;
import static java.time.Duration.ofSeconds;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;

/**
 * The engine's races, each explored by the {@link RaceChecker} and verified by {@link Race#check}.
 */
@Tag("model-checker")
@Timeout(1800)
class EngineRaceTests {
  private static void race(PoolProfile.Builder settings, Race.Script script) {
    PoolProfile profile = settings.build();
    check(
        profile.maxSize(),
        race -> {
          race.pool(profile);
          script.arrange(race);
        });
  }

  // Bounds

  @Test
  void submittersFillTheLastSlotsExactly() {
    race(
        sized(1, 1, 2),
        race -> {
          race.submitHeld();
          race.workersArrive();
          race.together(race::submitHeld, race::submitHeld, race::submitHeld);
          race.afterwards(
              () -> race.expect(race.count(OutcomeReason.COMPLETED) == 3, "three slots"));
        });
  }

  @Test
  void submittersGrowThePoolToItsMaximum() {
    race(
        sized(1, 2, 0),
        race -> {
          race.together(race::submitHeld, race::submitHeld, race::submitHeld);
          race.afterwards(() -> {
            race.expect(race.count(OutcomeReason.COMPLETED) == 2, "two slots");
            race.expect(race.dispatcher.largestSize() == 2, "two threads");
          });
        });
  }

  @Test
  void slotIsFreeOnceItsFutureCompletes() {
    race(
        sized(1, 1, 0),
        race -> {
          CompletableFuture<String> first = race.submit();
          race.together(() -> {
            first.join();
            race.expect(race.submit() != null, "an empty pool is not full");
          });
        });
  }

  @Test
  void callerLimitHolds() {
    race(
        sized(1, 1, 0).rejection(Rejection.CALLER_RUNS).maxHeldCallers(1),
        race -> {
          race.submitHeld();
          race.workersArrive();
          CountDownLatch decided = new CountDownLatch(2);
          Race.Step caller =
              () -> {
                race.submit(() -> {
                  decided.countDown();
                  decided.await();
                  return "held until the other caller is held or rejected";
                });
                decided.countDown();
              };
          race.afterwards(() ->
              race.expect(race.count(OutcomeReason.REJECTED_CALLER_LIMIT) == 1, "one held caller"));
          race.together(caller, caller);
        });
  }

  @Test
  void closingMeetsSubmitters() {
    race(
        sized(1, 1, 4),
        race -> {
          race.submit();
          race.together(
              race::submit,
              () -> {
                race.dispatcher.close();
                race.expect(race.submit() == null, "a closed pool rejects");
              });
        });
  }

  // The queue

  @Test
  void withdrawalMeetsAClaim() {
    race(
        sized(1, 1, 2),
        race -> {
          race.execute();
          race.execute();
          CompletableFuture<String> third = race.execute();
          race.workersArrive();
          Task claimable = race.dispatcher.queued().get(1);
          race.firstWorkerCompletesItsTask();
          race.together(() -> {
            if (race.dispatcher.withdraw(claimable)) {
              race.expect(third.cancel(false), "a task runs once, or is withdrawn");
            }
          });
        });
  }

  @Test
  void workersClaimEachTaskOnce() {
    race(
        sized(2, 2, 4),
        race -> {
          for (int i = 0; i < 5; i++) {
            race.execute();
          }
          race.workersArrive();
          race.firstWorkerCompletesItsTask();
          race.together(() -> {});
        });
  }

  @Test
  void eachSubmittersTasksRunOnceAndInOrder() {
    race(
        sized(1, 1, 4),
        race -> {
          List<Integer> ran = new ArrayList<>();
          race.submit();
          race.together(
              () -> {
                race.submit(() -> ran.add(1));
                race.submit(() -> ran.add(2));
              },
              () -> race.submit(() -> ran.add(3)));
          race.afterwards(
              () -> race.expect(ran.size() == 3 && ran.indexOf(1) < ran.indexOf(2), "FIFO"));
        });
  }

  @Test
  void evictionMeetsCancelAndStart() {
    race(
        sized(1, 1, 1).rejection(Rejection.DROP_OLDEST),
        race -> {
          race.submit();
          race.workersArrive();
          AtomicBoolean ran = new AtomicBoolean();
          CompletableFuture<Boolean> oldest = race.submit(() -> ran.getAndSet(true));
          race.together(() -> oldest.cancel(false), race::submit);
          race.afterwards(() ->
              race.expect(
                  !ran.get() || race.count(OutcomeReason.EVICTED) == 0, "evicted is unrun"));
        });
  }

  @Test
  void batchItemIsCancelledOrHandled() {
    race(
        sized(1, 1, 4),
        race -> {
          List<Integer> handled = new ArrayList<>();
          BatchHandler<Integer> handler = new BatchHandler<>(3, handled::addAll);
          race.track(race.submitter().submitItem(handler, "item", 1));
          CompletableFuture<Void> second =
              race.track(race.submitter().submitItem(handler, "item", 2));
          race.together(
              () -> second.cancel(true),
              () -> race.track(race.submitter().submitItem(handler, "item", 3)));
          race.afterwards(() ->
              race.expect(
                  handled.equals(second.isCancelled() ? List.of(1, 3) : List.of(1, 2, 3)),
                  "each item that is not cancelled is handled once"));
        });
  }

  // Waking

  @Test
  void taskMeetsAWorkerGoingToSleep() {
    race(
        sized(1, 1, 4),
        race -> {
          race.submit();
          race.workersArrive();
          race.together(race::submit);
        });
  }

  @Test
  void taskMeetsTheLastWorkerRetiring() {
    race(
        sized(0, 1, 4).keepAlive(Duration.ZERO),
        race -> {
          race.submit();
          race.workersArrive();
          race.together(race::submit);
        });
  }

  @Test
  void twoTasksWakeTwoWorkers() {
    race(
        sized(2, 2, 4),
        race -> {
          race.dispatcher.prestart(2);
          race.workersArrive();
          CountDownLatch both = new CountDownLatch(2);
          Race.Step client =
              () ->
                  race.submit(() -> {
                    both.countDown();
                    both.await();
                    return "met";
                  });
          race.together(client, client);
        });
  }

  @Test
  void taskMeetsAShrinkingAndPausingPool() {
    PoolProfile smaller = sized(1, 1, 4).build();
    race(
        sized(2, 2, 4),
        race -> {
          race.dispatcher.prestart(2);
          race.workersArrive();
          race.together(
              race::submit,
              () -> {
                race.dispatcher.pause(() -> {});
                race.dispatcher.reconfigure(smaller);
                race.dispatcher.resume();
              });
        });
  }

  @Test
  void blockedCallersGetTheFreedSlot() {
    race(
        sized(1, 1, 0).rejection(Rejection.BLOCK),
        race -> {
          race.submit();
          race.workersArrive();
          race.together(race::submit, race::submit);
          race.afterwards(
              () -> race.expect(race.count(OutcomeReason.COMPLETED) == 3, "all are served"));
        });
  }

  // Settling

  @Test
  void cancelMeetsFinishAndItsInterruptStaysWithItsTask() {
    race(
        sized(1, 1, 4),
        race -> {
          CompletableFuture<String> first = race.submit();
          race.workersArrive();
          CountDownLatch cancelled = new CountDownLatch(1);
          CompletableFuture<Boolean> next =
              race.submit(() -> {
                cancelled.await();
                return Thread.interrupted();
              });
          race.together(() -> {
            race.expect(first.cancel(true) == first.isCancelled(), "cancel tells the truth");
            cancelled.countDown();
          });
          race.afterwards(() ->
              race.expect(
                  !next.exceptionally(interrupted -> true).join(),
                  "the next task is not interrupted"));
        });
  }

  @Test
  void timeoutMeetsCancelAndFinish() {
    race(
        sized(1, 1, 4).timeout(ofSeconds(1)),
        race -> {
          CompletableFuture<String> running = race.submit();
          race.workersArrive();
          race.submit();
          race.together(() -> race.ringAfter(ofSeconds(1)), () -> running.cancel(true));
        });
  }

  @Test
  void shutdownDeadlineMeetsFinishAndABlockedCaller() {
    race(
        sized(1, 1, 1).rejection(Rejection.BLOCK),
        race -> {
          race.submit();
          race.workersArrive();
          race.submit();
          race.together(race::submit, race.dispatcher::abort);
        });
  }

  @Test
  void lateCallbackLeavesNothingForTheNextTask() {
    race(
        sized(1, 1, 4),
        race -> {
          CompletableFuture<String> first = race.submit();
          race.workersArrive();
          CompletableFuture<String> next = race.submit(() -> MDC.get("user"));
          race.together(() -> {
            first.thenRun(() -> MDC.put("user", "alice"));
            MDC.clear();
          });
          race.afterwards(() -> race.expect(next.join() == null, "no user is left behind"));
        });
  }

  @Test
  void taskMeetsAWorkerBeingReplaced() {
    PoolProfile profile = sized(1, 1, 4).build();
    check(
        2,
        race -> {
          race.pool(profile);
          race.submit(() -> {
            race.dispatcher.replace(Worker.current());
            return "done";
          });
          race.workersArrive();
          race.together(race::submit);
          race.afterwards(() -> race.expect(race.count(OutcomeReason.COMPLETED) == 2, "both run"));
        });
  }

  // Keys

  @Test
  void aKeysNextTaskMeetsTheEndOfItsLastOne() {
    race(
        sized(2, 2, 4).ordered(true),
        race -> {
          List<String> steps = new CopyOnWriteArrayList<>();
          race.dispatcher.prestart(2);
          race.submit("key", () -> steps.add("first began") && steps.add("first ended"));
          race.workersArrive();
          race.together(() -> race.submit("key", () -> steps.add("second")));
          race.afterwards(
              () -> race.expect(steps.indexOf("second") == 2, "one at a time, in order"));
        });
  }

  @Test
  void twoKeysMeetTheLastHeldCallers() {
    race(
        sized(1, 1, 4).fair(true).maxHeldCallers(2),
        race -> {
          HeldCallers callers = new HeldCallers(race.dispatcher::profile);
          race.expect(callers.tryHold("noisy", 0) != null, "a key alone has a place");
          race.together(
              () -> race.expect(callers.tryHold("noisy", 0) == null, "the last place is kept"),
              () -> race.expect(callers.tryHold("quiet", 0) != null, "another key gets it"));
        });
  }

  @Test
  void aCancelMeetsItsKeyBecomingFree() {
    race(
        sized(2, 2, 4).fair(true).maxThreadsPerKey(1),
        race -> {
          race.submit("key", () -> "first");
          CompletableFuture<String> second = race.submit("key", () -> "second");
          race.submit("key", () -> "third");
          race.workersArrive();
          race.together(() -> second.cancel(true));
        });
  }
}
