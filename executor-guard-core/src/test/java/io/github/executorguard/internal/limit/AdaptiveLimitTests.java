package io.github.executorguard.internal.limit;

import static io.github.executorguard.internal.limit.SimulatedPools.knee;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.internal.limit.SimulatedPools.TaskTime;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A run's result is in threads' worth of work, so the best fixed size scores the knee. */
class AdaptiveLimitTests {
  private final SimulatedPools pool = new SimulatedPools(1, 1, 200, 1);

  @ParameterizedTest
  @CsvSource({
    "2, 2, 5, EVEN, 64, 0.88",
    "7, 2, 20, FIXED, 64, 0.9",
    "7, 3, 1, EXPONENTIAL, 64, 0.9",
    "16, 2, 20, HEAVY_TAILED, 200, 0.8",
    "54, 1, 50, EVEN, 64, 0.9",
    "500, 2, 50, EVEN, 5000, 0.88",
    "500, 2, 200, EVEN, 2000, 0.82",
    "20, 2, 1000, EVEN, 200, 0.68"
  })
  void findsTheKneeFromAColdStart(
      int knee, double power, int millis, TaskTime time, int max, double share) {
    SimulatedPools cold = new SimulatedPools(1, 1, max, 1);
    cold.slowdown = knee(knee, power);
    cold.taskMillis = millis;
    cold.taskTime = time;

    assertThat(cold.run(30)).isGreaterThan(share * knee);
  }

  @Test
  void doesWellInShapesDrawnFromASeed() {
    double[] shares =
        IntStream.range(0, 60).mapToDouble(this::shareInDrawnShape).sorted().toArray();

    assertThat(shares[0]).as("the worst").isGreaterThan(0.7);
    assertThat(shares[6]).as("nine in ten").isGreaterThan(0.85);
    assertThat(shares[30]).as("the median").isGreaterThan(0.91);
  }

  private double shareInDrawnShape(int index) {
    Random random = new Random(7919L * (index + 100));
    int knee = (int) (2 * Math.pow(100, random.nextDouble()));
    SimulatedPools drawn = new SimulatedPools(1, 1, knee * random.nextInt(2, 12), index);
    drawn.slowdown = knee(knee, random.nextDouble(1, 3));
    drawn.taskMillis = random.nextDouble(5, 60);
    drawn.taskTime = List.of(TaskTime.values()).get(index % TaskTime.values().length);
    return drawn.run(30) / knee;
  }

  @ParameterizedTest
  @EnumSource(names = {"HEAVY_TAILED", "TWO_HUMPED", "MOSTLY_CACHED"})
  void neverSitsFarBelowTheKneeHoweverTaskTimesVary(TaskTime time) {
    for (int seed = 0; seed < 20; seed++) {
      int knee = 10 + 5 * seed;
      SimulatedPools varied = new SimulatedPools(1, 1, 4 * knee, 7919L * seed);
      varied.slowdown = knee(knee, 1 + seed % 2);
      varied.taskMillis = 150 - 5 * seed;
      varied.taskTime = time;
      varied.run(10);

      assertThat(varied.run(10)).as("knee %d", knee).isGreaterThan(0.7 * knee);
    }
  }

  @Test
  void helpsCallersWhoAreFewFromTheStart() {
    pool.callers = 9;
    pool.taskMillis = 330; // a cold JVM, which hides that the first few threads are faster
    pool.run(2);
    pool.taskMillis = 200;
    pool.slowdown = knee(7, 2);
    pool.run(5);

    assertThat(pool.run(20)).isGreaterThan(0.9 * 7);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 200})
  void finishesADrainThatLeavesNoTimeToClimb(int secondsOfLightLoad) {
    pool.taskMillis = 5000;
    pool.callers = 1;
    pool.run(secondsOfLightLoad);

    assertThat(pool.drain(200, 25)).isZero();
  }

  @Test
  void staysAtTheKneeInADrainThatCannotFinish() {
    pool.slowdown = knee(10, 2);
    pool.run(10);

    assertThat(pool.drain(10_000, 10)).isBetween(4900, 5500);
  }

  @Test
  void settlesAtTheFewestThreadsThatGiveTheBestThroughput() {
    pool.slowdown = knee(10, 1);
    pool.run(10);

    assertThat(pool.run(20)).isGreaterThan(9.5);
    assertThat(pool.meanLimit()).isBetween(9.5, 13.0);
    assertThat(pool.first().explain()).containsPattern("about (9|10|11) at once complete the most");
  }

  @Test
  void followsCapacityDownAndUp() {
    pool.slowdown = knee(20, 2);
    pool.run(10);

    pool.slowdown = knee(5, 2);
    assertThat(pool.run(10)).isGreaterThan(0.8 * 5);
    pool.slowdown = knee(40, 2);
    assertThat(pool.run(10)).isGreaterThan(0.68 * 40);
  }

  @Test
  void keepsItsThreadsWhenTasksBecomeSlowerAtEveryConcurrency() {
    pool.run(10);
    assertThat(pool.first().explain()).contains("max-size allows no more");

    pool.taskMillis *= 5;

    assertThat(pool.run(30)).isGreaterThan(0.85 * 200);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 0.001})
  void takesNoQuickFailureForThroughput(double refusalTime) {
    pool.refusesAbove = 12;
    pool.refusalTime = refusalTime;

    assertThat(pool.run(20)).isGreaterThan(0.9 * 12);
    assertThat(pool.meanLimit()).isLessThan(13);
  }

  @Test
  void findsWhereRefusalsBeginThoughTheyKeepTheQueueEmpty() {
    pool.refusesAbove = 10;
    pool.callers = 0;
    pool.arrivalRate = 1000;

    assertThat(pool.run(20)).isGreaterThan(0.88 * 10);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.3, 0.8, 0.9})
  void growsThoughSomeTasksFailAtEveryConcurrency(double share) {
    pool.failureShare = share;

    assertThat(pool.run(30)).isGreaterThan(0.85 * (1 - share) * 200);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 16, 20, 23, 30, 50})
  void settlesNearTheNumberAtWhichInstantRefusalsBegin(int cap) {
    pool.refusesAbove = cap;
    pool.refusalTime = 0.001;
    pool.taskMillis = 100;
    pool.callers = 0;
    pool.arrivalRate = 15 * cap;
    pool.run(10);

    assertThat(pool.run(20)).isGreaterThan(0.88 * cap);
  }

  @Test
  void failsLittleOfABacklogWhileItLooksForWhereRefusalsBegin() {
    pool.refusesAbove = 8;
    pool.refusalTime = 0.001;

    double successes = pool.run(20) * 20 / 0.02;

    assertThat((double) pool.failures()).isLessThan(0.05 * successes);
  }

  @Test
  void climbsInADrainThatLeavesTimeForIt() {
    pool.taskMillis = 100;
    pool.slowdown = knee(4, 2);

    assertThat(pool.drain(300, 10)).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 10, 30})
  void cutsLittleWhenTasksBecomeSlowerAtEveryConcurrency(int factor) {
    pool.run(10);

    pool.taskMillis *= factor;

    assertThat(pool.run(10)).isGreaterThan(0.85 * 200);
  }

  @Test
  void takesNoRandomFailureAmongAFewTasksForContention() {
    for (int seed = 0; seed < 10; seed++) {
      SimulatedPools flaky = new SimulatedPools(1, 1, 200, 7919L * seed);
      flaky.failureShare = 0.3;
      flaky.taskMillis = 100;
      flaky.taskTime = TaskTime.FIXED;
      flaky.run(15);

      assertThat(flaky.run(5)).isGreaterThan(0.6 * 0.7 * 200);
    }
  }

  @Test
  void holdsNothingBackFromAHeavyLoadThatTheDownstreamCopesWith() {
    pool.callers = 0;
    pool.arrivalRate = 500;
    pool.taskMillis = 200;
    pool.run(5);

    for (int second = 0; second < 40; second++) {
      pool.run(1);
      assertThat(pool.meanLimit()).isGreaterThan(100);
    }
  }

  @Test
  void backsOffWhileEveryTaskFailsAndThenRecovers() {
    pool.slowdown = knee(30, 2);
    pool.run(10);

    pool.failureShare = 1;
    pool.run(5);
    assertThat(pool.first().explain())
        .isEqualTo("The limit is 1, because every recent task failed or timed out.");
    pool.failureShare = 0;
    assertThat(pool.run(15)).isGreaterThan(0.75 * 30);
  }

  @Test
  void leavesAnOverloadInWhichEveryTaskTimesOut() {
    pool.timeoutMillis = 100;
    pool.run(10);

    pool.slowdown = knee(8, 2);
    pool.run(5);

    assertThat(pool.run(10)).isGreaterThan(0.85 * 8);
  }

  @Test
  void findsTheKneeThoughEveryTaskTimesOutAtTwiceIt() {
    pool.slowdown = knee(16, 2);
    pool.timeoutMillis = 32;

    assertThat(pool.run(20)).isGreaterThan(0.9 * 16);
  }

  @Test
  void comesBackToItsLimitAfterTheDownstreamStalls() {
    pool.slowdown = knee(10, 2);
    pool.run(10);

    pool.slowdown = callers -> 200;
    pool.run(2);
    assertThat(pool.first().explain()).contains("none of the running ones ended");
    pool.slowdown = knee(10, 2);
    pool.run(8);

    assertThat(pool.run(5)).isGreaterThan(0.85 * 10);
  }

  @Test
  void worksOnBesideTasksThatHangForEver() {
    pool.slowdown = knee(10, 2);
    pool.run(10);

    pool.slowdown = callers -> 1e6;
    pool.run(0.2);
    int hung = pool.running();
    pool.slowdown = callers -> knee(10, 2).applyAsDouble(callers - hung);

    assertThat(pool.run(20)).isGreaterThan(0.85 * 10);
    assertThat(pool.first().explain())
        .contains("includes " + hung + " for tasks that have not ended");
  }

  @ParameterizedTest
  @CsvSource({"1, 15", "2, 15", "1, 1e6", "2, 1e6", "5, 1e6", "10, 1e6"})
  void climbsBesideAFirstTaskThatIsVeryLong(int core, double seconds) {
    SimulatedPools cold = withOneTaskStarted(core, seconds);
    cold.run(0.5);

    cold.callers = 1000;
    cold.run(4);

    assertThat(cold.run(4)).isGreaterThan(0.8 * 20);
  }

  @Test
  void climbsSoonAfterALongTaskHasEnded() {
    SimulatedPools cold = withOneTaskStarted(2, 8);
    cold.run(9);

    cold.callers = 1000;
    cold.run(6);

    assertThat(cold.run(4)).isGreaterThan(0.8 * 20);
  }

  @Test
  void namesNoSizeAfterASingleTask() {
    SimulatedPools cold = withOneTaskStarted(2, 8);
    cold.run(9);

    assertThat(cold.first().explain()).contains("not yet been busy for long enough");
  }

  @ParameterizedTest
  @EnumSource(names = {"EVEN", "EXPONENTIAL"})
  void climbsWhileADownstreamWithASerialPartStillGains(TaskTime time) {
    pool.slowdown = callers -> 1 + (callers - 1) / 8.0; // it approaches 8 threads' worth
    pool.taskTime = time;
    pool.run(20);

    assertThat(pool.run(20)).isGreaterThan(0.85 * 8);
  }

  @ParameterizedTest
  @EnumSource(TaskTime.class)
  void keepsUpForMinutesWhileTheKneeMoves(TaskTime time) {
    for (int seed = 0; seed < 2; seed++) {
      SimulatedPools lasting = new SimulatedPools(1, 1, 200, 7919L * seed);
      lasting.taskMillis = 50;
      lasting.taskTime = time;
      for (int knee : List.of(12, 40, 8)) {
        lasting.slowdown = knee(knee, 1.5);
        lasting.run(60); // with widely varying times, a rise can take most of this to show

        assertThat(lasting.run(30)).as("knee %d", knee).isGreaterThan(0.7 * knee);
      }
    }
  }

  /** Later tasks take 50 ms, and have a knee of 20. */
  private static SimulatedPools withOneTaskStarted(int core, double seconds) {
    SimulatedPools cold = new SimulatedPools(1, core, 64, core);
    cold.taskTime = TaskTime.FIXED;
    cold.taskMillis = 1000 * seconds;
    cold.callers = 1;
    cold.run(0.001);
    cold.taskTime = TaskTime.EVEN;
    cold.taskMillis = 50;
    cold.slowdown = knee(20, 2);
    cold.callers = 0;
    return cold;
  }

  @Test
  void helpsCallersWhoAreFewerThanTheMaximum() {
    pool.callers = 25;
    pool.slowdown = knee(7, 2);

    assertThat(pool.run(20)).isGreaterThan(0.9 * 7);
  }

  @Test
  void followsCapacityDownThoughCallersAreFarFewerThanTheLimit() {
    pool.run(5);

    pool.callers = 25;
    pool.slowdown = knee(7, 2);

    assertThat(pool.run(20)).isGreaterThan(0.75 * 7);
  }

  @Test
  void aLightLoadNeitherRaisesTheLimitNorMakesItForget() {
    pool.callers = 0;
    pool.arrivalRate = 100;
    pool.slowdown = knee(40, 2);
    pool.run(300);
    assertThat(pool.meanLimit()).as("one large step above the peaks").isLessThan(25);

    pool.callers = 1000;
    pool.run(10);
    pool.callers = 0;
    pool.run(300);
    pool.callers = 1000;

    assertThat(pool.run(1)).isGreaterThan(0.8 * 40);
  }

  @Test
  void threeInstancesDoNotDriveEachOtherToTheMaximum() {
    SimulatedPools three = new SimulatedPools(3, 1, 64, 1);
    three.slowdown = knee(30, 2);

    assertThat(three.run(120)).isGreaterThan(0.85 * 30);
  }
}
