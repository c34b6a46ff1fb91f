package io.github.executorguard.internal.boot.durable.transaction;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.support.TransactionSynchronizationManager.hasResource;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Finds the transaction manager whose transactions JDBC code on the data source takes part in. */
public final class TransactionManagers {
  private TransactionManagers() {}

  public static PlatformTransactionManager find(ListableBeanFactory beans, DataSource dataSource) {
    ObjectProvider<PlatformTransactionManager> managers =
        beans.getBeanProvider(PlatformTransactionManager.class);
    List<PlatformTransactionManager> candidates =
        Stream.concat(Stream.ofNullable(managers.getIfUnique()), managers.orderedStream()).toList();
    if (candidates.isEmpty()) {
      return new DataSourceTransactionManager(dataSource);
    }
    for (PlatformTransactionManager candidate : candidates) {
      if (binds(candidate, dataSource)) {
        return candidate;
      }
    }
    throw new StartupException(
        "None of the transaction managers shares its transactions with JDBC code on the DataSource"
            + " that stores @Durable calls",
        "@Durable needs a JDBC or JPA transaction manager for the application's DataSource: add one");
  }

  /** Whether a further manager is on the data source. One for another resource is not tried. */
  static boolean isOn(PlatformTransactionManager manager, DataSource dataSource) {
    Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(manager), manager);
    return (target instanceof ResourceTransactionManager owner
            && dataSource.equals(owner.getResourceFactory()))
        || (dataSource.equals(JpaTransactions.dataSourceOf(target)) && binds(manager, dataSource));
  }

  private static boolean binds(PlatformTransactionManager manager, DataSource dataSource) {
    TransactionTemplate trial = new TransactionTemplate(manager);
    trial.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);
    return Boolean.TRUE.equals(trial.execute(status -> hasResource(dataSource)));
  }
}
