package io.github.executorguard.samples.slowapi;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.samples.slowapi.Incident.Result;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.web.client.RestClient;

@Tag("process")
class IncidentTests {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private final Incident small = new Incident(150, 20, Duration.ZERO, SECOND, SECOND);

  @ParameterizedTest
  @EnumSource
  void everySetUpServesBothApis(SetUp setUp) {
    try (Service service = new Service(setUp)) {
      RestClient http =
          RestClient.create(URI.create("http://127.0.0.1:" + service.address().getPort()));
      assertThat(http.get().uri("/fast").retrieve().body(String.class)).isEqualTo("found");
      assertThat(http.get().uri("/slow").retrieve().body(String.class)).isEqualTo("routed");
      assertThat(service.peakHeld).hasValue(1);
    }
  }

  @Test
  void theIncidentAccountsForEveryRequest() throws Exception {
    Result result = small.run(SetUp.GUARDED);
    assertThat(result.calm().sent()).isEqualTo(20);
    assertThat(result.fast().sent()).isEqualTo(20);
    assertThat(result.fast().refused).isZero();
    assertThat(result.slow().sent()).isGreaterThanOrEqualTo(150);
    assertThat(result.meanRunning()).isBetween(0.0, 90.0);
  }

  @Test
  void theMetersTellTheTwoApisApart() throws Exception {
    Incident.Share share = small.shareOfOnePool();
    assertThat(share.calls()).isEqualTo(5);
    assertThat(share.threadTime()).isStrictlyBetween(0.0, 100.0);
  }
}
