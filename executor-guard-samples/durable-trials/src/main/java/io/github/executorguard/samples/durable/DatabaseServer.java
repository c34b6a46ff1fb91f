package io.github.executorguard.samples.durable;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The throw-away server that the with-database script started. */
record DatabaseServer(String url, String control) {
  static DatabaseServer withEmptySchema() {
    String url = System.getenv("DURABLE_TEST_URL");
    String control = System.getenv("DURABLE_TEST_CTL");
    if (url == null || control == null) {
      throw new IllegalStateException("Run this trial through durable-trials/with-database.");
    }
    DatabaseServer server = new DatabaseServer(url, control);
    server
        .jdbc()
        .execute("drop schema if exists trial" + (server.isPostgresql() ? " cascade" : ""));
    server.jdbc().execute("create schema trial");
    return new DatabaseServer(
        server.isPostgresql()
            ? url + "&currentSchema=trial&reWriteBatchedInserts=true"
            : url.replace("/durable?", "/trial?"),
        control);
  }

  boolean isPostgresql() {
    return url.startsWith("jdbc:postgresql:");
  }

  /** Opens a connection for each statement. */
  JdbcTemplate jdbc() {
    return new JdbcTemplate(new DriverManagerDataSource(url));
  }

  HikariDataSource connections(int size) {
    HikariDataSource connections = new HikariDataSource();
    connections.setJdbcUrl(url);
    connections.setMaximumPoolSize(size);
    return connections;
  }

  /** Ends the server without a checkpoint, so that it comes back through crash recovery. */
  void crashAndRestart() throws IOException, InterruptedException {
    Commands.run(control, "kill");
    Commands.run(control, "start");
  }
}
