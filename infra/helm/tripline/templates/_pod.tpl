{{- define "tripline.pod" -}}
{{- $unlistSeconds := 5 -}}
metadata:
  labels:
    {{- include "tripline.selector" . | nindent 4 }}
    {{- range $name, $value := .Values.podLabels }}
    {{ $name }}: {{ $value | quote }}
    {{- end }}
  annotations: {{- toYaml .Values.podAnnotations | nindent 4 }}
spec:
  serviceAccountName: {{ include "tripline.name" . }}
  # Tripline never calls Kubernetes, and scripts should not be able to.
  automountServiceAccountToken: false
  # They would set variables that begin with TRIPLINE_.
  enableServiceLinks: false
  terminationGracePeriodSeconds: {{ add $unlistSeconds .Values.drainSeconds 10 }}
  imagePullSecrets: {{- toYaml .Values.image.pullSecrets | nindent 4 }}
  nodeSelector: {{- toYaml .Values.nodeSelector | nindent 4 }}
  tolerations: {{- toYaml .Values.tolerations | nindent 4 }}
  affinity: {{- toYaml .Values.affinity | nindent 4 }}
  {{- if .Values.cluster.enabled }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "tripline.selector" . | nindent 10 }}
  {{- end }}
  securityContext:
    runAsNonRoot: true
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: tripline
      image: "{{ required "Set image.repository to where you pushed the image." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      resources: {{- toYaml .Values.resources | nindent 8 }}
      ports:
        - { name: http, containerPort: 8080 }
      env: {{- include "tripline.env" . | nindent 8 }}
      {{- with .Values.envSecret }}
      envFrom:
        - secretRef: { name: {{ quote . }} }
      {{- end }}
      {{- if .Values.maintenance }}
      command: [tini, --, sleep, infinity]
      {{- else }}
      startupProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 1
        failureThreshold: 120
      # Not /readyz: a restart does not bring the database back.
      livenessProbe:
        httpGet: { path: /healthz, port: http }
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: { path: /readyz, port: http }
        periodSeconds: 2
        timeoutSeconds: 5
      lifecycle:
        # Requests keep coming until every proxy has heard that the pod is leaving.
        preStop:
          exec: { command: [sleep, {{ quote $unlistSeconds }}] }
      {{- end }}
      volumeMounts:
        - { name: data, mountPath: /data }
        - { name: tmp, mountPath: /tmp }
        - { name: flows, mountPath: /flows, readOnly: true }
        {{- if .Values.flowSecret }}
        - { name: secrets, mountPath: /secrets, readOnly: true }
        {{- end }}
  volumes:
    - { name: tmp, emptyDir: {} }
    - name: flows
      configMap: { name: {{ .Values.flowsConfigMap | default (include "tripline.name" .) | quote }} }
    {{- with .Values.flowSecret }}
    - name: secrets
      secret: { secretName: {{ quote . }} }
    {{- end }}
    {{- if .Values.cluster.enabled }}
    - { name: data, emptyDir: {} }
    {{- end }}
{{- end }}

{{- define "tripline.env" -}}
{{- $env := dict "TRIPLINE_DRAIN_TIMEOUT" (printf "%ds" (int .Values.drainSeconds)) -}}
{{- with .Values.storage }}{{ $_ := set $env "TRIPLINE_STORAGE" . }}{{ end -}}
{{- if .Values.flowSecret }}{{ $_ := set $env "TRIPLINE_SECRETS_DIR" "/secrets" }}{{ end -}}
{{- with .Values.ingress.host }}
{{- $_ := set $env "TRIPLINE_PUBLIC_URL" (printf "%s://%s" (empty $.Values.ingress.tlsSecret | ternary "http" "https") .) }}
{{- end -}}
{{- range $name, $value := mergeOverwrite $env .Values.env }}
{{- /* toJson keeps a large number out of exponent form. */}}
- name: {{ $name }}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- if .Values.cluster.enabled }}
{{- /* Named, so that a pod does not start without it: it would run alone, on a store that is lost with it. */}}
- name: TRIPLINE_DATABASE
  valueFrom:
    secretKeyRef: { name: {{ quote .Values.envSecret }}, key: TRIPLINE_DATABASE }
{{- end }}
{{- end }}
