package io.github.executorguard.internal.boot.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.util.OptionalInt;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.util.ClassUtils;

/** Reads the size of the application's connection pools, without starting them. */
public final class ConnectionPools {
  private ConnectionPools() {}

  /** Returns the size of the only or primary data source, or else the largest known size. */
  public static OptionalInt size(BeanFactory beans) {
    ObjectProvider<DataSource> all = beans.getBeanProvider(DataSource.class);
    DataSource primary = all.getIfUnique();
    return (primary != null ? Stream.of(primary) : all.stream())
        .flatMapToInt(dataSource -> sizeOf(dataSource, beans).stream())
        .max();
  }

  /** Returns the size of a HikariCP pool, or of another kind for which Boot has metadata. */
  public static OptionalInt sizeOf(DataSource dataSource, BeanFactory beans) {
    int size = isPresent("com.zaxxer.hikari.HikariDataSource") ? HikariSize.of(dataSource) : 0;
    if (size <= 0 && isPresent("org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata")) {
      size = MetadataSize.of(dataSource, beans);
    }
    return size > 0 ? OptionalInt.of(size) : OptionalInt.empty();
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, ConnectionPools.class.getClassLoader());
  }

  /** Works in an application that excludes Boot's DataSource auto-configuration, too. */
  private static final class HikariSize {
    static int of(DataSource dataSource) {
      try {
        return dataSource.isWrapperFor(HikariDataSource.class)
            ? dataSource.unwrap(HikariDataSource.class).getMaximumPoolSize()
            : 0;
      } catch (SQLException | RuntimeException noTarget) {
        return 0; // a routing data source may have no target outside a request
      }
    }
  }

  private static final class MetadataSize {
    static int of(DataSource dataSource, BeanFactory beans) {
      return beans.getBeanProvider(DataSourcePoolMetadataProvider.class).stream()
          .flatMap(provider -> Stream.ofNullable(provider.getDataSourcePoolMetadata(dataSource)))
          .flatMap(metadata -> Stream.ofNullable(metadata.getMax()))
          .findFirst()
          .orElse(0);
    }
  }
}
