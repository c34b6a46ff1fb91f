package io.github.executorguard.internal.dispatch;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The tasks whose callers wait for room, in the order of their arrival. In a pool with keys each
 * key has a line of its own, so that one which has used its share holds up no other. The pool's
 * lock guards this.
 */
final class BlockedTasks {
  private final Map<String, Map<Task, CountDownLatch>> lines = new LinkedHashMap<>();
  private final boolean byKey;

  BlockedTasks(boolean byKey) {
    this.byKey = byKey;
  }

  private String lineOf(Task task) {
    return byKey ? task.key() : "";
  }

  boolean isEmpty() {
    return lines.isEmpty();
  }

  /** The latch is opened when the caller can stop waiting. {@link #remove} must follow. */
  void add(Task task, CountDownLatch latch) {
    lines.computeIfAbsent(lineOf(task), key -> new LinkedHashMap<>()).put(task, latch);
  }

  void remove(Task task) {
    Map<Task, CountDownLatch> line = lines.get(lineOf(task));
    if (line != null) {
      line.remove(task);
      if (line.isEmpty()) {
        lines.remove(lineOf(task));
      }
    }
  }

  /** Gives room to the task itself, so none is lost if its caller gives up at the same moment. */
  void admit(BooleanSupplier hasRoom, Predicate<Task> hasShare, Consumer<Task> queue) {
    for (var keys = lines.values().iterator(); keys.hasNext() && hasRoom.getAsBoolean(); ) {
      Map<Task, CountDownLatch> line = keys.next();
      for (var waiters = line.entrySet().iterator(); waiters.hasNext(); ) {
        Map.Entry<Task, CountDownLatch> waiter = waiters.next();
        if (!hasRoom.getAsBoolean() || !hasShare.test(waiter.getKey())) {
          break;
        }
        queue.accept(waiter.getKey());
        waiter.getValue().countDown();
        waiters.remove();
      }
      if (line.isEmpty()) {
        keys.remove();
      }
    }
  }

  void releaseCallers() {
    lines.values().forEach(line -> line.values().forEach(CountDownLatch::countDown));
  }

  boolean hasTaskBefore(int drainRound) {
    return lines.values().stream()
        .flatMap(line -> line.keySet().stream())
        .anyMatch(task -> task.drainRound < drainRound);
  }
}
