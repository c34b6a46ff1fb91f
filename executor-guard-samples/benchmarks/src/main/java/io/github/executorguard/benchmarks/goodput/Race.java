package io.github.executorguard.benchmarks.goodput;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * One shape, played to all contenders in the same seconds, so that they share any disturbance.
 *
 * @param lagMillis how late the generators were: the 99th percentile of the worst of them
 * @param overshoot the mean nanoseconds by which a task parked longer than it meant to
 */
record Race(
    String name,
    Shape shape,
    int limit,
    double lagMillis,
    long overshoot,
    Map<Contender, Score> scores) {

  /** A peer has equal goodput if it answers at least this share of what executor-guard does. */
  static final double EQUAL = 0.97;

  static Race run(String name, Shape shape, long seed) throws Exception {
    Script script = new Script(shape, seed);
    Map<Contender, Server> servers = new EnumMap<>(Contender.class);
    Map<Contender, Lane> lanes = new EnumMap<>(Contender.class);
    for (Contender contender : Contender.values()) {
      servers.put(contender, contender.open(shape.threads(), Duration.ofNanos(shape.timeout())));
    }
    playTogether(
        servers,
        (contender, origin) -> {
          Lane lane = new Lane(script, origin);
          lanes.put(contender, lane);
          return lane::play;
        });
    return judge(name, script, lanes);
  }

  /**
   * Plays to every server at once, each from a thread of its own, and then closes them.
   *
   * @param players gives a contender's player, which is to begin at that {@link System#nanoTime}
   */
  static <C> void playTogether(
      Map<C, Server> servers, BiFunction<C, Long, Consumer<Server.Entrance>> players)
      throws Exception {
    ExecutorService generators = Executors.newCachedThreadPool();
    try {
      System.gc();
      long origin = System.nanoTime() + Shape.nanos(50);
      List<Future<?>> playing = new ArrayList<>();
      servers.forEach((contender, server) -> {
        Consumer<Server.Entrance> player = players.apply(contender, origin);
        playing.add(generators.submit(() -> player.accept(server.entrance())));
      });
      for (Future<?> lane : playing) {
        lane.get();
      }
    } finally {
      generators.shutdown();
      for (Server server : servers.values()) {
        server.closer().close();
      }
    }
  }

  private static Race judge(String name, Script script, Map<Contender, Lane> lanes) {
    long overshoot = 0;
    long finished = 0;
    double lag = 0;
    for (Lane lane : lanes.values()) {
      overshoot += lane.overshoot.sum();
      finished += lane.finished.sum();
      lag = Math.max(lag, lane.lagMillis.quantile(0.99));
    }
    int limit = script.limit(overshoot / finished);
    Map<Contender, Score> scores = new EnumMap<>(Contender.class);
    lanes.forEach((contender, lane) -> scores.put(contender, lane.score(limit)));
    return new Race(name, script.shape, limit, lag, overshoot / finished, scores);
  }

  /** Returns the race in which a contender did worst. */
  static Race worstFor(Contender contender, List<Race> races) {
    return races.stream()
        .min(
            Comparator.<Race, Boolean>comparing(race -> !contender.isJudgedOn(race.shape()))
                .thenComparingDouble(race -> race.of(contender).percent()))
        .orElseThrow();
  }

  Score of(Contender contender) {
    return Objects.requireNonNull(scores.get(contender));
  }

  /** Whether arrivals were late, or tasks slow to wake, by enough to move the scores. */
  boolean isDisturbed() {
    return lagMillis > shape.timeoutMillis() / 20.0
        || overshoot > Shape.nanos(shape.taskMillis()) / 10;
  }

  /** Returns the peer with the lowest median latency among those with equal goodput. */
  Optional<Contender> quickestEqualPeer() {
    return scores.keySet().stream()
        .filter(Contender::isPeer)
        .filter(peer -> of(peer).percent() >= EQUAL * of(Contender.GUARDED).percent())
        .min(Comparator.comparingDouble(peer -> of(peer).medianMillis()));
  }
}
