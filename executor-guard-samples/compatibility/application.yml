executor-guard:
  profiles:
    dropping:
      rejection: drop
      virtual-threads: ${spring.threads.virtual.enabled:false}
  pools:
    usageExecutor:
      profile: dropping
      core-size: 2
      max-size: 5
      queue-capacity: 100
      dropped-counter: llm.usage.async.dropped
    wide-pool:
      profile: dropping
      core-size: 45
      max-size: 90
      queue-capacity: 90
      dropped-counter: wide.dropped
    깊은.풀:
      profile: dropping
      core-size: 5
      max-size: 20
      queue-capacity: 2147483647
      dropped-counter: deep.dropped
    single:
      core-size: 1
      queue-capacity: 0
    resized:
      core-size: 1
      max-size: 4
    timed:
      core-size: 1
      timeout: 2s
      interrupt-on-timeout: false
    jobs:
      core-size: 2

server:
  address: 127.0.0.1
  port: 0

management:
  endpoints.web.exposure.include: health, executorguard
  endpoint.executorguard.access: unrestricted
  endpoint.health.show-details: always
