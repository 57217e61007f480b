# What every Deployment's pods share.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      automountServiceAccountToken: false
      # A Service named crosstrace would otherwise set variables that look like settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: crosstrace
          image: crosstrace
          envFrom: [{secretRef: {name: crosstrace}}]
          ports: [{name: http, containerPort: 8000}]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          startupProbe: {tcpSocket: {port: http}, periodSeconds: 5, failureThreshold: 30}
          livenessProbe: {tcpSocket: {port: http}, periodSeconds: 20}
          volumeMounts: [{name: models, mountPath: /models}, {name: tmp, mountPath: /tmp}]
      volumes:
        - {name: models, persistentVolumeClaim: {claimName: crosstrace-models}}
        - {name: tmp, emptyDir: {}}
