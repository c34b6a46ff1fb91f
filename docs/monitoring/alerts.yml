# Prometheus alert rules for executor-guard's meters. See ../meters.md.
# A time has two names: it is in seconds when scraped, and in milliseconds when it arrives by OTLP.
groups:
  - name: executor-guard
    rules:
      - alert: PoolLosingTasks
        expr: |
          sum without (outcome, reason) (rate(executor_guard_tasks_total{reason!="none"}[5m]))
            / rate(executor_guard_submitted_total[5m])
            > 0.01
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Pool {{ $labels.name }} on {{ $labels.instance }} loses {{ $value | humanizePercentage }} of its tasks."
          description: Read its diagnosis at /actuator/executorguard before you add threads.

      - alert: PoolTasksFailing
        expr: |
          sum without (outcome, reason) (rate(executor_guard_tasks_total{outcome="failed"}[5m]))
            / sum without (outcome, reason) (rate(executor_guard_tasks_total{outcome=~"completed|failed"}[5m]))
            > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "In pool {{ $labels.name }} on {{ $labels.instance }}, {{ $value | humanizePercentage }} of the tasks throw."
          description: Look at what the tasks call. More threads will not help.

      - alert: PoolQueueNearlyFull
        expr: |
          avg_over_time(executor_guard_queue_size[2m])
            / (executor_guard_queue_capacity > 0)
            > 0.8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The queue of pool {{ $labels.name }} on {{ $labels.instance }} stands at {{ $value | humanizePercentage }} of its capacity."
          description: Every task waits, and there is little room for a burst.

      # A pool without a queue shows that work is held up by turning it away.
      - alert: PoolStalled
        expr: |
          (rate(executor_guard_run_seconds_count[3m]) or rate(executor_guard_run_milliseconds_count[3m])) == 0
            and (
              executor_guard_queue_size > 0
              or sum without (outcome, reason) (rate(executor_guard_tasks_total{reason!="none"}[3m])) > 0
                and executor_guard_active > 0
            )
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "Pool {{ $labels.name }} on {{ $labels.instance }} has work held up and finishes none."
          description: Read its running tasks at /actuator/executorguard. See docs/runbook.md#stuck-tasks.

      # A pool that has never finished a task is taken to run loops, as a listener container's does.
      - alert: PoolTaskStuck
        expr: |
          (executor_guard_running_oldest_age_seconds or executor_guard_running_oldest_age_milliseconds / 1000) > 600
            and sum without (outcome, reason) (executor_guard_tasks_total{outcome=~"completed|failed"}) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "A task of pool {{ $labels.name }} on {{ $labels.instance }} has run for {{ $value | humanizeDuration }}."
          description: Read its running tasks at /actuator/executorguard. See docs/runbook.md#stuck-tasks.

      # Every instance reports the table that they share, hence one alert for a job.
      - alert: DurableBacklogOld
        expr: |
          max by (namespace, job, name) (
            executor_guard_durable_oldest_age_seconds or executor_guard_durable_oldest_age_milliseconds / 1000
          ) > 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The oldest stored call of pool {{ $labels.name }} has waited {{ $value | humanizeDuration }}."
          description: Nothing is lost. The pool is too small, or a call keeps failing.

      - alert: DurableWorkDead
        expr: max by (namespace, job, name) (executor_guard_durable_dead) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Pool {{ $labels.name }} has given up on {{ $value }} of its stored calls."
          description: They are kept, and will not run until you retry them.
