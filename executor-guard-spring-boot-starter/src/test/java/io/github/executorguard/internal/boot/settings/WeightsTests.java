package io.github.executorguard.internal.boot.settings;

import static io.github.executorguard.internal.boot.settings.Environments.properties;
import static io.github.executorguard.internal.boot.settings.Environments.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.PoolProfile;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A weight binds to exactly the key that was written, or stops the start. */
class WeightsTests {
  private static final String API = "executor-guard.pools.api.";

  private static Environments inYaml(String weights) {
    return yaml(
        "executor-guard.pools.api:\n  core-size: 4\n  fair: true\n  weights:\n    " + weights);
  }

  private static Environments inProperties(String line) {
    return properties(API + "core-size=4", API + "fair=true", API + line);
  }

  private static PoolProfile pool(Environments environment) {
    Map<String, PoolProfile> pools = environment.settings().pools();
    assertThat(pools).containsOnlyKeys("api");
    return pools.get("api");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          UsageRecorder.record | UsageRecorder.record
          "[UsageRecorder.record]" | UsageRecorder.record
          Acme_Corp-EU | Acme_Corp-EU
          ann@example.com | ann@example.com
          Acme Corp | Acme Corp
          müller/東京 | müller/東京
          "007" | 007
          "no" | no
          10.0.0.1 | 10.0.0.1
          "[tenant[42]]" | tenant[42]
          a..b. | a..b.
          timeout | timeout
          weights.core-size | weights.core-size
          """)
  void yamlKeepsTheKey(String written, String key) {
    assertThat(pool(inYaml(written + ": 2.5")).weights()).isEqualTo(Map.of(key, 2.5));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          weights.UsageRecorder.record | UsageRecorder.record
          weights[ann@example.com] | ann@example.com
          weights.[a.b] | a.b
          weights.007 | 007
          weights.Acme\\ Corp | Acme Corp
          weights.m\\u00fcller | müller
          """)
  void propertiesKeepTheKey(String written, String key) {
    assertThat(pool(inProperties(written + "=2")).weights()).isEqualTo(Map.of(key, 2.0));
  }

  @Test
  void keysThatDifferInCaseOrPunctuationAreDifferent() {
    assertThat(pool(inYaml("{acme: 2, Acme: 3, ac-me: 4}")).weights())
        .isEqualTo(Map.of("acme", 2.0, "Acme", 3.0, "ac-me", 4.0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          007: 2 | YAML reads 007 as 7
          1.10: 2 | YAML reads 007 as 7
          no: 2 | no as false
          - acme: 2 | has brackets in its key
          tenant: {42: 2} | has brackets in its key
          3 | a line of its own
          acme: 1,5 | weights.acme '1,5' is not valid
          acme: 1.2.3 | weights.acme '1.2.3' is not valid
          acme: 0 | weights.acme '0' is out of range
          """)
  void yamlThatMayBeMisreadIsRefused(String written, String message) {
    assertThatThrownBy(inYaml(written)::settings).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "weights.müller=2, read as ISO-8859-1",
    "weights.Acme Corp=2, weights.Acme",
    "weights.urn:acme=2, weights.urn"
  })
  void propertiesThatAreMisreadAreRefused(String line, String message) {
    assertThatThrownBy(inProperties(line)::settings).hasMessageContaining(message);
  }

  @Test
  void aKeyThatIsTooLongForATaskIsRefused() {
    assertThatThrownBy(inYaml("k".repeat(256) + ": 2")::settings)
        .hasMessageContaining("up to 255 characters");
  }

  @Test
  void aVariableGivesAWeightOnlyThroughAPlaceholder() {
    Environments file = inYaml("Acme: ${ACME_WEIGHT:1}").andVariables(Map.of("ACME_WEIGHT", "3"));
    assertThat(pool(file).weights()).isEqualTo(Map.of("Acme", 3.0));

    file.andVariables(Map.of("EXECUTOR_GUARD_POOLS_API_WEIGHTS_ACME", "4"));
    assertThatThrownBy(file::settings).hasMessageContaining("loses the case");
  }

  @Test
  void aPoolTakesEachWeightOfItsProfileThatItDoesNotSet() {
    PoolProfile pool =
        pool(
            yaml("""
            executor-guard:
              profiles.shared: {core-size: 4, fair: true, weights: {a: 2, b: 3, c: 4}}
              pools.api: {profile: shared, weights: {b: 5, c: ""}}
            """)
                .andVariables(
                    Map.of(
                        "EXECUTOR_GUARD_POOLS_API_MAX_THREADS_PER_KEY", "1",
                        "EXECUTOR_GUARD_POOLS_API_ORDERED", "true")));

    assertThat(pool.weights()).isEqualTo(Map.of("a", 2.0, "b", 5.0));
    assertThat(pool.maxThreadsPerKey()).isEqualTo(1);
    assertThat(pool.ordered()).isTrue();
  }

  @Test
  void aPoolWhoseNameEndsInWeightsIsWrittenInBrackets() {
    assertThat(properties("executor-guard.pools[model.weights].core-size=1").settings().pools())
        .containsOnlyKeys("model.weights");
  }
}
