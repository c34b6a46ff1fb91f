package io.github.executorguard.operations;

import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Asks the application's connection pools for their size. Needs Boot's JDBC support. */
final class ConnectionPools {
  private ConnectionPools() {}

  /**
   * Returns the size of the only or primary data source, or else the largest size among them all,
   * as far as Boot knows their kinds of pool.
   */
  static OptionalInt size(BeanFactory beans) {
    ObjectProvider<DataSource> all = beans.getBeanProvider(DataSource.class);
    DataSource primary = all.getIfUnique();
    List<DataSource> candidates = primary != null ? List.of(primary) : all.stream().toList();
    DataSourcePoolMetadataProvider metadata =
        new CompositeDataSourcePoolMetadataProvider(
            beans.getBeanProvider(DataSourcePoolMetadataProvider.class).stream().toList());
    return candidates.stream()
        .map(metadata::getDataSourcePoolMetadata)
        .filter(Objects::nonNull)
        .map(DataSourcePoolMetadata::getMax)
        .filter(max -> max != null && max > 0)
        .mapToInt(Integer::intValue)
        .max();
  }
}
