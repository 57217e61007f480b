# docs/operations.md says what to do about each.
groups:
  - name: crosstrace
    rules:
      - alert: CrosstraceServiceDown
        expr: up{job=~"crosstrace-.+"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.job }} does not answer"}
      - alert: CrosstraceDatabaseAway
        # Also fires when no gateway is left to say so.
        expr: absent(crosstrace_database_up == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No gateway can reach the database}
      - alert: CrosstraceStageStalled
        expr: >-
          max by (stage) (crosstrace_queue_depth) > 0
          unless sum by (stage) (rate(crosstrace_tasks_total{outcome!="retried"}[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.stage }} has work and finishes none"}
      - alert: CrosstraceJobsWaiting
        expr: max(crosstrace_oldest_job_seconds) > 1800
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A job has waited for over half an hour}
      - alert: CrosstraceTasksRetrying
        expr: sum by (stage) (rate(crosstrace_tasks_total{outcome="retried"}[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.stage }} keeps putting tasks off"}
      - alert: CrosstraceJobsFailing
        # Extraction's failures are files that people sent, which is no fault of the service.
        expr: sum by (stage) (increase(crosstrace_tasks_total{outcome="failed",stage!="extraction"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Jobs are failing in {{ $labels.stage }}"}
      - alert: CrosstraceGatewayErrors
        expr: sum(rate(crosstrace_requests_total{status=~"5.."}[5m])) / sum(rate(crosstrace_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Over 5% of requests get a server error}
