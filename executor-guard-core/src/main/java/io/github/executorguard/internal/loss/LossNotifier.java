package io.github.executorguard.internal.loss;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.LossListener;
import io.github.executorguard.LostTask;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.metrics.PoolMeters;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.intercept.MethodInvocation;

/**
 * Reports a loss that has been counted to the dropped counter, the log, the future and the
 * listeners.
 */
public final class LossNotifier {
  private final String pool;
  private final PoolMeters meters;
  private final ThrottledLossLog lossLog;
  private final CallbackExecutor callbacks;
  private final List<LossListener> listeners = new CopyOnWriteArrayList<>();

  public LossNotifier(
      String pool, PoolMeters meters, ThrottledLossLog lossLog, CallbackExecutor callbacks) {
    this.pool = pool;
    this.meters = meters;
    this.lossLog = lossLog;
    this.callbacks = callbacks;
  }

  public void addListener(LossListener listener) {
    listeners.add(requireNonNull(listener, "listener"));
  }

  /**
   * Reports a loss that another thread decided. That thread must not run the lost task's callbacks:
   * it is the timer, a worker with a task in hand, or an unrelated caller.
   */
  public void notifyElsewhere(Task lost, Runnable done) {
    Runnable whole =
        () -> {
          try {
            notifyHere(lost);
          } finally {
            done.run();
          }
        };
    // An evicting caller does the rest itself, so that a slow listener cannot build a backlog.
    if (lost.outcome() != OutcomeReason.EVICTED) {
      callbacks.execute(whole);
    } else if (lost.hasCallbacks()) {
      notifyAllButFuture(lost);
      callbacks.execute(
          () -> {
            lost.completeFuture();
            done.run();
          });
    } else {
      whole.run();
    }
  }

  public void notifyHere(Task lost) {
    meters.updateDroppedCounter();
    lost.completeFuture();
    notifyLogAndListeners(lost);
  }

  /** Reports a loss to all but the future. */
  public void notifyAllButFuture(Task lost) {
    meters.updateDroppedCounter();
    notifyLogAndListeners(lost);
  }

  private void notifyLogAndListeners(Task lost) {
    lossLog.onLoss(lost);
    if (!listeners.isEmpty()) {
      OutcomeReason outcome = lost.outcome();
      MethodInvocation call = lost.asyncCall();
      List<Object> arguments =
          call == null
              ? List.of()
              : Collections.unmodifiableList(Arrays.asList(call.getArguments()));
      LostTask event =
          new LostTask(
              pool, lost.name(), lost.body(), arguments, outcome.outcome(), outcome.reason());
      listeners.forEach(
          listener -> UserCode.runSafely("A LossListener", () -> listener.onLoss(event)));
    }
  }
}
