routing-pool: shared
executor-guard:
  pools:
    shared:
      core-size: 30
      max-size: 60
      queue-capacity: 60
      growth: threads-first
      fair: true
