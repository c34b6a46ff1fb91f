package io.github.executorguard.internal.dispatch;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.context.AgentContext;
import io.github.executorguard.internal.context.CallerThread;
import io.github.executorguard.internal.context.EventLoops;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.context.ThreadState;
import io.github.executorguard.internal.context.TransactionState;
import io.github.executorguard.internal.execution.AsyncCall;
import io.github.executorguard.internal.execution.CallerPolicy;
import io.github.executorguard.internal.execution.DrainRounds;
import io.github.executorguard.internal.execution.TaskRunner;
import io.github.executorguard.internal.execution.TaskSubmitter;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.metrics.TaskTimings;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.stats.RollingStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;
import org.slf4j.MDC;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Runs a {@link Race} under Lincheck's model checker, which switches threads at reads and writes of
 * shared memory and tries the schedules with the fewest switches first, in a fixed order.
 */
final class RaceChecker {
  private static final int SCHEDULES = Integer.getInteger("schedules", 600);

  /**
   * Threads switch between calls to these and to the JDK's collections, and not inside one, which
   * keeps the schedules few. They are statistics and arithmetic, or are reached only under the
   * pool's lock.
   */
  private static final Set<String> ONE_STEP =
      Stream.of(
              Bounds.class,
              AsyncCall.class,
              CallerThread.class,
              AgentContext.class,
              DrainRounds.class,
              EventLoops.class,
              TaskChain.class,
              ThreadState.class,
              TransactionState.class,
              ConcurrentLinkedQueue.class,
              WorkerSet.class,
              PoolCounters.class,
              MDC.class,
              PoolProfile.class,
              SingleQueue.class,
              KeyedQueue.class,
              TaskQueue.class,
              ThreadContext.class,
              ThreadLocal.class,
              TaskTimings.class,
              RunningTasks.class,
              RollingStats.class)
          .map(Class::getName)
          .collect(Collectors.toSet());

  /** Their methods that lead back to code with races of its own. */
  private static final Set<String> CALLS_OUT =
      Set.of("forEach", "wakeOne", "wakeAll", "wakeLatest");

  /** Lincheck instruments a class when it sees it in use, and it does not see a race's set-up. */
  private static final List<Class<?>> WATCHED =
      Stream.of(
              ClassUtils.resolveClassName(
                  "io.github.executorguard.internal.execution.SubmittedTask", null),
              ClassUtils.resolveClassName(
                  "io.github.executorguard.internal.execution.PlainTask", null),
              AfterUnlock.class,
              CallersByKey.class,
              BlockedTasks.class,
              CallerPolicy.class,
              DeadlockDetector.class,
              TaskStage.class,
              BatchHandler.class,
              CountDownLatch.class,
              WorkerSet.class,
              Alarm.class,
              Dispatcher.class,
              PoolState.class,
              PoolStatus.class,
              Timeouts.class,
              UserCode.class,
              EngineRaceTests.class,
              Task.class,
              DetailedTask.class,
              HeldCallers.class,
              SubmissionBuffer.class,
              ClaimBuffer.class,
              TaskSubmitter.class,
              LockSupport.class,
              PoolLog.class,
              PoolLock.class,
              ReentrantLock.class,
              OutcomeRecorder.class,
              TaskFuture.class,
              TaskRunner.class,
              Worker.class)
          .<Class<?>>flatMap(type -> Stream.of(type.getNestMembers()))
          .toList();

  static {
    // A thread that is switched out while it initialises a class would stop all the others.
    CallerThread.isInTransaction();
    new ThreadContext().saveEmpty().restore();
    EventLoops.isCurrentThread();
    PoolLog.info("Exploring " + SCHEDULES + " schedules of each race.");
  }

  private RaceChecker() {}

  /** Explores the race, with this many threads for the pool besides its clients. */
  static void check(int poolThreads, Race.Script script) {
    Race dryRun = new Race();
    dryRun.runScript(script);
    List<List<Actor>> threads = new ArrayList<>();
    for (int i = 0; i < dryRun.clients(); i++) {
      threads.add(List.of(call("client", i)));
    }
    for (int i = 0; i < poolThreads; i++) {
      threads.add(List.of(call("thread")));
    }
    new ModelCheckingOptions()
        .iterations(0)
        .invocationsPerIteration(SCHEDULES)
        .addCustomScenario(
            new ExecutionScenario(
                List.of(call("arrange", script)), threads, List.of(), call("check")))
        .verifier(EpsilonVerifier.class)
        .minimizeFailedScenario(false)
        .addGuarantee(forClasses(Race.class.getName()).methods("setUp", "verify").ignore())
        .addGuarantee(
            forClasses(Dispatcher.class.getName(), PoolState.class.getName())
                .methods("now", "recordRun", "freeWorkers", "slotsTaken", "publishGauges")
                .ignore())
        .addGuarantee(
            forClasses(RaceChecker::isOneStep).methods(name -> !CALLS_OUT.contains(name)).ignore())
        .addGuarantee(
            forClasses(name -> name.endsWith(".StackReserve") || name.endsWith(".TaskKinds"))
                .allMethods()
                .ignore())
        .addGuarantee(
            forClasses(ReentrantLock.class.getName(), PoolLock.class.getName())
                .methods("tryLock")
                .treatAsAtomic())
        // Elsewhere Lincheck lets a parked thread wake by itself, which would hide a lost wake-up.
        .addGuarantee(forClasses(RaceChecker::isTrusted).allMethods().mute$lincheck())
        .check(Race.class);
  }

  static void watchTheEngine() {
    WATCHED.forEach(LincheckInstrumentation.INSTANCE::ensureClassHierarchyIsTransformed);
  }

  private static boolean isOneStep(String type) {
    return ONE_STEP.contains(type)
        || (type.startsWith("java.util.") && type.lastIndexOf('.') == "java.util".length());
  }

  /** The JDK's concurrent classes are taken on trust: a thread leaves one only when it blocks. */
  private static boolean isTrusted(String type) {
    return type.startsWith("java.util.")
        && !type.contains(".function.")
        && !type.endsWith(".Callable");
  }

  private static Actor call(String method, Object... arguments) {
    return new Actor(
        ReflectionUtils.findMethod(Race.class, method, (Class<?>[]) null), List.of(arguments));
  }
}
