{{- if and .Values.flows .Values.flowsConfigMap }}
{{- fail "Set flows or flowsConfigMap, not both." }}
{{- end }}
{{- if not .Values.flowsConfigMap }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "tripline.metadata" . | nindent 2 }}
data:
  {{- range $name, $source := .Values.flows }}
  {{- if not (kindIs "string" $source) }}
  {{- fail (printf "flows.%s must be the text of a file. Write it after `|`; in --set-file, write a dot in its name as \\." $name) }}
  {{- end }}
  {{ regexMatch "\\.ya?ml$" $name | ternary $name (printf "%s.yaml" $name) | quote }}: {{ toJson $source }}
  {{- end }}
{{- end }}
