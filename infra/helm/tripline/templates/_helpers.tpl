{{/* Short enough for the suffixes that Kubernetes adds to a StatefulSet's name. */}}
{{- define "tripline.name" -}}
{{- ternary .Release.Name (printf "%s-tripline" .Release.Name) (contains "tripline" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "tripline.selector" -}}
app.kubernetes.io/name: tripline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "tripline.metadata" -}}
name: {{ include "tripline.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "tripline.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
