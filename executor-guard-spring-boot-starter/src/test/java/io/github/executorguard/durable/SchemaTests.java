package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.TABLE;
import static io.github.executorguard.durable.Cluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.executorguard.internal.boot.durable.database.TableNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.flyway.FlywayAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.core.io.ClassPathResource;

class SchemaTests {
  @RegisterExtension final Cluster cluster = new Cluster();

  static String resource(String name) throws IOException {
    return new ClassPathResource(name, SchemaTests.class).getContentAsString(UTF_8);
  }

  @ParameterizedTest
  @CsvSource({
    "billingExecutor, durable_billing_executor",
    "billing-executor, durable_billing_executor",
    "llm.v2Usage, durable_llm_v2_usage",
    "청구, durable_e7e500be",
    "결제, durable_862ec6eb",
    "aVeryLongNameForAPoolThatGoesOnAndOnAndOnPastTheLimit, durable_a_very_long_name_for_apool_that_goes_on_and_on_71d96a69"
  })
  void theDefaultTableNamesNeverChange(String pool, String table) {
    assertThat(TableNames.of(pool, null)).isEqualTo(table).hasSizeLessThan(64);
  }

  @Test
  void aTableCanBeNamed() {
    Instance app = cluster.start("pools.billing.durable-table=Outbox");
    app.context.stop();

    app.billing().charge("ada");

    assertThat(cluster.jdbc.queryForList("select task_data from outbox", String.class))
        .containsExactly("{\"format\":1,\"payload\":\"ada\"}");
  }

  @Test
  void twoPoolsCannotShareATable() {
    Instance app =
        cluster.instance("pools.mail.core-size=1", "pools.mail.durable-table=DURABLE_BILLING");

    assertThatThrownBy(() -> app.start(Billing.class, PoolTroubleTests.Mail.class))
        .hasMessageContainingAll("would share table durable_billing", "durable-table");
  }

  @Test
  void aMissingTableStopsTheStart() {
    assertThatThrownBy(() -> cluster.start("durable.initialize-schema=never"))
        .hasMessageContainingAll(
            TABLE, "io/github/executorguard/durable/schema-", "initialize-schema");
  }

  @Test
  void anotherKindOfTableIsLeftAlone() {
    assertThatThrownBy(() -> cluster.start("pools.billing.durable-table=charges"))
        .hasMessageContaining("lacks the columns");
    assertThat(cluster.charged()).isEmpty();
  }

  @Test
  void byDefaultTheTableIsCreatedInAnEmbeddedDatabaseOnly() {
    Instance app = cluster.instance("durable.initialize-schema=embedded");

    if (!Cluster.isH2()) {
      assertThatThrownBy(() -> app.start(Billing.class)).hasMessageContaining("is missing");
    } else {
      app.start(Billing.class);
      assertThat(cluster.rows()).isZero();
    }
  }

  @Test
  void instancesMayStartTogetherOnAnEmptyDatabase() {
    List<CompletableFuture<Instance>> starting =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(cluster::start, task -> new Thread(task).start()))
            .limit(3)
            .toList();

    starting.forEach(app -> app.join().billing().charge("ada"));

    eventually().until(() -> cluster.charged().size() == 3);
  }

  @Test
  void theTemplateIsAFlywayMigration(@TempDir Path migrations) throws IOException {
    Files.writeString(
        migrations.resolve("V2__durable.sql"), resource("schema-" + Cluster.SCRIPTS + ".sql"));
    Instance app = cluster.instance("durable.initialize-schema=never");
    TestPropertyValues.of(
            "spring.flyway.locations=filesystem:" + migrations,
            "spring.flyway.baseline-on-migrate=true",
            "spring.flyway.placeholders.table=" + TABLE)
        .applyTo(app.context);

    app.start(Billing.class, EarlyCaller.class, FlywayAutoConfiguration.class);

    eventually().until(() -> cluster.charged().equals(List.of("early")));
  }

  static class EarlyCaller {
    EarlyCaller(Billing billing) {
      billing.charge("early");
    }
  }

  @Test
  void rowsOfTheFirstFormatAreServed() throws IOException {
    assumeFalse(Cluster.isInnoDb(), "The first release did not run there");
    cluster.jdbc.execute(resource("format-1-rows.sql"));

    Instance app = cluster.start("durable.initialize-schema=never");

    eventually().until(() -> cluster.rows() == 1);
    assertThat(cluster.charged()).containsExactlyInAnyOrder("waiting", "crashed");
    Instant enqueued = Instant.parse("2025-01-01T00:00:00Z");
    assertThat(app.dead().list("billing", 10))
        .containsExactly(
            new DeadWork.Item(
                "3", "charge", 10, enqueued, enqueued.plusSeconds(600), "declined", null, 0));
  }

  @ParameterizedTest
  @CsvSource({"'select, update, delete'", "'select, insert, delete'", "'select, insert, update'"})
  void aMissingPrivilegeStopsTheStart(String privileges) {
    assumeFalse(Cluster.isH2(), "Its users are not in the URL");
    cluster.start().close();
    String user = "u" + UUID.randomUUID().toString().substring(0, 8);
    String account = Cluster.isInnoDb() ? user + "@'127.0.0.1'" : user;
    cluster.jdbc.execute(
        "create user "
            + account
            + (Cluster.isInnoDb() ? " identified by" : " password")
            + " 'test'");
    cluster.jdbc.execute("grant %s on %s to %s".formatted(privileges, TABLE, account));
    if (Cluster.isPostgresql()) {
      String schema = cluster.jdbc.queryForObject("select current_schema", String.class);
      cluster.jdbc.execute("grant usage on schema " + schema + " to " + user);
    }
    String url =
        cluster.url.replaceAll("user=durable&password=\\w+", "user=" + user + "&password=test");

    try (Instance app = new Instance(url)) {
      assertThatThrownBy(() -> app.start(Billing.class))
          .hasMessageContainingAll("cannot be used", "Grant SELECT, INSERT, UPDATE and DELETE");
    }
  }

  @Test
  void timesDoNotDependOnTheZoneOfTheDriverOrTheServer() {
    assumeTrue(Cluster.isInnoDb());
    String url = cluster.url + "&connectionTimeZone=America/New_York&preserveInstants=true";
    try (Instance app = new Instance(url, "durable.max-attempts=1").start(Billing.class)) {
      app.billing()
          .then(account -> {
            throw new IOException("declined");
          });
      Instant before = Instant.now().minusMillis(1);
      app.billing().charge("ada");

      eventually().until(() -> app.dead().count("billing") == 1);
      assertThat(app.dead().list("billing", 1).get(0).enqueuedAt())
          .isBetween(before, Instant.now());
      assertThat(cluster.rows("abs(timestampdiff(minute, enqueued_at, utc_timestamp())) < 2"))
          .isOne();
    }
  }

  @Test
  void aConnectionThatWouldLoseTextOrClaimsStopsTheStart() {
    assumeTrue(Cluster.isInnoDb());
    boolean mySql = Cluster.PRODUCT.equals("mysql");
    try (Instance app =
        new Instance(cluster.url + (mySql ? "&characterEncoding=latin1" : "&useBulkStmts=true"))) {
      assertThatThrownBy(() -> app.start(Billing.class))
          .hasMessageContaining(mySql ? "utf8mb4" : "useBulkStmts");
    }
  }
}
