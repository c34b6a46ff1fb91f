package io.github.executorguard.benchmarks.goodput;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.executorguard.benchmarks.goodput.KeyScore.Run;
import io.github.executorguard.benchmarks.goodput.KeyScript.Arrival;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyScoreTests {
  private static final KeyShape EXAMPLE = KeyShape.floods().get(0);

  private static long ms(int millis) {
    return Shape.nanos(millis);
  }

  @Test
  void aScriptOffersTheLoadsAndKeysOfItsShape() {
    KeyScript script = new KeyScript(EXAMPLE, 100_000, 1);
    for (boolean noisy : List.of(true, false)) {
      List<Arrival> own = script.arrivals.stream().filter(it -> it.noisy() == noisy).toList();
      assertThat(own.stream().mapToDouble(Arrival::taskTime).sum() / script.end / EXAMPLE.threads())
          .isCloseTo(noisy ? 3 : 0.1, withinPercentage(5));
      assertThat(own.stream().map(Arrival::key).distinct()).hasSize(noisy ? 1 : 19);
    }
  }

  @Test
  void lateAndRefusedTasksCountAgainstAPoolAndImpossibleOnesDoNot() {
    KeyScript script = new KeyScript(EXAMPLE, 1000, 1); // scored from 300 to 1300 ms
    script.arrivals.clear();
    script.arrivals.addAll(
        List.of(
            new Arrival(ms(300), "in time", false, ms(370)),
            new Arrival(ms(300), "late", false, ms(100)),
            new Arrival(ms(300), "refused", false, ms(100)),
            new Arrival(ms(300), "longer than the timeout", true, ms(900)),
            new Arrival(ms(900), "half in the scored time", false, ms(200))));
    List<Run> runs =
        List.of(
            new Run(ms(310), ms(680), ms(680)),
            new Run(ms(850), ms(950), ms(950)),
            new Run(0, 0, 0),
            new Run(ms(300), ms(1200), ms(1200)),
            new Run(ms(1200), ms(1400), ms(1400)));

    KeyScore score = KeyScore.of(script, runs::get, 0);

    assertThat(score.quietPercent()).isEqualTo(50);
    assertThat(score.poolPercent())
        .isCloseTo(100.0 * (370 + 100) / (8000 - 600), withinPercentage(0.01));
    assertThat(score.waitMillis().median()).isEqualTo((300 + 550) / 2.0);
    assertThat(score.perSecond()).isEqualTo(3);
  }
}
