package io.github.executorguard.durable;

import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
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
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.FileSystemUtils;

/**
 * A new database for each test, and the application instances on it. It is a file of H2's, or a
 * schema on the server whose URL is in the variable {@code DURABLE_TEST_URL}.
 */
final class Cluster implements BeforeEachCallback, AfterEachCallback {
  /** Stops H2 from reusing a query's result, which can lag another connection's commit. */
  private static final String FRESH =
      System.getenv("DURABLE_TEST_URL") == null ? "random() >= 0" : "true";

  static final String TABLE = "durable_billing";
  private static final String SERVER = System.getenv("DURABLE_TEST_URL");

  /** As in a JDBC URL. */
  static final String PRODUCT = SERVER == null ? "h2" : SERVER.split(":", -1)[1];

  /** As in the names of the schema's files. */
  static final String SCRIPTS = isInnoDb() ? "mysql" : PRODUCT;

  private final List<Instance> instances = new CopyOnWriteArrayList<>();
  private final List<CountDownLatch> gates = new CopyOnWriteArrayList<>();
  private final List<String> schemas = new ArrayList<>();
  private Path folder;
  private SingleConnectionDataSource connection;

  String url;

  /** Sees only what has been committed. */
  JdbcTemplate jdbc;

  static boolean isPostgresql() {
    return PRODUCT.equals("postgresql");
  }

  static boolean isH2() {
    return SERVER == null;
  }

  static boolean isInnoDb() {
    return !isH2() && !isPostgresql();
  }

  /** The present time, as an expression that the table's times can be compared with. */
  static String now() {
    return isInnoDb() ? "utc_timestamp(6)" : "current_timestamp";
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
    url = newSchema();
    connection = new SingleConnectionDataSource(url, true);
    jdbc = new JdbcTemplate(connection);
    // No unique key, so that work done twice shows.
    jdbc.execute("create table charges (account varchar(100))");
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    gates.forEach(CountDownLatch::countDown);
    instances.forEach(Instance::close);
    if (!isH2()) {
      schemas.forEach(
          name -> jdbc.execute("drop schema " + name + (isPostgresql() ? " cascade" : "")));
    }
    connection.destroy();
    FileSystemUtils.deleteRecursively(folder);
  }

  /** Creates an empty schema, and returns its URL. */
  String newSchema() {
    String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    if (isH2()) {
      return "jdbc:h2:file:" + folder.resolve(name);
    }
    new JdbcTemplate(new DriverManagerDataSource(SERVER))
        .execute("create schema " + name + (isInnoDb() ? " character set utf8mb4" : ""));
    schemas.add(name);
    return isPostgresql()
        ? SERVER + "&currentSchema=" + name
        : SERVER.replace("/durable?", "/" + name + "?");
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
    return rowsIn(TABLE, condition);
  }

  int rowsIn(String table, String condition) {
    return jdbc.queryForObject(
        "select count(*) from " + table + " where " + FRESH + " and (" + condition + ")",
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
            + " values (?, ?, ?, %s, %s)".formatted(now(), now()),
        UUID.randomUUID().toString(),
        name,
        data);
  }
}
