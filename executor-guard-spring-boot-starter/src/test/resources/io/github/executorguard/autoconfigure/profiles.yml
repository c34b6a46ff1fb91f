executor-guard.pools.a: {core-size: 1, queue-capacity: 10}
---
spring.config.activate.on-profile: large
executor-guard.pools.a.core-size: 4
---
spring.config.activate.on-profile: other
executor-guard.pools.a.queue-capacity: 99
