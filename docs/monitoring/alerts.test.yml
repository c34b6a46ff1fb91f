# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: Lasting losses of any kind alert; a trickle, one burst and an idle pool do not
    interval: 1m
    input_series:
      - series: executor_guard_submitted_total{job="app", instance="a", name="losing"}
        values: 0+1000x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="losing", outcome="dropped", reason="full"}
        values: 0+10x15 150x14
      - series: executor_guard_tasks_total{job="app", instance="a", name="losing", outcome="abandoned", reason="timeout"}
        values: 0+10x15 150x14
      - series: executor_guard_tasks_total{job="app", instance="a", name="losing", outcome="completed", reason="none"}
        values: 0+980x30
      - series: executor_guard_submitted_total{job="app", instance="a", name="trickle"}
        values: 0+1000x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="trickle", outcome="rejected", reason="full"}
        values: 0+5x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="trickle", outcome="failed", reason="none"}
        values: 0+995x30
      - series: executor_guard_submitted_total{job="app", instance="a", name="burst"}
        values: 0+1000x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="burst", outcome="dropped", reason="full"}
        values: 0x7 900x22
      - series: executor_guard_submitted_total{job="app", instance="a", name="idle"}
        values: 50x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="idle", outcome="dropped", reason="full"}
        values: 50x30
    alert_rule_test:
      - alertname: PoolLosingTasks
        eval_time: 5m
        exp_alerts: []
      - alertname: PoolLosingTasks
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: app, instance: a, name: losing}
            exp_annotations:
              summary: Pool losing on a loses 2% of its tasks.
              description: Read its diagnosis at /actuator/executorguard before you add threads.
      - alertname: PoolLosingTasks
        eval_time: 25m
        exp_alerts: []

  - name: Failures are a share of the tasks that ran, however many were dropped
    interval: 1m
    input_series:
      - series: executor_guard_tasks_total{job="app", instance="a", name="failing", outcome="failed", reason="none"}
        values: 0+10x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="failing", outcome="completed", reason="none"}
        values: 0+90x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="failing", outcome="dropped", reason="full"}
        values: 0+5000x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="sound", outcome="failed", reason="none"}
        values: 0+4x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="sound", outcome="completed", reason="none"}
        values: 0+96x30
    alert_rule_test:
      - alertname: PoolTasksFailing
        eval_time: 9m
        exp_alerts: []
      - alertname: PoolTasksFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: app, instance: a, name: failing}
            exp_annotations:
              summary: In pool failing on a, 10% of the tasks throw.
              description: Look at what the tasks call. More threads will not help.

  - name: A standing queue alerts; a spike and a queue that was resized to nothing do not
    interval: 1m
    input_series:
      - series: executor_guard_queue_size{job="app", instance="a", name="standing"}
        values: 90x30
      - series: executor_guard_queue_capacity{job="app", instance="a", name="standing"}
        values: 100x30
      - series: executor_guard_queue_size{job="app", instance="a", name="spike"}
        values: 0x7 100 100 100 0x19
      - series: executor_guard_queue_capacity{job="app", instance="a", name="spike"}
        values: 100x30
      - series: executor_guard_queue_size{job="app", instance="a", name="handoff"}
        values: 3x30
      - series: executor_guard_queue_capacity{job="app", instance="a", name="handoff"}
        values: 0x30
    alert_rule_test:
      - alertname: PoolQueueNearlyFull
        eval_time: 4m
        exp_alerts: []
      - alertname: PoolQueueNearlyFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: app, instance: a, name: standing}
            exp_annotations:
              summary: The queue of pool standing on a stands at 90% of its capacity.
              description: Every task waits, and there is little room for a burst.

  - name: A stall shows with or without a queue; idle, busy and one long task are no stall
    interval: 1m
    input_series:
      - series: executor_guard_run_seconds_count{job="app", instance="a", name="stuck"}
        values: 0+60x5 300x24
      - series: executor_guard_queue_size{job="app", instance="a", name="stuck"}
        values: 7x30
      - series: executor_guard_run_milliseconds_count{job="app", instance="a", name="handoff"}
        values: 0+60x5 300x24
      - series: executor_guard_queue_size{job="app", instance="a", name="handoff"}
        values: 0x30
      - series: executor_guard_active{job="app", instance="a", name="handoff"}
        values: 2x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="handoff", outcome="rejected", reason="full"}
        values: 0+60x30
      - series: executor_guard_run_seconds_count{job="app", instance="a", name="idle"}
        values: 300x30
      - series: executor_guard_queue_size{job="app", instance="a", name="idle"}
        values: 0x30
      - series: executor_guard_run_seconds_count{job="app", instance="a", name="busy"}
        values: 0+1x30
      - series: executor_guard_queue_size{job="app", instance="a", name="busy"}
        values: 7x30
      - series: executor_guard_run_seconds_count{job="app", instance="a", name="long"}
        values: 300x30
      - series: executor_guard_queue_size{job="app", instance="a", name="long"}
        values: 0x30
      - series: executor_guard_active{job="app", instance="a", name="long"}
        values: 1x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="long", outcome="rejected", reason="full"}
        values: 4x30
    alert_rule_test:
      - alertname: PoolStalled
        eval_time: 10m
        exp_alerts: []
      - alertname: PoolStalled
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: app, instance: a, name: stuck}
            exp_annotations:
              summary: Pool stuck on a has work held up and finishes none.
              description: Read its running tasks at /actuator/executorguard. See docs/runbook.md#stuck-tasks.
          - exp_labels: {severity: critical, job: app, instance: a, name: handoff}
            exp_annotations:
              summary: Pool handoff on a has work held up and finishes none.
              description: Read its running tasks at /actuator/executorguard. See docs/runbook.md#stuck-tasks.

  - name: One stuck task alerts in either unit, until it ends; slow tasks and a pool of loops do not
    interval: 1m
    input_series:
      - series: executor_guard_running_oldest_age_seconds{job="app", instance="a", name="stuck"}
        values: 0+60x20 0x9
      - series: executor_guard_tasks_total{job="app", instance="a", name="stuck", outcome="completed", reason="none"}
        values: 0+100x30
      - series: executor_guard_running_oldest_age_milliseconds{job="app", instance="a", name="pushed"}
        values: 0+60000x20 0x9
      - series: executor_guard_tasks_total{job="app", instance="a", name="pushed", outcome="completed", reason="none"}
        values: 1x30
      - series: executor_guard_running_oldest_age_milliseconds{job="app", instance="a", name="slow"}
        values: 300000x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="slow", outcome="completed", reason="none"}
        values: 0+1x30
      - series: executor_guard_running_oldest_age_seconds{job="app", instance="a", name="loops"}
        values: 0+60x30
      - series: executor_guard_tasks_total{job="app", instance="a", name="loops", outcome="completed", reason="none"}
        values: 0x30
    alert_rule_test:
      - alertname: PoolTaskStuck
        eval_time: 10m
        exp_alerts: []
      - alertname: PoolTaskStuck
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: app, instance: a, name: stuck}
            exp_annotations:
              summary: A task of pool stuck on a has run for 15m 0s.
              description: Read its running tasks at /actuator/executorguard. See docs/runbook.md#stuck-tasks.
          - exp_labels: {severity: warning, job: app, instance: a, name: pushed}
            exp_annotations:
              summary: A task of pool pushed on a has run for 15m 0s.
              description: Read its running tasks at /actuator/executorguard. See docs/runbook.md#stuck-tasks.
      - alertname: PoolTaskStuck
        eval_time: 25m
        exp_alerts: []

  - name: Instances that share a table raise one alert between them
    interval: 1m
    input_series:
      - series: executor_guard_durable_oldest_age_seconds{job="app", instance="a", name="billing"}
        values: 0+60x30
      - series: executor_guard_durable_oldest_age_milliseconds{job="app", instance="a", name="mail"}
        values: 0+60000x30
      - series: executor_guard_durable_oldest_age_milliseconds{job="app", instance="b", name="billing"}
        values: 0+60000x30
      - series: executor_guard_durable_dead{job="app", instance="a", name="billing"}
        values: 0x9 3x20
      - series: executor_guard_durable_dead{job="app", instance="b", name="billing"}
        values: 0x9 3x20
    alert_rule_test:
      - alertname: DurableBacklogOld
        eval_time: 20m
        exp_alerts: []
      - alertname: DurableBacklogOld
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: app, name: billing}
            exp_annotations:
              summary: The oldest stored call of pool billing has waited 25m 0s.
              description: Nothing is lost. The pool is too small, or a call keeps failing.
          - exp_labels: {severity: warning, job: app, name: mail}
            exp_annotations:
              summary: The oldest stored call of pool mail has waited 25m 0s.
              description: Nothing is lost. The pool is too small, or a call keeps failing.
      - alertname: DurableWorkDead
        eval_time: 9m
        exp_alerts: []
      - alertname: DurableWorkDead
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: app, name: billing}
            exp_annotations:
              summary: Pool billing has given up on 3 of its stored calls.
              description: They are kept, and will not run until you retry them.
