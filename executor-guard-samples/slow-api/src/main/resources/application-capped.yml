spring.config.import: classpath:application-fair.yml
executor-guard.pools.shared.max-threads-per-key: 50
