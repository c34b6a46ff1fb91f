package io.github.executorguard.operations;

import static io.github.executorguard.operations.StartupChecksTests.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.durable.DurableAutoConfiguration;
import io.github.executorguard.operations.ActuatorApplication.Answer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class DeadWorkEndpointTests {
  private static final String DEAD = "executorguard/usage/dead";
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private static ActuatorApplication app;

  @ImportAutoConfiguration({
    DataSourceAutoConfiguration.class,
    DataSourceTransactionManagerAutoConfiguration.class,
    DurableAutoConfiguration.class
  })
  static class Database {}

  static class Invoices {
    private final List<String> sent = new CopyOnWriteArrayList<>();
    private volatile boolean mended;

    @Durable(value = "usage", name = "send-invoice")
    public void send(String customer) {
      if (!mended) {
        throw new IllegalStateException("mail is down");
      }
      sent.add(customer);
    }

    public void mend() {
      mended = true;
    }

    public List<String> sent() {
      return sent;
    }
  }

  @BeforeAll
  static void start() {
    app =
        new ActuatorApplication(
            new Class<?>[] {Database.class, Invoices.class},
            "management.endpoint.executorguard.access=unrestricted",
            "executor-guard.durable.max-attempts=1",
            "executor-guard.durable.poll-interval=100ms",
            "executor-guard.pools.plain.core-size=1",
            pool("core-size=2"));
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void theStartSaysWhatBecomesOfDurableCalls(CapturedOutput output) {
    assertThat(output)
        .contains("Pool 'usage' runs the durable calls in table durable_usage, 2 at a time.")
        .contains("stored in an in-memory database")
        .contains("Pool 'plain' 1/1/")
        .doesNotContain("Pool 'usage' 2/2/");
  }

  @Test
  void listsDeadCallsAndDiscardsOneAndRetriesOneOrAll() throws Exception {
    Invoices invoices = app.context.getBean(Invoices.class);
    invoices.send("discarded");
    await()
        .atMost(PATIENCE)
        .until(() -> app.get("executorguard/usage").at("/durable/dead").equals("1"));
    assertThat(app.get("executorguard/usage").at("/durable/stored")).isEqualTo("1");
    String unwanted = DEAD + "/" + app.get(DEAD).at("/items/0/id");
    assertThat(app.delete(DEAD).status()).isEqualTo(404);
    assertThat(app.delete(unwanted).at("/discarded")).isEqualTo("1");
    assertThat(app.delete(unwanted).status()).isEqualTo(404);

    List.of("ann", "bo", "cy").forEach(invoices::send);
    await().atMost(PATIENCE).until(() -> app.get(DEAD).at("/count").equals("3"));
    Answer listing = app.get(DEAD + "?limit=2");
    assertThat(listing.body().required("items")).hasSize(2);
    assertThat(listing.at("/items/0/name")).isEqualTo("send-invoice");
    assertThat(listing.at("/items/0/error")).contains("mail is down");

    invoices.mend();
    String id = listing.at("/items/0/id");
    assertThat(app.post(DEAD, "{'id':'" + id + "'}").status()).isEqualTo(400);
    assertThat(app.post(DEAD, "{'coreSize':1}").status()).isEqualTo(400);
    assertThat(app.post(DEAD + "/" + id, "").at("/retried")).isEqualTo("1");
    assertThat(app.post(DEAD + "/" + id, "").status()).isEqualTo(404);
    await().atMost(PATIENCE).until(() -> invoices.sent().size() == 1);
    assertThat(app.post(DEAD, "").at("/retried")).isEqualTo("2");
    await().atMost(PATIENCE).until(() -> invoices.sent().size() == 3);
    assertThat(invoices.sent()).containsExactlyInAnyOrder("ann", "bo", "cy");
  }

  @ParameterizedTest
  @CsvSource({
    "usage/dead?limit=0, 400, from 1 to 1000",
    "usage/dead?limit=all, 400, not a whole number",
    "usage/alive, 404, has no 'alive'",
    "plain/dead, 404, No @Durable method"
  })
  void namesTheCauseOfARefusal(String path, int status, String cause) throws Exception {
    Answer answer = app.get("executorguard/" + path);
    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.at("/error")).contains(cause);
  }
}
