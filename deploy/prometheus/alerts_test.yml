# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: a dead worker
    interval: 1m
    input_series:
      - {series: 'up{job="crosstrace-merge"}', values: 1+0x4 0+0x9}
    alert_rule_test:
      - {eval_time: 6m, alertname: CrosstraceServiceDown, exp_alerts: []}
      - eval_time: 9m
        alertname: CrosstraceServiceDown
        exp_alerts:
          - exp_labels: {severity: warning, job: crosstrace-merge}
            exp_annotations: {summary: crosstrace-merge does not answer}
  - name: a lost database
    interval: 1m
    input_series:
      - {series: 'crosstrace_database_up{job="crosstrace-gateway"}', values: 1+0x4 0+0x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: CrosstraceDatabaseAway, exp_alerts: []}
      - eval_time: 9m
        alertname: CrosstraceDatabaseAway
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No gateway can reach the database}
  - name: a stage that stops, beside one that is only busy
    interval: 1m
    input_series:
      - {series: 'crosstrace_queue_depth{stage="retrieval"}', values: 9+0x30}
      - {series: 'crosstrace_tasks_total{stage="retrieval",outcome="done"}', values: 0+60x9 540+0x20}
      - {series: 'crosstrace_queue_depth{stage="merge"}', values: 9+0x30}
      - {series: 'crosstrace_tasks_total{stage="merge",outcome="done"}', values: 0+60x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: CrosstraceStageStalled, exp_alerts: []}
      - eval_time: 25m
        alertname: CrosstraceStageStalled
        exp_alerts:
          - exp_labels: {severity: critical, stage: retrieval}
            exp_annotations: {summary: retrieval has work and finishes none}
  - name: an old job
    interval: 1m
    input_series:
      - {series: 'crosstrace_oldest_job_seconds', values: 0+60x45}
    alert_rule_test:
      - {eval_time: 30m, alertname: CrosstraceJobsWaiting, exp_alerts: []}
      - eval_time: 40m
        alertname: CrosstraceJobsWaiting
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A job has waited for over half an hour}
  - name: an outage of the index
    interval: 1m
    input_series:
      - {series: 'crosstrace_tasks_total{stage="retrieval",outcome="retried"}', values: 0+0x9 0+100x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: CrosstraceTasksRetrying, exp_alerts: []}
      - eval_time: 20m
        alertname: CrosstraceTasksRetrying
        exp_alerts:
          - exp_labels: {severity: warning, stage: retrieval}
            exp_annotations: {summary: retrieval keeps putting tasks off}
  - name: a failed job, beside bad files
    interval: 1m
    input_series:
      - {series: 'crosstrace_tasks_total{stage="merge",outcome="failed"}', values: 0+0x9 1+0x9}
      - {series: 'crosstrace_tasks_total{stage="extraction",outcome="failed"}', values: 0+5x20}
    alert_rule_test:
      - {eval_time: 8m, alertname: CrosstraceJobsFailing, exp_alerts: []}
      - eval_time: 12m
        alertname: CrosstraceJobsFailing
        exp_alerts:
          - exp_labels: {severity: warning, stage: merge}
            exp_annotations: {summary: Jobs are failing in merge}
  - name: server errors
    interval: 1m
    input_series:
      - {series: 'crosstrace_requests_total{status="200"}', values: 0+100x30}
      - {series: 'crosstrace_requests_total{status="503"}', values: 0+0x9 0+50x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: CrosstraceGatewayErrors, exp_alerts: []}
      - eval_time: 22m
        alertname: CrosstraceGatewayErrors
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Over 5% of requests get a server error}
