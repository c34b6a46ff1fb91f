package io.github.executorguard.samples.durable;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class EvidenceTests {
  @Test
  void seesEveryKindOfFault() {
    try (SingleConnectionDataSource database =
        new SingleConnectionDataSource("jdbc:h2:mem:", true)) {
      JdbcTemplate jdbc = new JdbcTemplate(database);
      jdbc.execute(
          """
          create table orders (id integer) as values (1), (2), (3);
          create table charges (id integer) as values (1), (2), (2), (9);
          create table entries (id integer, previous integer) as values (1, 0), (2, 0), (7, 1), (8, 0);
          create table durable_billing_executor (id integer) as values (3);
          """);
      Evidence evidence = new Evidence();
      evidence.committed(1);
      evidence.committed(1);
      evidence.started(-10, "a");
      evidence.started(2, "b");
      evidence.started(2, "c");

      assertThat(evidence.faults(jdbc, 4).values()).hasSize(10).containsOnly(1L);
    }
  }
}
