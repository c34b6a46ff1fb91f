package io.github.executorguard.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import jakarta.persistence.EntityManager;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class JpaTests {
  @Test
  void aTransactionThatATaskLeavesOpenIsRolledBackAndFreesItsConnection() throws Exception {
    try (HikariDataSource connections = new HikariDataSource()) {
      connections.setJdbcUrl("jdbc:h2:mem:left-open");
      JdbcTemplate jdbc = new JdbcTemplate(connections);
      jdbc.execute("create table notes (id int)");
      LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
      factory.setDataSource(connections);
      factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
      factory.setPackagesToScan("no.entities");
      factory.afterPropertiesSet();
      JpaTransactionManager manager = new JpaTransactionManager(factory.getObject());
      EntityManager entities =
          SharedEntityManagerCreator.createSharedEntityManager(factory.getObject());
      GuardedExecutor pool = new GuardedExecutor(PoolProfile.builder("work").coreSize(1).build());

      pool.execute(() -> {
        manager.getTransaction(TransactionDefinition.withDefaults());
        entities.createNativeQuery("insert into notes values (1)").executeUpdate();
      });
      pool.submit(() ->
              new TransactionTemplate(manager)
                  .execute(status ->
                      entities.createNativeQuery("insert into notes values (2)").executeUpdate()))
          .get();

      assertThat(jdbc.queryForList("select id from notes", Integer.class)).containsExactly(2);
      assertThat(connections.getHikariPoolMXBean().getActiveConnections()).isZero();
      pool.shutdown();
      factory.destroy();
    }
  }
}
