apiVersion: 1
providers:
  - {name: Crosstrace, type: file, options: {path: /etc/grafana/dashboards}}
