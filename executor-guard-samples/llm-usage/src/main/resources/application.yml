executor-guard:
  pools:
    usageExecutor:
      core-size: 2
      max-size: 5
      queue-capacity: 100
      rejection: drop
      dropped-counter: llm.usage.async.dropped
      uses-datasource: true
    billingExecutor:
      core-size: 2
      uses-datasource: true
  durable.initialize-schema: always

sample:
  batching: false
  database-delay: 50ms
  data: ./target/data

server:
  address: 127.0.0.1

spring:
  application.name: llm-usage
  main.banner-mode: off
  mvc.problemdetails.enabled: true
  sql.init.mode: always
  datasource:
    # async: an interrupt, which a timeout or a shutdown sends, would close a plain H2 file.
    # DB_CLOSE_ON_EXIT: H2's own shutdown hook would close the database under the draining pools.
    url: jdbc:h2:async:${sample.data}/llm-usage;DB_CLOSE_ON_EXIT=FALSE
    hikari.maximum-pool-size: 20

management:
  endpoints.web.exposure.include: health, metrics, prometheus, executorguard
  # Lets the console resize the pool. Anyone who can reach the server can, so it stays on loopback.
  endpoint.executorguard.access: unrestricted
  metrics.distribution.percentiles-histogram:
    executor.guard.wait: true
    executor.guard.run: true
