# Translation may build a language's word table, which needs the encoder, as classification does.
apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-extraction}
spec:
  selector: {matchLabels: {app: crosstrace-extraction}}
  template:
    metadata: {labels: {app: crosstrace-extraction}}
    spec:
      containers:
        - name: crosstrace
          args: [worker, extraction]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-language-id}
spec:
  selector: {matchLabels: {app: crosstrace-language-id}}
  template:
    metadata: {labels: {app: crosstrace-language-id}}
    spec:
      containers:
        - name: crosstrace
          args: [worker, language_id]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-translation}
spec:
  selector: {matchLabels: {app: crosstrace-translation}}
  template:
    metadata: {labels: {app: crosstrace-translation}}
    spec:
      containers:
        - name: crosstrace
          args: [worker, translation]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 3Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-indexing}
spec:
  selector: {matchLabels: {app: crosstrace-indexing}}
  template:
    metadata: {labels: {app: crosstrace-indexing}}
    spec:
      containers:
        - name: crosstrace
          args: [worker, indexing]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-retrieval}
spec:
  selector: {matchLabels: {app: crosstrace-retrieval}}
  template:
    metadata: {labels: {app: crosstrace-retrieval}}
    spec:
      containers:
        - name: crosstrace
          args: [worker, retrieval]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-classification}
spec:
  selector: {matchLabels: {app: crosstrace-classification}}
  template:
    metadata: {labels: {app: crosstrace-classification}}
    spec:
      containers:
        - name: crosstrace
          args: [worker, classification]
          resources: {requests: {cpu: "1", memory: 1536Mi}, limits: {memory: 3Gi}}
          env: [{name: CROSSTRACE_THREADS, value: "1"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crosstrace-merge}
spec:
  selector: {matchLabels: {app: crosstrace-merge}}
  template:
    metadata: {labels: {app: crosstrace-merge}}
    spec:
      containers:
        - name: crosstrace
          args: [worker, merge]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
