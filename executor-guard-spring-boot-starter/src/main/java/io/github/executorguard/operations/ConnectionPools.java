package io.github.executorguard.operations;

import java.util.OptionalInt;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Asks the application's connection pool for its size. Needs Boot's JDBC support. */
final class ConnectionPools {
  private ConnectionPools() {}

  /** Returns the size of the only or primary data source, if Boot knows its kind of pool. */
  static OptionalInt size(BeanFactory beans) {
    DataSource dataSource = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (dataSource == null) {
      return OptionalInt.empty();
    }
    DataSourcePoolMetadata pool =
        new CompositeDataSourcePoolMetadataProvider(
                beans.getBeanProvider(DataSourcePoolMetadataProvider.class).stream().toList())
            .getDataSourcePoolMetadata(dataSource);
    Integer max = pool == null ? null : pool.getMax();
    return max == null || max <= 0 ? OptionalInt.empty() : OptionalInt.of(max);
  }
}
