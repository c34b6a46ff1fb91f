executor-guard:
  pools:
    usageExecutor:
      core-size: 2
      max-size: 5
      queue-capacity: 100
      rejection: drop
      dropped-counter: llm.usage.async.dropped
      uses-datasource: true

server:
  address: 127.0.0.1

spring:
  application.name: llm-usage
  main.banner-mode: off
  mvc.problemdetails.enabled: true
  # The database is an embedded H2 unless spring.datasource.url names a PostgreSQL one.
  sql.init.mode: always

management:
  endpoints.web.exposure.include: health, metrics, prometheus, executorguard
