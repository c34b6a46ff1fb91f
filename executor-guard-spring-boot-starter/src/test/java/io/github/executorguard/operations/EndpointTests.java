package io.github.executorguard.operations;

import static io.github.executorguard.operations.StartupChecksTests.pool;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.operations.ActuatorApplication.Answer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointTests {
  private static ActuatorApplication app;

  @BeforeAll
  static void start() {
    app =
        new ActuatorApplication(
            "management.endpoint.executorguard.access=unrestricted",
            "spring.jackson.property-naming-strategy=SNAKE_CASE",
            pool("core-size=2"),
            "executor-guard.pools.shared.core-size=1",
            "executor-guard.pools.shared.fair=true",
            "executor-guard.pools.tiny.core-size=1",
            "executor-guard.pools.tiny.queue-capacity=1",
            "executor-guard.pools.tiny.rejection=drop",
            "executor-guard.pools.llm-usage.core-size=1",
            "executor-guard.pools[report.json].core-size=1",
            "executor-guard.pools[사용량].core-size=1");
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @BeforeEach
  void reset() {
    app.pool("usage")
        .reconfigure(settings -> settings.coreSize(2).maxSize(5).queueCapacity(100).timeout(null));
  }

  @Test
  void reportsASaturatedPoolWhileHealthStaysUp() throws Exception {
    GuardedExecutor tiny = app.pool("tiny");
    CompletableFuture<Void> gate = new CompletableFuture<>();
    for (int i = 0; i < 5; i++) {
      tiny.submitCompletable("store", gate::join);
    }
    gate.complete(null);
    assertThat(tiny.awaitIdle(Duration.ofMinutes(1))).isTrue();

    Answer health = app.get("health");
    assertThat(health.at("/status")).isEqualTo("UP");
    assertThat(health.at("/components/executorGuard/details/tiny/state")).isEqualTo("SATURATED");
    Answer all = app.get("executorguard");
    assertThat(all.at("/pools/tiny/diagnosis/summary")).contains("3 dropped (full)");
    assertThat(all.at("/pools/tiny/recommendation/summary")).startsWith("Too little data");
    assertThat(all.at("/pools/tiny/counts/submitted")).isEqualTo("5");
    assertThat(all.at("/pools/tiny/losses/full")).isEqualTo("3");
    assertThat(all.at("/pools/tiny/gauges/threads")).isEqualTo("1");
    assertThat(all.at("/pools/tiny/lastMinute/peakQueued")).isEqualTo("1");
    assertThat(all.at("/pools/tiny/methods/0/name")).isEqualTo("store");
    assertThat(all.at("/pools/tiny/profile/rejection")).isEqualTo("drop");
    assertThat(all.at("/pools/usage/diagnosis/state")).isEqualTo("HEALTHY");
  }

  @ParameterizedTest
  @ValueSource(strings = {"llm-usage", "report.json", "사용량"})
  void findsAPoolByAnyName(String name) throws Exception {
    assertThat(app.get("executorguard/" + name).at("/name")).isEqualTo(name);
    assertThat(app.post("executorguard/" + name, "{'maxSize':3}").status()).isEqualTo(200);
    assertThat(app.pool(name).getMaxPoolSize()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'coreSize':4}                 | 4 | 5  | 100 | none",
        "{'coreSize':8,'maxSize':'16'}  | 8 | 16 | 100 | none",
        "{'queueCapacity':0}            | 2 | 5  | 0   | none",
        "{'timeout':'1500ms'}           | 2 | 5  | 100 | 1500ms"
      })
  void changesAnySubset(String json, int core, int max, int queue, String timeout)
      throws Exception {
    Answer answer = app.post("executorguard/usage", json);
    assertThat(answer.at("/settings/timeout")).isEqualTo(timeout);
    assertThat(answer.body().at("/settings/coreSize").intValue()).isEqualTo(core);
    assertThat(app.pool("usage").profile())
        .extracting(PoolProfile::coreSize, PoolProfile::maxSize, PoolProfile::queueCapacity)
        .containsExactly(core, max, queue);
  }

  @Test
  void showsTheBusiestKeysAsText() throws Exception {
    String key = "<b>\"a\"\n";
    CompletableFuture<Void> gate = new CompletableFuture<>();
    for (String whose : new String[] {"quiet", key, key}) {
      app.pool("shared").forKey(whose).submit(gate::join);
    }
    Answer answer = app.get("executorguard/shared");
    gate.complete(null);
    assertThat(answer.at("/keys/0/key")).isEqualTo(key);
    assertThat(answer.at("/keys/1/key")).isEqualTo("quiet");
  }

  @Test
  void changesOneKeysWeightAndTheThreadsOfAll() throws Exception {
    app.post("executorguard/shared", "{'key':'Acme.EU','weight':2.5,'maxThreadsPerKey':1}");
    app.post("executorguard/shared", "{'key':'b','weight':3}");
    assertThat(app.pool("shared").profile().maxThreadsPerKey()).isOne();
    app.post("executorguard/shared", "{'key':'b','weight':'none','maxThreadsPerKey':'none'}");
    assertThat(app.pool("shared").profile().weights()).isEqualTo(Map.of("Acme.EU", 2.5));
    assertThat(app.pool("shared").profile().maxThreadsPerKey()).isNull();
  }

  @Test
  void findingsFollowTheSettingsInForce() throws Exception {
    assertThat(app.post("executorguard/usage", "{'timeout':'1m'}").at("/findings/0/id"))
        .isEqualTo("shutdown-too-short");
    assertThat(app.get("executorguard/tiny").body().required("findings")).isEmpty();
    assertThat(app.post("executorguard/usage", "{'timeout':'none'}").body().required("findings"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'coreSize':3,'timeout':30}     | timeout '30' has no unit",
        "{'coreSize':3,'timeout':'soon'} | timeout 'soon' is not a duration",
        "{'timeout':''}                  | timeout '' is not a duration",
        "{'timeout':'0s'}                | is not positive",
        "{'timeout':'99999999999999999d'}| is not a duration",
        "{'coreSize':3,'timeout':null}   | timeout is null",
        "{'coreSize':8,'maxSize':4}      | max-size '4' is below core-size 8",
        "{'coreSize':2.5}                | coreSize '2.5' is not a whole number",
        "{'maxSize':9999999999}          | maxSize '9999999999' is not a whole number",
        "{'queueCapacity':-1}            | queue-capacity '-1' is negative",
        "{'coreSize':3,'max-size':9}     | Unknown field 'max-size'",
        "{'pool':'tiny','coreSize':1}    | Unknown field 'pool'",
        "{'fair':true}                   | Unknown field 'fair'",
        "{'key':'a','weight':2}          | needs a fair pool",
        "{'key':'a','weight':'2d'}       | weight '2d' is not a number",
        "{'coreSize':3,'weight':2}       | Give key and weight together",
        "{}                              | Nothing to change",
        "\"\"                            | Nothing to change"
      })
  void refusesAllOfABadRequestAndNamesTheCause(String json, String cause) throws Exception {
    PoolProfile before = app.pool("usage").profile();
    Answer answer = app.post("executorguard/usage", json);
    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.at("/error")).contains(cause);
    assertThat(app.pool("usage").profile()).isSameAs(before);
  }

  @Test
  void onlyTheUrlNamesThePoolToChange() throws Exception {
    app.post("executorguard/usage", "{'path':'tiny','queueCapacity':7}");
    app.post("executorguard/usage?path=tiny", "{'queueCapacity':7}");
    app.post("executorguard/usage?pool=tiny", "{'queueCapacity':7}");
    assertThat(app.pool("tiny").getQueueCapacity()).isEqualTo(1);
    assertThat(app.post("executorguard", "{'queueCapacity':7}").status()).isEqualTo(404);
  }

  @Test
  void anUnknownPoolIsNotFound() throws Exception {
    for (Answer answer :
        new Answer[] {app.get("executorguard/x"), app.post("executorguard/x", "{'coreSize':1}")}) {
      assertThat(answer.status()).isEqualTo(404);
      assertThat(answer.at("/error")).contains("no pool 'x'", "usage");
    }
  }

  @Test
  void isReadOnlyUnlessOpenedAndCountsTheWebDrain() throws Exception {
    try (ActuatorApplication closed =
        new ActuatorApplication(
            pool("core-size=2"), "executor-guard.shutdown.platform-grace=30s")) {
      assertThat(closed.post("executorguard/usage", "{'coreSize':1}").status()).isEqualTo(405);
      Answer answer = closed.get("executorguard/usage");
      assertThat(answer.at("/settings/coreSize")).isEqualTo("2");
      assertThat(answer.at("/findings/0/problem")).contains("30 s for web requests + 25 s");
    }
  }
}
