package io.github.executorguard.benchmarks.goodput;

import static io.github.executorguard.benchmarks.goodput.Contender.GUARDED;
import static io.github.executorguard.benchmarks.goodput.Contender.MEDIUM;
import static io.github.executorguard.benchmarks.goodput.Contender.SHORT;
import static io.github.executorguard.benchmarks.goodput.Contender.VEGAS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RaceTests {
  @Test
  void aPeerThatIsQuickByAnsweringLessIsNotAnEqual() {
    Race race =
        race(
            Map.of(
                GUARDED, new Score(100, 20),
                VEGAS, new Score(80, 19),
                SHORT, new Score(98, 40),
                MEDIUM, new Score(100, 200)));
    assertThat(race.quickestEqualPeer()).contains(SHORT);
  }

  @Test
  void eachContenderHasItsOwnWorstShape() {
    Race first = race(Map.of(GUARDED, new Score(96, 1), SHORT, new Score(100, 1)));
    Race second = race(Map.of(GUARDED, new Score(99, 1), SHORT, new Score(40, 1)));
    assertThat(Race.worstFor(GUARDED, List.of(first, second))).isSameAs(first);
    assertThat(Race.worstFor(SHORT, List.of(first, second))).isSameAs(second);
  }

  private static Race race(Map<Contender, Score> scores) {
    return new Race("race", Shapes.basic(1).get(0), 100, 0, 0, scores);
  }
}
