apiVersion: 1
datasources:
  - {name: Prometheus, uid: crosstrace, type: prometheus, access: proxy, url: "http://prometheus:9090"}
