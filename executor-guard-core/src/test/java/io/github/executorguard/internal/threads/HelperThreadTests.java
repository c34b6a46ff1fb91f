package io.github.executorguard.internal.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskChain;
import io.github.executorguard.internal.dispatch.TestTasks;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The timer and the callback threads go on after threads could not be started. */
class HelperThreadTests {
  private final AtomicBoolean noThreads = new AtomicBoolean(true);
  private final ThreadFactory failing =
      body -> {
        if (noThreads.get()) {
          throw new OutOfMemoryError("unable to create native thread");
        }
        return new Thread(body);
      };

  @Test
  void theTimerStartsOnceItCanAndRepeatsAJobThatThrew() {
    AtomicInteger runs = new AtomicInteger();
    PoolTimer timer =
        new PoolTimer(
            failing,
            () -> {
              if (runs.incrementAndGet() < 3) {
                throw new OutOfMemoryError("as planned");
              }
              return -1;
            });

    assertThat(timer.wake()).isFalse();
    noThreads.set(false);
    await().until(timer::wake);

    await().until(() -> runs.get() == 3);
  }

  @Test
  void theTimerRunsTheActionsWhileNoThreadCanBeStartedForThem() {
    List<Task> ran = new CopyOnWriteArrayList<>();
    AtomicReference<CallbackThreads> threads = new AtomicReference<>();
    PoolTimer timer =
        new PoolTimer(
            Thread::new,
            () -> {
              long delay = threads.get().supervise();
              threads.get().runHereIfNoThread();
              return delay;
            });
    threads.set(
        new CallbackThreads(
            failing, 4, TaskChain.toComplete(), new ThreadContext(), timer, ran::add));
    List<Task> tasks = Stream.generate(() -> TestTasks.task(0, 0)).limit(2).toList();

    tasks.forEach(threads.get()::add);

    await().until(() -> ran.size() == 2);
    assertThat(ran).isEqualTo(tasks);
  }
}
