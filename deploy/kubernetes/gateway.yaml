apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-gateway}
spec:
  replicas: 2
  selector: {matchLabels: {app: crosstrace-gateway}}
  template:
    metadata: {labels: {app: crosstrace-gateway}}
    spec:
      initContainers:
        - name: migrate
          image: crosstrace
          args: [migrate]
          envFrom: [{secretRef: {name: crosstrace}}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      containers:
        - name: crosstrace
          args: [gateway, --host, 0.0.0.0]
          resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 2Gi}}
          # Not /readyz: while the index or the queue is away, a gateway still accepts jobs.
          readinessProbe: {httpGet: {path: /healthz, port: http}}
---
apiVersion: v1
kind: Service
metadata: {name: crosstrace}
spec:
  selector: {app: crosstrace-gateway}
  ports: [{name: http, port: 80, targetPort: http}]
