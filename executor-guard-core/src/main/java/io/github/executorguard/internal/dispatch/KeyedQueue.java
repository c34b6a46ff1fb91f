package io.github.executorguard.internal.dispatch;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import io.github.executorguard.internal.dispatch.SharedPlaces.Claim;
import io.github.executorguard.internal.settings.KeyShares;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The queue of a pool that is fair or ordered: one {@link SingleQueue} for each key that has work.
 * The pool's lock guards it.
 *
 * <p>One heap holds the keys that may start a task, in the order of their turn. Another holds all
 * keys with waiting tasks, by deadline. Every change to a key ends in {@link #refresh}, which puts
 * it right in the heaps. The first does not follow the time of running tasks: that only ever moves
 * a key back, so it is enough to charge the key at the top until one stays there.
 *
 * <p>A key with no work is forgotten, unless others wait and it has had more than its share. A
 * third heap holds those keys until the others have caught up. Otherwise a noisy key whose tasks
 * had all expired would come back as a quiet one.
 */
final class KeyedQueue implements WaitingTasks {
  /** Tables of up to this many keys are small enough to keep for the next burst. */
  private static final int MAX_KEPT_CAPACITY = 1024;

  /** Bounds the memory of keys that have no work to a few megabytes. */
  private static final int MAX_IDLE_KEYS = 4096;

  final FairClock clock = new FairClock();
  private final SharedPlaces places = new SharedPlaces();
  private final QueuePolicy policy = new QueuePolicy();
  private final KeyHeap byTurn = new KeyHeap(0, KeyedQueue::compareTurns);
  private final KeyHeap byDeadline = new KeyHeap(1, KeyedQueue::compareDeadlines);
  private final KeyHeap idleByDebt = new KeyHeap(2, comparingDouble(key -> key.virtualTime));
  private final List<KeyHeap> heaps = List.of(byTurn, byDeadline, idleByDebt);
  private final LongSupplier arrivals;
  private Map<String, KeyState> keys = new HashMap<>();
  private PoolProfile profile;
  private int size;
  private int startable;
  private int mostKeys;

  /** The weights of the keys that have work. */
  private double totalWeight;

  KeyedQueue(PoolProfile profile, LongSupplier arrivals) {
    this.profile = profile;
    this.arrivals = arrivals;
  }

  private static int compareTurns(KeyState one, KeyState other) {
    int byTime = Double.compare(one.priority, other.priority);
    return byTime != 0 ? byTime : Long.compare(one.oldestSequence, other.oldestSequence);
  }

  private static int compareDeadlines(KeyState one, KeyState other) {
    Task first = one.earliestDeadline;
    Task second = other.earliestDeadline;
    return first == null || second == null
        ? Boolean.compare(first == null, second == null)
        : Long.signum(first.deadline() - second.deadline());
  }

  @Override
  public void configure(PoolProfile changed) {
    List<KeyState> all = List.copyOf(keys.values());
    profile = changed;
    for (KeyState key : all) {
      double weight = KeyShares.weightOf(changed, key.key);
      totalWeight += key.countedAsWorking ? weight - key.weight : 0;
      key.weight = weight;
      key.queue.configure(changed);
      if (key.countedAsWorking) {
        refresh(key);
      }
    }
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int startable() {
    return startable;
  }

  @Override
  public boolean hasShareFor(Task task, int unusedThreads) {
    KeyState key = keys.get(task.key());
    int unfinished = key == null ? 0 : key.running + key.countedSize;
    if (unfinished < KeyShares.threadsPerKey(profile) && startable < unusedThreads) {
      return true; // it will not wait
    }
    int aboutToStart = Math.min(startable, unusedThreads);
    double weight = KeyShares.weightOf(profile, task.key());
    Claim claim =
        new Claim(
            key == null ? 0 : key.countedSize - Math.min(key.countedStartable, unusedThreads),
            weight / (unfinished == 0 ? totalWeight + weight : totalWeight),
            key != null && idleByDebt.contains(key));
    int capacity = profile.queueCapacity();
    int taken = size - aboutToStart;
    // Without fair, a key may fill the queue, but not also the places of threads that it cannot
    // use.
    return profile.fair()
        ? places.allows(claim, capacity, taken, task.submittedAt)
        : claim.fits((long) capacity + unusedThreads - aboutToStart, capacity, taken);
  }

  @Override
  public void add(Task task, boolean startedThread) {
    KeyState key = keys.get(task.key());
    if (key == null) {
      key = join(task.key(), task.submittedAt);
    }
    try {
      key.queue.add(task, false);
    } finally {
      charge(key, task.submittedAt);
      refresh(key);
    }
  }

  private KeyState join(String name, long now) {
    for (KeyHeap heap : heaps) {
      heap.ensureCapacity(keys.size() + 1);
    }
    KeyState key = new KeyState(this, name, profile, new TaskQueue(arrivals), now);
    try {
      keys.put(name, key);
    } catch (OutOfMemoryError e) {
      keys.remove(name); // a map adds the entry before it grows
      throw e;
    }
    mostKeys = Math.max(mostKeys, keys.size());
    return key;
  }

  /** Brings the key's account up to date, before a change that may make it wait for a thread. */
  private void charge(KeyState key, long now) {
    if (startable == 0) {
      clock.startPeriod(now);
      policy.onQueueStart(now);
    }
    clock.charge(key, now);
  }

  @Override
  public boolean prepareToBuffer(Task example) {
    return false;
  }

  /** A task only ever evicts one of its own key. */
  @Override
  public boolean replaceOldest(Task task, int aboutToStart, OutcomeRecorder outcomes) {
    KeyState key = keys.get(task.key());
    // The new task is added before the old one is dropped, and dropping refreshes the key.
    return key != null
        && key.queue.replaceOldest(task, Math.min(aboutToStart, key.countedStartable), outcomes);
  }

  @Override
  public void remove(Task task) {
    if (task.list != null) {
      KeyState key = requireNonNull(keys.get(task.key()));
      if (task.ranOutOfTime() && key.countedStartable > 0) {
        policy.onTimeout(task.submittedAt);
      }
      key.queue.remove(task);
      refresh(key);
    }
  }

  @Override
  public @Nullable Task take(long now, OutcomeRecorder outcomes) {
    for (KeyState key = byTurn.first(); key != null; key = byTurn.first()) {
      Task task = null;
      if (!clock.charge(key, now)) {
        key.inUse = true;
        task = key.queue.take(now, outcomes);
        key.inUse = false;
      }
      if (task != null) {
        task.holdsKey = true;
        clock.onStart(key);
      }
      refresh(key);
      if (task != null) {
        return task;
      }
    }
    return null;
  }

  boolean isOverloadedBeside(KeyState key) {
    return policy.isOverloaded() && startable > key.countedStartable;
  }

  /** A task that its caller ran took no thread of the pool, and does not count against its key. */
  @Override
  public void onRunEnd(Task task, long now) {
    if (task.holdsKey) {
      KeyState key = requireNonNull(keys.get(task.key()));
      charge(key, now);
      if (key.queue.runTimes.isEmpty()) {
        clock.onFirstRun(now - task.startedAt(), task.timeNeeded(now), totalWeight);
      }
      if (task.ranOutOfTime()) {
        policy.onTimeout(task.submittedAt);
      }
      key.queue.onRunEnd(task, now);
      clock.onEnd(key, now - task.startedAt());
      refresh(key);
    }
  }

  private void refresh(KeyState key) {
    int waiting = key.queue.size();
    int mayStart = Math.max(0, Math.min(waiting, KeyShares.threadsPerKey(profile) - key.running));
    boolean working = waiting > 0 || key.running > 0 || key.inUse;
    size += waiting - key.countedSize;
    startable += mayStart - key.countedStartable;
    if (working != key.countedAsWorking) {
      totalWeight += working ? key.weight : -key.weight;
    }
    key.countedSize = waiting;
    key.countedStartable = mayStart;
    key.countedAsWorking = working;

    if (mayStart > 0 && !byTurn.contains(key)) {
      clock.onStartable(key);
    } else if (!working) {
      clock.onIdle(key);
    }
    Task oldest = key.queue.peek();
    key.priority = profile.fair() ? clock.priorityOf(key) : 0;
    key.oldestSequence = oldest == null ? 0 : oldest.sequence();
    key.earliestDeadline = key.queue.earliestDeadline();
    byTurn.update(key, mayStart > 0);
    byDeadline.update(key, waiting > 0);
    idleByDebt.update(key, !working);
    forgetIdleKeys();
  }

  private void forgetIdleKeys() {
    int kept = profile.fair() && startable > 0 ? MAX_IDLE_KEYS : 0;
    for (KeyState key = idleByDebt.first();
        key != null && (idleByDebt.size() > kept || !clock.isInDebt(key));
        key = idleByDebt.first()) {
      idleByDebt.update(key, false);
      keys.remove(key.key);
    }
    if (keys.isEmpty()) {
      totalWeight = 0; // clears rounding errors
    }
    if (mostKeys > MAX_KEPT_CAPACITY && keys.size() < mostKeys / 8) {
      shrinkTables();
    }
  }

  private void shrinkTables() {
    try {
      keys = new HashMap<>(keys);
      heaps.forEach(heap -> heap.shrinkTo(keys.size()));
    } catch (OutOfMemoryError ignored) {
      // The larger tables serve as well.
    }
    mostKeys = keys.size();
  }

  @Override
  public @Nullable Task peek() {
    KeyState key = byDeadline.first();
    return key == null ? null : key.queue.peek();
  }

  @Override
  public @Nullable Task earliestDeadline() {
    KeyState key = byDeadline.first();
    return key == null ? null : key.earliestDeadline;
  }

  @Override
  public boolean waitsForKey(Task task) {
    return requireNonNull(keys.get(task.key())).countedStartable == 0;
  }

  @Override
  public boolean hasTaskBefore(int drainRound) {
    return keys.values().stream().anyMatch(key -> key.queue.hasTaskBefore(drainRound));
  }

  @Override
  public List<Task> toList() {
    return keys.values().stream()
        .flatMap(key -> key.queue.toList().stream())
        .sorted(Comparator.comparingLong(task -> task.sequence()))
        .toList();
  }

  @Override
  public List<PoolReport.KeyUsage> busiestKeys(int max, long now) {
    double running = Math.max(1, keys.values().stream().mapToInt(key -> key.running).sum());
    double queued = Math.max(1, size);
    Comparator<KeyState> byWork =
        Comparator.<KeyState>comparingDouble(
                key -> key.running / running + key.countedSize / queued)
            .thenComparingDouble(key -> key.threadNanos);
    PriorityQueue<KeyState> busiest = new PriorityQueue<>(byWork);
    for (KeyState key : keys.values()) {
      busiest.add(key);
      if (busiest.size() > max) {
        busiest.remove();
      }
    }
    return busiest.stream()
        .sorted(byWork.reversed())
        .map(key ->
            new PoolReport.KeyUsage(
                key.key,
                key.running,
                key.countedSize,
                (key.threadNanos
                        + (double) key.running * (double) Math.max(0, now - key.chargedUntil))
                    / 1e9))
        .toList();
  }
}
