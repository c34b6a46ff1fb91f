package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Tells of a loss that has been counted: the dropped counter, the log, the future, the listeners.
 */
final class Announcer {
  private final String pool;
  private final PoolMeters meters;
  private final StormLog stormLog;
  private final Relay relay;
  private final List<LossListener> listeners = new CopyOnWriteArrayList<>();

  Announcer(String pool, PoolMeters meters, StormLog stormLog, Relay relay) {
    this.pool = pool;
    this.meters = meters;
    this.stormLog = stormLog;
    this.relay = relay;
  }

  void addListener(LossListener listener) {
    listeners.add(requireNonNull(listener, "listener"));
  }

  /**
   * Announces a loss that another thread decided. That thread must not run the lost task's
   * callbacks: it is the timer, a worker with a task in hand, or an unrelated caller.
   */
  void announce(Envelope lost, Runnable done) {
    Runnable whole =
        () -> {
          try {
            announceHere(lost);
          } finally {
            done.run();
          }
        };
    // An evicting caller does the rest itself, so that a slow listener cannot build a backlog.
    if (lost.fate != Fate.EVICTED) {
      relay.execute(whole);
    } else if (lost.hasCallbacks()) {
      report(lost);
      relay.execute(
          () -> {
            lost.publish();
            done.run();
          });
    } else {
      whole.run();
    }
  }

  void announceHere(Envelope lost) {
    meters.updateDroppedCounter();
    lost.publish();
    tell(lost);
  }

  /** Announces a loss to all but the future. */
  void report(Envelope lost) {
    meters.updateDroppedCounter();
    tell(lost);
  }

  private void tell(Envelope lost) {
    stormLog.onLoss(lost);
    if (!listeners.isEmpty()) {
      Fate fate = requireNonNull(lost.fate);
      List<Object> arguments =
          lost.asyncCall == null
              ? List.of()
              : Collections.unmodifiableList(Arrays.asList(lost.asyncCall.getArguments()));
      LostTask event =
          new LostTask(pool, lost.name, lost.task, arguments, fate.outcome, fate.reason);
      listeners.forEach(listener -> Logs.contain("A LossListener", () -> listener.onLoss(event)));
    }
  }
}
