# One copy of the models for all pods, so that they agree on every term.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: crosstrace-models}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 6Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: crosstrace-models}
spec:
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
      containers:
        - name: prepare
          image: crosstrace
          args: [prepare]
          resources: {requests: {cpu: "2", memory: 6Gi}}
          volumeMounts: [{name: models, mountPath: /models}]
      volumes:
        - {name: models, persistentVolumeClaim: {claimName: crosstrace-models}}
