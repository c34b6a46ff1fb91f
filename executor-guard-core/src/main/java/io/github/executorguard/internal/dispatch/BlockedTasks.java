package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tasks whose callers wait for room, in the order of their arrival. In a pool with keys each
 * key has a line of its own, and the lines take turns. So a key that has used its share, or always
 * has a caller waiting, holds up no other. The pool's lock guards this.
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
    while (hasRoom.getAsBoolean()) {
      Task task = next(hasShare);
      if (task == null) {
        return;
      }
      String name = lineOf(task);
      Map<Task, CountDownLatch> line = requireNonNull(lines.get(name));
      queue.accept(task);
      requireNonNull(line.remove(task)).countDown();
      if (line.isEmpty()) {
        lines.remove(name);
      } else if (lines.size() > 1) {
        lines.remove(name);
        lines.put(name, line); // at the back
      }
    }
  }

  private @Nullable Task next(Predicate<Task> hasShare) {
    for (Map<Task, CountDownLatch> line : lines.values()) {
      Task first = line.isEmpty() ? null : line.keySet().iterator().next();
      if (first != null && hasShare.test(first)) {
        return first;
      }
    }
    return null;
  }

  void releaseCallers() {
    lines.values().forEach(line -> line.values().forEach(CountDownLatch::countDown));
  }

  boolean hasTaskBefore(int drainRound) {
    return lines.values().stream()
        .flatMap(line -> line.keySet().stream())
        .anyMatch(task -> task.spec.drainRound() < drainRound);
  }
}
