package io.github.executorguard;

import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutcomeTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @ParameterizedTest
  @EnumSource
  void returningAndThrowingAreCountedThoughNobodyReadsTheFuture(SubmitMethod way) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    way.submit(
        pool,
        () -> {
          throw new IllegalStateException();
        });
    way.submit(
        pool,
        () -> {
          throw new StackOverflowError();
        });
    way.submit(pool, () -> {});
    settle(pool);

    assertThat(fixture.tasks("failed", "none")).isEqualTo(2);
    assertThat(fixture.tasks("completed", "none")).isOne();
    assertThat(fixture.meter("executor.guard.wait")).isEqualTo(3);
    assertThat(fixture.meter("executor.guard.run")).isEqualTo(3);
    assertThat(fixture.lost).isEmpty();
  }

  @Test
  void aFailureThatNoFutureCarriesIsLogged() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    pool.submit(
        (Runnable)
            () -> {
              throw new IllegalStateException();
            });
    pool.execute(() -> {
      throw new IllegalStateException();
    });
    settle(pool);

    assertThat(fixture.log).containsExactly("Task OutcomeTests failed in pool 'pool'");
  }

  @Test
  void theFutureCarriesWhatTheTaskThrew() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    for (Exception thrown :
        List.of(new IOException("checked"), new CancellationException("of something else"))) {
      Future<?> future =
          pool.submit(() -> {
            throw thrown;
          });
      assertThat(failureOf(future)).isSameAs(thrown);
      assertThat(future.isCancelled()).isFalse();
    }
  }

  @Test
  void anExceptionThatCannotBePrintedStillFailsItsFuture() {
    class Unprintable extends RuntimeException {
      @Override
      public String getMessage() {
        throw new IllegalStateException();
      }
    }
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    pool.execute(() -> {
      throw new Unprintable();
    });
    CompletableFuture<?> future =
        pool.submitCompletable(() -> {
          throw new Unprintable();
        });
    settle(pool);

    assertThat(future.isCompletedExceptionally()).isTrue();
    assertThat(fixture.tasks("failed", "none")).isEqualTo(2);
  }

  @Test
  void cancelledQueuedTasksFreeTheirSlotsAtOnce() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2));
    List<CompletableFuture<String>> futures = fixture.fill(pool, 3);

    assertThat(futures.get(1).cancel(false)).isTrue();
    assertThat(futures.get(2).cancel(true)).isTrue();
    assertThat(futures.get(2).cancel(true)).isTrue();

    assertThat(pool.getQueueSize()).isZero();
    assertThat(fixture.tasks("cancelled", "none")).isEqualTo(2);
    assertThat(fixture.fill(pool, 2)).noneMatch(Future::isDone);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void cancellingARunningTaskInterruptsItOnlyIfAsked(boolean interrupt) throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2));
    AtomicBoolean interrupted = new AtomicBoolean();
    Semaphore finish = new Semaphore(0);
    CompletableFuture<?> future =
        pool.submitCompletable(() -> {
          finish.acquireUninterruptibly();
          interrupted.set(Thread.currentThread().isInterrupted());
        });
    await().until(finish::hasQueuedThreads);

    assertThat(future.cancel(interrupt)).isTrue();
    assertThat(future).isCancelled();
    assertThat(pool.getActiveCount()).isOne();
    finish.release();

    assertThat(pool.submit(() -> Thread.currentThread().isInterrupted()).get()).isFalse();
    assertThat(interrupted.get()).isEqualTo(interrupt);
    assertThat(fixture.tasks("cancelled", "none")).isOne();
    assertThat(fixture.tasks("completed", "none")).isOne();
  }

  @Test
  void cancellingAFinishedTaskChangesNothing() {
    CompletableFuture<String> future = fixture.pool(sized(1, 1, 2)).submitCompletable(() -> "done");
    future.join();

    assertThat(future.cancel(true)).isFalse();
    assertThat(fixture.tasks("cancelled", "none")).isZero();
  }

  @Test
  @Tag("slow")
  void anInterruptNeverReachesTheNextTask() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    AtomicInteger leaks = new AtomicInteger();
    for (int i = 0; i < 20_000; i++) {
      Future<?> cancelled = pool.submit(Thread::onSpinWait);
      pool.execute(() -> Thread.currentThread().interrupt());
      Future<?> bystander =
          pool.submit(() -> leaks.addAndGet(Thread.currentThread().isInterrupted() ? 1 : 0));
      cancelled.cancel(true);
      bystander.get();
    }
    assertThat(leaks).hasValue(0);
  }

  @Test
  void aForeignFutureCancelledByItsOwnerCountsAsCancelled() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2));
    fixture.fill(pool, 1);
    FutureTask<String> foreign = new FutureTask<>(() -> "never");
    pool.execute(foreign);
    foreign.cancel(false);
    fixture.release();
    settle(pool);

    assertThat(fixture.tasks("cancelled", "none")).isOne();
  }

  @Test
  @Tag("slow")
  void aKeptFutureDoesNotKeepItsTask() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2));
    List<Runnable> task = new ArrayList<>(List.of(new AtomicInteger()::incrementAndGet));
    WeakReference<Runnable> weak = new WeakReference<>(task.get(0));
    CompletableFuture<?> future = pool.submitCompletable(task.remove(0));

    await()
        .pollInterval(ofMillis(50))
        .until(() -> {
          System.gc();
          return weak.get() == null;
        });
    assertThat(future).isCompleted();
  }

  @Test
  void decoratorsWrapOnTheCallerAndCannotCostATaskItsOutcome() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    List<String> seen = new CopyOnWriteArrayList<>();
    pool.setTaskDecorator(task -> {
      String caller = Thread.currentThread().getName();
      return () -> {
        seen.add(caller);
        task.run();
      };
    });
    assertThat(pool.submitCompletable(() -> "value").join()).isEqualTo("value");
    assertThat(
            failureOf(
                pool.submit(() -> {
                  throw new IOException();
                })))
        .isInstanceOf(IOException.class);
    assertThat(
            failureOf(
                pool.submit(() -> {
                  throw new StackOverflowError();
                })))
        .isInstanceOf(StackOverflowError.class);
    assertThat(seen).hasSize(3).containsOnly(Thread.currentThread().getName());

    pool.setTaskDecorator(task -> () -> {});
    assertThat(failureOf(pool.submit(() -> {}))).hasMessageContaining("without running the task");
    pool.setTaskDecorator(task ->
        () -> {
          throw new IllegalStateException("running");
        });
    assertThat(failureOf(pool.submit(() -> {}))).hasMessage("running");
    pool.setTaskDecorator(task -> {
      throw new IllegalStateException("decorating");
    });
    assertThatThrownBy(() -> pool.submit(() -> {})).hasMessage("decorating");

    assertThat(fixture.tasks("failed", "none")).isEqualTo(5);
  }

  @Test
  void aDecoratorSeesAFailureThatNoFutureCarries() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    List<Throwable> caught = new CopyOnWriteArrayList<>();
    pool.setTaskDecorator(task -> () -> caught.add(catchThrowable(task::run)));
    pool.execute(() -> {
      throw new IllegalStateException("seen");
    });
    settle(pool);

    assertThat(caught).singleElement().extracting(Throwable::getMessage).isEqualTo("seen");
    assertThat(fixture.tasks("failed", "none")).isOne();
  }
}
