{{- $mode := include "backflow.mode" . }}
{{- $running := lookup "apps/v1" "Deployment" .Release.Namespace (include "backflow.name" .) }}
{{- $runningMode := dig "metadata" "annotations" "backflow.dev/mode" $mode $running -}}
apiVersion: apps/v1
kind: Deployment
{{ include "backflow.metadata" (list . "") }}
  annotations:
    backflow.dev/mode: {{ $mode }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- /* Old and new pods may overlap only if they take the same Leases. */}}
    {{- if or (eq $mode "single") (ne $mode $runningMode) }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    {{- end }}
  selector:
    matchLabels:
      {{- include "backflow.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "backflow.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "backflow.name" . }}
      # The last push and the checkpoints take up to 25 s.
      terminationGracePeriodSeconds: 40
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and (ne $mode "single") (not .Values.affinity) }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  {{- include "backflow.selector" . | nindent 18 }}
      {{- end }}
      containers:
      - name: hub
        {{- with .Values.image }}
        image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
        imagePullPolicy: {{ .pullPolicy }}
        {{- end }}
        args:
        {{- include "backflow.args" . | nindent 8 }}
        env:
        - name: POD_NAME
          valueFrom: {fieldRef: {fieldPath: metadata.name}}
        - name: POD_NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        {{- if and .Values.audit.enabled .Values.redis.address .Values.redis.passwordSecret.name }}
        - name: REDIS_PASSWORD
          valueFrom: {secretKeyRef: {{ toJson .Values.redis.passwordSecret }}}
        {{- end }}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: probes, containerPort: 8081}
        {{- range $name, $port := dict "metrics" 8443 "admission" 9443 "audit" 9444 }}
        {{- if (get $.Values $name).enabled }}
        - {name: {{ $name }}, containerPort: {{ $port }}}
        {{- end }}
        {{- end }}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          {{- toYaml .Values.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      {{- if or .Values.audit.enabled .Values.extraVolumes }}
        volumeMounts:
        {{- if .Values.audit.enabled }}
        - {name: audit, mountPath: /etc/backflow/audit, readOnly: true}
        - {name: audit-clients, mountPath: /etc/backflow/audit-clients, readOnly: true}
        {{- end }}
        {{- if .Values.admission.enabled }}
        - {name: admission, mountPath: /etc/backflow/admission, readOnly: true}
        {{- end }}
        {{- with .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
      {{- if .Values.audit.enabled }}
      - name: audit
        secret:
          secretName: {{ include "backflow.auditSecret" . | quote }}
      - name: audit-clients
        secret:
          secretName: {{ .Values.audit.clientCASecretName | default (include "backflow.auditSecret" .) | quote }}
          items: [{key: ca.crt, path: ca.crt}]
      {{- end }}
      {{- if .Values.admission.enabled }}
      - name: admission
        secret:
          secretName: {{ include "backflow.admissionSecret" . | quote }}
      {{- end }}
      {{- with .Values.extraVolumes }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- end }}
