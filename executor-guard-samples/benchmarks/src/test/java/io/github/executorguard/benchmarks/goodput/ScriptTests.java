package io.github.executorguard.benchmarks.goodput;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptTests {
  private static final Shapes BASE = new Shapes(10, 20, Spread.EVEN, 500, 1);

  @ParameterizedTest
  @EnumSource
  void everyDeckHasTheStatedMean(Spread spread) {
    long[] times = spread.deal(2 * Spread.DECK, 20, new Random(1));
    assertThat(Arrays.stream(times).average().orElseThrow()).isCloseTo(20e6, within(1.0));
  }

  @Test
  void theLimitIsTheLesserOfLoadAndCapacity() {
    assertThat(new Script(BASE.load(0.8), 1).limit(0)).isCloseTo(2400, withinPercentage(5));
    assertThat(new Script(BASE.load(2), 1).limit(0)).isCloseTo(3000, withinPercentage(1));
    assertThat(new Script(BASE.slowdown(10), 1).limit(0)).isCloseTo(300, withinPercentage(4));
  }

  @Test
  void overshootLowersTheCapacity() {
    assertThat(new Script(BASE.load(2), 1).limit(Shape.nanos(5)))
        .isCloseTo(2400, withinPercentage(1));
  }

  @Test
  void aTaskLongerThanTheTimeoutHoldsAThreadUntilThenAndNeverCounts() {
    long[] arrivals = {0, 0, 0};
    long[] times = {1000, 10, 10};
    assertThat(Script.limit(arrivals, times, 1, 100, 119)).isEqualTo(1);
    assertThat(Script.limit(arrivals, times, 1, 100, 5000)).isEqualTo(2);
  }

  @Test
  void theSeedDecidesArrivalsAndHeldOutShapes() {
    assertThat(new Script(BASE.load(2), 7).arrivals)
        .isEqualTo(new Script(BASE.load(2), 7).arrivals)
        .isNotEqualTo(new Script(BASE.load(2), 8).arrivals);
    assertThat(Shapes.heldOut(8, 7, 1))
        .isEqualTo(Shapes.heldOut(8, 7, 1))
        .isNotEqualTo(Shapes.heldOut(8, 8, 1));
  }

  @Test
  void burstsCanBeAnsweredInTime() {
    List<Shape> shapes = new ArrayList<>(Shapes.basic(1));
    shapes.addAll(Shapes.varied(1));
    shapes.addAll(Shapes.heldOut(200, 1, 1));
    shapes.removeIf(shape -> shape.scored().burst() == 0);
    assertThat(shapes).hasSizeGreaterThan(50);
    for (Shape shape : shapes) {
      Script script = new Script(shape, 1);
      long[] answers = serveInOrder(script);
      assertThat(Score.of(script, i -> answers[i], script.limit(0)).percent())
          .as("%s", shape)
          .isCloseTo(100, within(1.0));
    }
  }

  @Test
  void onlyAnswersWithinTheTimeoutAndTheScoredPhaseCount() {
    Script script = new Script(BASE.load(2), 1);
    long timeout = script.shape.timeout();
    long countable =
        Arrays.stream(script.arrivals)
            .filter(at -> at >= script.scoredFrom && at + timeout <= script.end)
            .count();
    assertThat(Score.of(script, i -> script.arrivals[i] + timeout, (int) countable * 2))
        .isEqualTo(new Score(50, 500));
    assertThat(Score.of(script, i -> script.arrivals[i] + timeout + 1, 100).percent()).isZero();
    assertThat(Score.of(script, i -> 0, 100).percent()).isZero();
  }

  private static long[] serveInOrder(Script script) {
    var freeAt = new PriorityQueue<>(Collections.nCopies(script.shape.threads(), 0L));
    int[] started = new int[script.shape.phases().size()];
    long[] answers = new long[script.arrivals.length];
    for (int i = 0; i < answers.length; i++) {
      long start = Math.max(freeAt.remove(), script.arrivals[i]);
      int phase = script.phaseAt(start);
      answers[i] = start + script.taskTime(phase, started[phase]++);
      freeAt.add(answers[i]);
    }
    return answers;
  }
}
