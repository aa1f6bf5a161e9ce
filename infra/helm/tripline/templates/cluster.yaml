{{- if .Values.cluster.enabled }}
{{- $_ := required "A cluster needs envSecret: a Secret with TRIPLINE_DATABASE and TRIPLINE_TOKEN." .Values.envSecret }}
{{- if not (contains "://" .Values.storage) }}
{{- fail "A cluster needs storage: s3://BUCKET/PREFIX or az://CONTAINER/PREFIX." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tripline.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.cluster.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{- include "tripline.selector" . | nindent 6 }}
  template: {{- include "tripline.pod" . | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "tripline.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "tripline.selector" . | nindent 6 }}
{{- end }}
