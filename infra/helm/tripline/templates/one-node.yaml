{{- if not .Values.cluster.enabled }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "tripline.metadata" . | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "tripline.name" . }}
  # Lets an upgrade replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "tripline.selector" . | nindent 6 }}
  template: {{- include "tripline.pod" . | nindent 4 }}
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote .Values.persistence.size }} }
{{- end }}
