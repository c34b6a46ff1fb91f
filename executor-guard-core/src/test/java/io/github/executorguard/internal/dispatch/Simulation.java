package io.github.executorguard.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.stats.CounterSnapshot;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;

/**
 * Runs a pool's real decision code against seeded open-loop arrivals, in simulated time and on one
 * thread. Times are in milliseconds.
 */
public final class Simulation extends NoThreads {
  /** How task times are spread around a mean of 1. */
  public enum Spread {
    FIXED,
    EVEN,
    EXPONENTIAL,
    HEAVY_TAILED,
    TWO_HUMPED;

    double draw(Random random) {
      return switch (this) {
        case FIXED -> 1;
        case EVEN -> 0.5 + random.nextDouble();
        case EXPONENTIAL -> -Math.log(1 - random.nextDouble());
        case HEAVY_TAILED -> Math.exp(1.5 * random.nextGaussian() - 1.125);
        case TWO_HUMPED -> (random.nextDouble() < 0.9 ? 1 : 20) / 2.9;
      };
    }
  }

  /**
   * What one stretch of load came to.
   *
   * @param share the tasks answered in time, over the physical limit
   * @param medianMillis the median latency of those that arrived in the second half
   * @param outOfOrder how many in the second half started ahead of an older task
   */
  public record Result(double share, double medianMillis, int outOfOrder) {}

  private record Event(long at, long order, Runnable action) {}

  private static final class Job {
    long nanos;
    long answeredAt = -1;
    boolean jumped;
  }

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));

  private final Deque<Task> unstarted = new ArrayDeque<>();
  private final Random random;
  private final Spread spread;
  private final long timeout;
  private final Dispatcher dispatcher;
  private final List<List<Task>> stretches = new ArrayList<>();
  private final List<long[]> spans = new ArrayList<>();
  private long now;
  private long scripted;
  private long eventCount;
  private long ticks;

  public Simulation(PoolProfile profile, Spread spread, long seed) {
    this.random = new Random(seed);
    this.spread = spread;
    this.timeout = profile.timeout().toNanos();
    this.dispatcher = new Dispatcher(profile, () -> now, this);
  }

  /** Adds a stretch of Poisson arrivals, with a burst at its start and every other timeout. */
  public Simulation then(double millis, double perSecond, double taskMillis, int burst) {
    List<Task> stretch = new ArrayList<>();
    long end = scripted + (long) (millis * 1e6);
    for (double at = scripted;
        at < end;
        at -= Math.log(1 - random.nextDouble()) * 1e9 / perSecond) {
      stretch.add(arrival((long) at, taskMillis));
    }
    for (long at = scripted; at < end - timeout; at += 2 * timeout) {
      for (int i = 0; i < burst; i++) {
        stretch.add(arrival(at, taskMillis));
      }
    }
    stretches.add(stretch);
    spans.add(new long[] {scripted, end});
    scripted = end;
    return this;
  }

  /** Plays the script to its end, and scores the last stretch. */
  public Result run() {
    for (Event event = events.poll(); event != null; event = events.poll()) {
      now = event.at();
      event.action().run();
      moveWorkers();
    }
    CounterSnapshot counts = dispatcher.counters().snapshot();
    assertThat(counts.sum(outcome -> true)).isEqualTo(counts.submitted());
    return score(stretches.get(stretches.size() - 1), spans.get(spans.size() - 1)[0]);
  }

  /** The limit: the lesser of the tasks that could be answered and what the threads can carry. */
  private Result score(List<Task> stretch, long start) {
    long possible = stretch.stream().filter(task -> job(task).nanos < timeout).count();
    double meanNanos = stretch.stream().mapToLong(task -> job(task).nanos).average().orElseThrow();
    double carried = dispatcher.profile().maxSize() * (scripted - start) / meanNanos;
    List<Task> answered = stretch.stream().filter(task -> job(task).answeredAt >= 0).toList();
    // Past the end only the tasks then running count towards what the threads carry.
    long byTheEnd =
        answered.stream().filter(task -> job(task).answeredAt - job(task).nanos < scripted).count();
    List<Task> late =
        answered.stream().filter(task -> task.submittedAt > (start + scripted) / 2).toList();
    double[] latencies =
        late.stream()
            .mapToDouble(task -> (job(task).answeredAt - task.submittedAt) / 1e6)
            .sorted()
            .toArray();
    return new Result(
        Math.max((double) answered.size() / possible, byTheEnd / carried),
        latencies.length == 0 ? Double.NaN : latencies[latencies.length / 2],
        (int) late.stream().filter(task -> job(task).jumped).count());
  }

  private Task arrival(long at, double taskMillis) {
    Job job = new Job();
    job.nanos = (long) (spread.draw(random) * taskMillis * 1e6);
    Task task = TestTasks.task(dispatcher, TaskKind.SUBMITTED, job, "job", at, timeout);
    events.add(
        new Event(
            at,
            eventCount++,
            () -> {
              unstarted.add(task);
              dispatcher.offer(task);
            }));
    return task;
  }

  private static Job job(Task task) {
    return (Job) task.body;
  }

  /** Lets interrupted tasks return, and woken workers take tasks. */
  private void moveWorkers() {
    for (boolean moved = true; moved; ) {
      moved = false;
      for (int i = 0; i < workers.size(); i++) {
        Worker worker = workers.get(i);
        if (worker.task != null && worker.task.outcome != null) {
          finish(worker, worker.task);
          moved = true;
        } else if (worker.state == WorkerState.WAKING) {
          dispatcher.take(worker);
          begin(worker);
          moved = true;
        }
      }
    }
  }

  private void begin(Worker worker) {
    Task task = worker.task;
    if (task != null) {
      while (unstarted.size() > 1
          && unstarted.getFirst().list == null
          && !unstarted.getFirst().equals(task)) {
        unstarted.removeFirst();
      }
      job(task).jumped = unstarted.getFirst().list != null;
      schedule(() -> finish(worker, task), job(task).nanos);
    }
  }

  private void finish(Worker worker, Task task) {
    if (task.equals(worker.task)) {
      dispatcher.finish(worker, OutcomeReason.COMPLETED, null, now);
      job(task).answeredAt = task.outcome == OutcomeReason.COMPLETED ? now : -1;
      if (worker.task == null) {
        dispatcher.take(worker);
      }
      begin(worker);
    }
  }

  private void schedule(Runnable action, long delayNanos) {
    events.add(new Event(now + delayNanos, eventCount++, action));
  }

  @Override
  public boolean wakeTimer() {
    scheduleTick(0);
    return true;
  }

  /** Like the real timer, it has one time to wake at. */
  private void scheduleTick(long delayNanos) {
    long own = ++ticks;
    schedule(
        () -> {
          long next = own == ticks ? dispatcher.tick() : Dispatcher.NO_TIMER;
          if (next >= 0 && next != Long.MAX_VALUE) {
            scheduleTick(next);
          }
        },
        delayNanos);
  }
}
