package io.github.executorguard.benchmarks.goodput;

import static io.github.executorguard.benchmarks.goodput.Spread.EVEN;
import static io.github.executorguard.benchmarks.goodput.Spread.EXPONENTIAL;
import static io.github.executorguard.benchmarks.goodput.Spread.HEAVY_TAILED;
import static io.github.executorguard.benchmarks.goodput.Spread.TWO_HUMPED;

import io.github.executorguard.benchmarks.goodput.Shape.Phase;
import io.github.executorguard.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The shapes that are run. Each method makes one kind of trouble for a pool of this setting. */
record Shapes(int threads, int taskMillis, Spread spread, int timeoutMillis, double length) {
  private static final double NORMAL_LOAD = 0.8;

  /** The most arrivals a second for which all contenders can share two cores undisturbed. */
  private static final int MOST_ARRIVALS = 2500;

  /** The five shapes of the plot. */
  static List<Shape> basic(double length) {
    Shapes base = new Shapes(10, 20, EVEN, 500, length);
    return List.of(
        base.load(NORMAL_LOAD), base.bursts(200), base.load(2), base.slowdown(10), base.recovery());
  }

  static List<Shape> varied(double length) {
    return List.of(
        new Shapes(10, 20, EVEN, 500, length).load(1.2),
        new Shapes(10, 20, EVEN, 500, length).load(5),
        new Shapes(2, 20, EVEN, 500, length).load(2),
        new Shapes(2, 10, EXPONENTIAL, 500, length).bursts(40),
        new Shapes(200, 200, EVEN, 1000, length).load(2),
        new Shapes(200, 100, EXPONENTIAL, 1000, length).slowdown(4),
        new Shapes(4, 4, EVEN, 100, length).load(2),
        new Shapes(10, 100, EVEN, 250, length).load(2),
        new Shapes(10, 20, EVEN, 1500, length).load(2),
        new Shapes(10, 20, EXPONENTIAL, 500, length).load(2),
        new Shapes(10, 20, EXPONENTIAL, 500, length).slowdown(10),
        new Shapes(10, 20, HEAVY_TAILED, 500, length).load(NORMAL_LOAD),
        new Shapes(10, 20, HEAVY_TAILED, 200, length).load(3),
        new Shapes(10, 20, TWO_HUMPED, 500, length).bursts(120),
        new Shapes(10, 20, TWO_HUMPED, 200, length).load(2));
  }

  /** Draws shapes that nobody can have tuned on, the four kinds of trouble in turn. */
  static List<Shape> heldOut(int count, long seed, double length) {
    Random random = new Random(seed);
    List<Shape> shapes = new ArrayList<>();
    while (shapes.size() < count) {
      int timeout = (int) between(100, 1000, random);
      Shapes setting =
          new Shapes(
              (int) between(2, 201, random),
              (int) (timeout / between(4, 50, random)),
              List.of(Spread.values()).get(random.nextInt(Spread.values().length)),
              timeout,
              length);
      Shape shape =
          switch (shapes.size() % 4) {
            case 0 -> setting.load(Math.round(between(12, 50, random)) / 10.0);
            case 1 -> setting.bursts((int) (setting.answerableBurst() * between(0.5, 0.8, random)));
            case 2 -> setting.slowdown((int) between(2, 11, random));
            default -> setting.recovery();
          };
      if (setting.isMeasurable(shape)) {
        shapes.add(shape);
      }
    }
    return shapes;
  }

  private static double between(double least, double most, Random random) {
    return least * Math.pow(most / least, random.nextDouble());
  }

  /** The burst that leaves even the longest task, at its very end, the time to finish. */
  private double answerableBurst() {
    double longest = spread.deck()[Spread.DECK - 1] * taskMillis;
    return threads * (timeoutMillis - longest) / taskMillis;
  }

  private boolean isMeasurable(Shape shape) {
    Phase scored = shape.scored();
    double capacity = 1000.0 * threads / taskMillis;
    boolean burstsFit = scored.load() >= NORMAL_LOAD || scored.burst() > 2 * threads;
    return capacity * Math.max(NORMAL_LOAD, scored.load()) <= MOST_ARRIVALS
        && capacity / scored.slowdown() >= 30
        && taskMillis * scored.slowdown() <= timeoutMillis / 2.0
        && scored.burst() <= 1000
        && burstsFit;
  }

  Shape load(double load) {
    String name = Table.format(load > 1 ? "%.1fx overload" : "steady %.1fx", load);
    return shape(name.replace(".0", ""), new Phase(scoredMillis(), load, 1, 0));
  }

  Shape bursts(int size) {
    return shape(size + "-task bursts", new Phase(scoredMillis(), 0.2, 1, size));
  }

  Shape slowdown(int times) {
    return shape(times + "x slowdown", new Phase(scoredMillis(), NORMAL_LOAD, times, 0));
  }

  /** For four timeouts the mean task takes two timeouts. What follows is scored. */
  Shape recovery() {
    return shape(
        "stall, then recovery",
        new Phase(4 * timeoutMillis, NORMAL_LOAD, 2.0 * timeoutMillis / taskMillis, 0),
        new Phase(scoredMillis(), NORMAL_LOAD, 1, 0));
  }

  /** However short the run, there is time for one burst. */
  private int scoredMillis() {
    return (int) Math.max(2 * timeoutMillis, length * Math.max(6000, 8 * timeoutMillis));
  }

  private Shape shape(String name, Phase... trouble) {
    List<Phase> phases = new ArrayList<>(List.of(new Phase(1000, NORMAL_LOAD, 1, 0)));
    phases.addAll(List.of(trouble));
    return new Shape(name, threads, taskMillis, spread, timeoutMillis, List.copyOf(phases));
  }
}
