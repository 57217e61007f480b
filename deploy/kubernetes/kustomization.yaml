# Needs KEDA, the three servers, a Prometheus, and a Secret named crosstrace: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [gateway.yaml, workers.yaml, scaling.yaml, models.yaml]
images:
  - {name: crosstrace, newName: crosstrace, newTag: 0.1.0}
patches:
  - path: pod.yaml
    target: {kind: Deployment}
  - path: scaler.yaml
    target: {kind: ScaledObject}
