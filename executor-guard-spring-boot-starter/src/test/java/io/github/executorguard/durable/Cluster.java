package io.github.executorguard.durable;

import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.FileSystemUtils;

/**
 * A new database for each test, and the application instances on it. It is a file of H2's, or a
 * schema in the PostgreSQL database whose URL is in the variable {@code POSTGRESQL_URL}.
 */
final class Cluster implements BeforeEachCallback, AfterEachCallback {
  /** Stops H2 from reusing a query's result, which can lag another connection's commit. */
  private static final String FRESH = "random() >= 0";

  static final String TABLE = "durable_billing";
  private static final String POSTGRESQL_URL = System.getenv("POSTGRESQL_URL");

  private final List<Instance> instances = new CopyOnWriteArrayList<>();
  private final List<CountDownLatch> gates = new CopyOnWriteArrayList<>();
  private final String schema = "test_" + UUID.randomUUID().toString().replace("-", "");
  private Path folder;
  private SingleConnectionDataSource connection;

  String url;

  /** Sees only what has been committed. */
  JdbcTemplate jdbc;

  static boolean isPostgresql() {
    return POSTGRESQL_URL != null;
  }

  static ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofSeconds(30))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10));
  }

  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    folder = Files.createTempDirectory("durable");
    url =
        isPostgresql()
            ? POSTGRESQL_URL
                + (POSTGRESQL_URL.contains("?") ? "&" : "?")
                + "currentSchema="
                + schema
            : "jdbc:h2:file:" + folder.resolve("db");
    connection = new SingleConnectionDataSource(url, true);
    jdbc = new JdbcTemplate(connection);
    if (isPostgresql()) {
      jdbc.execute("create schema " + schema);
    }
    // No unique key, so that work done twice shows.
    jdbc.execute("create table charges (account varchar(100))");
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    gates.forEach(CountDownLatch::countDown);
    instances.forEach(Instance::close);
    if (isPostgresql()) {
      jdbc.execute("drop schema " + schema + " cascade");
    }
    connection.destroy();
    FileSystemUtils.deleteRecursively(folder);
  }

  /** Prepares an instance. A setting's key is relative to {@code executor-guard}. */
  Instance instance(String... settings) {
    Instance instance = new Instance(url, settings);
    instances.add(instance);
    return instance;
  }

  /** Starts an instance with the {@link Billing} bean. */
  Instance start(String... settings) {
    return instance(settings).start(Billing.class);
  }

  /** A latch that opens at the end of the test, if not before. */
  CountDownLatch gate() {
    CountDownLatch gate = new CountDownLatch(1);
    gates.add(gate);
    return gate;
  }

  List<String> charged() {
    return jdbc.queryForList("select account from charges where " + FRESH, String.class);
  }

  int rows() {
    return rows("true");
  }

  int rows(String condition) {
    return jdbc.queryForObject(
        "select count(*) from " + TABLE + " where " + FRESH + " and (" + condition + ")",
        Integer.class);
  }

  Map<String, Object> onlyRow() {
    return jdbc.queryForMap("select * from " + TABLE + " where " + FRESH);
  }

  void awaitEmpty() {
    eventually().until(() -> rows() == 0);
  }

  /** Stores a call as another instance or release would have. */
  void store(String name, String data) {
    jdbc.update(
        "insert into "
            + TABLE
            + " (task_instance, task_name, task_data, execution_time, enqueued_at)"
            + " values (?, ?, ?, current_timestamp, current_timestamp)",
        UUID.randomUUID().toString(),
        name,
        data);
  }
}
