# Each worker scales on the tasks of its own stage. scaler.yaml has the address of Prometheus.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: crosstrace-extraction}
spec:
  scaleTargetRef: {name: crosstrace-extraction}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        query: sum(max by (lane) (crosstrace_queue_depth{stage="extraction"}))
        threshold: "300"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: crosstrace-language-id}
spec:
  scaleTargetRef: {name: crosstrace-language-id}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        query: sum(max by (lane) (crosstrace_queue_depth{stage="language_id"}))
        threshold: "300"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: crosstrace-translation}
spec:
  scaleTargetRef: {name: crosstrace-translation}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        query: sum(max by (lane) (crosstrace_queue_depth{stage="translation"}))
        threshold: "300"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: crosstrace-indexing}
spec:
  scaleTargetRef: {name: crosstrace-indexing}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        query: sum(max by (lane) (crosstrace_queue_depth{stage="indexing"}))
        threshold: "300"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: crosstrace-retrieval}
spec:
  scaleTargetRef: {name: crosstrace-retrieval}
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        query: sum(max by (lane) (crosstrace_queue_depth{stage="retrieval"}))
        threshold: "300"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: crosstrace-classification}
spec:
  scaleTargetRef: {name: crosstrace-classification}
  minReplicaCount: 1
  maxReplicaCount: 32
  triggers:
    - type: prometheus
      metadata:
        query: sum(max by (lane) (crosstrace_queue_depth{stage="classification"}))
        threshold: "50"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: crosstrace-merge}
spec:
  scaleTargetRef: {name: crosstrace-merge}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        query: sum(max by (lane) (crosstrace_queue_depth{stage="merge"}))
        threshold: "300"
