executor-guard:
  pools:
    shared:
      core-size: 30
      max-size: 60
      queue-capacity: 60
      growth: threads-first
    routing:
      core-size: 45
      max-size: 90
      queue-capacity: 90
      growth: threads-first
