package io.github.executorguard.samples.durable;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The throw-away server that the with-postgresql script started. */
record Postgresql(String url, String control) {
  static Postgresql withEmptySchema() {
    String url = System.getenv("POSTGRESQL_URL");
    String control = System.getenv("POSTGRESQL_CTL");
    if (url == null || control == null) {
      throw new IllegalStateException("Run this trial through durable-trials/with-postgresql.");
    }
    Postgresql server =
        new Postgresql(url + "&currentSchema=trial&reWriteBatchedInserts=true", control);
    server.jdbc().execute("drop schema if exists trial cascade; create schema trial");
    return server;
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
    Commands.run(control, "restart", "-m", "immediate");
  }
}
