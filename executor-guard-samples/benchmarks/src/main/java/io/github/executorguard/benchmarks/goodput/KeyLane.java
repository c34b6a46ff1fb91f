package io.github.executorguard.benchmarks.goodput;

import io.github.executorguard.benchmarks.goodput.KeyContender.KeyedTask;
import io.github.executorguard.benchmarks.goodput.KeyScript.Arrival;
import io.github.executorguard.benchmarks.report.Samples;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLongArray;

/** Plays a script of keys to one contender in open loop, and notes when each task ran. */
final class KeyLane {
  private final Samples lagMillis = new Samples();
  private final KeyScript script;
  private final long origin;
  private final AtomicLongArray startedAt;
  private final AtomicLongArray stoppedAt;
  private final AtomicLongArray answeredAt;

  private KeyLane(KeyScript script, long origin) {
    this.script = script;
    this.origin = origin;
    startedAt = new AtomicLongArray(script.arrivals.size());
    stoppedAt = new AtomicLongArray(script.arrivals.size());
    answeredAt = new AtomicLongArray(script.arrivals.size());
  }

  /** Plays the script to all these contenders in the same seconds. */
  static Map<KeyContender, KeyScore> race(KeyScript script, Set<KeyContender> contenders)
      throws Exception {
    Map<KeyContender, KeyLane> lanes = new EnumMap<>(KeyContender.class);
    Map<KeyContender, Server> servers = new EnumMap<>(KeyContender.class);
    contenders.forEach(contender -> servers.put(contender, contender.open(script.shape)));
    Race.playTogether(
        servers,
        (contender, origin) -> {
          KeyLane lane = new KeyLane(script, origin);
          lanes.put(contender, lane);
          return lane::play;
        });
    Map<KeyContender, KeyScore> scores = new EnumMap<>(KeyContender.class);
    lanes.forEach((contender, lane) -> scores.put(contender, lane.score()));
    return scores;
  }

  private void play(Server.Entrance entrance) {
    for (int i = 0; i < script.arrivals.size(); i++) {
      int index = i;
      Arrival arrival = script.arrivals.get(i);
      Lane.parkUntilNanoTime(origin + arrival.at());
      lagMillis.add((now() - arrival.at()) / 1e6);
      try {
        entrance
            .submit(
                new KeyedTask(arrival.key(), () -> work(index)),
                origin + arrival.at() + script.timeout)
            .thenAccept(done -> answeredAt.set(index, done ? now() : 0));
      } catch (RejectedExecutionException expected) {
        // It stays unanswered.
      }
    }
    Lane.parkUntilNanoTime(origin + script.end);
  }

  private boolean work(int index) {
    long start = now();
    if (start >= script.end) {
      return false;
    }
    startedAt.set(index, start);
    long due = start + script.arrivals.get(index).taskTime();
    boolean done = Lane.parkUntilNanoTime(origin + Math.min(due, script.end)) && due <= script.end;
    stoppedAt.set(index, now());
    return done;
  }

  private long now() {
    return System.nanoTime() - origin;
  }

  private KeyScore score() {
    return KeyScore.of(
        script,
        i -> new KeyScore.Run(startedAt.get(i), stoppedAt.get(i), answeredAt.get(i)),
        lagMillis.quantile(0.99));
  }
}
