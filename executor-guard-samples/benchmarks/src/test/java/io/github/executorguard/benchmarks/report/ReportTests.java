package io.github.executorguard.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTests {
  private static final List<String> PARTS = List.of("cost", "goodput");

  @Test
  void quantilesInterpolate() {
    Samples samples = new Samples();
    assertThat(samples.median()).isNaN();
    DoubleStream.of(40, 10, 30, 20).forEach(samples::add);
    assertThat(samples.median()).isEqualTo(25);
    assertThat(samples.quantile(0.25)).isEqualTo(17.5);
    assertThat(samples.quantile(1)).isEqualTo(40);
  }

  @Test
  void aRatioGetsAVerdictOnlyIfItWasMeasured() {
    Table table = new Table("Pool");
    table.putRatio("a", "x", 2, 2);
    table.putRatio("b", "y", 1.99, 2);
    table.putRatio("c", "x", Double.NaN, 2);
    assertThat(table.section("Title", "Words.").strip())
        .endsWith("| a | 2.00x, met | - |\n| b | - | 1.99x, **missed** |");
  }

  @Test
  void argumentsChoosePartsTrialsAndLength() {
    assertThat(Plan.parse(PARTS).parts()).isEqualTo(PARTS);
    Plan plan = Plan.parse(PARTS, "cost", "--only=/4$", "--length=0.5");
    assertThat(plan.parts()).containsExactly("cost");
    assertThat(plan.begin("cost/guarded/4")).isTrue();
    assertThat(plan.begin("cost/guarded/16")).isFalse();
    assertThat(plan.scale(6)).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"cots, cots", "--lenght=1, lenght", "--length=0, 0.1", "--seed, --seed=VALUE"})
  void aWrongArgumentIsNamed(String argument, String named) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Plan.parse(PARTS, argument))
        .withMessageContaining(named);
  }
}
