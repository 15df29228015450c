{{- $mode := include "backflow.mode" . }}
{{- $oidc := and (include "backflow.ui" .) (.Values.ui.oidc).issuerURL .Values.ui.oidc | default dict }}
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
      annotations:
        {{- /* Without this, the cache would keep the cluster autoscaler from removing the node. */}}
        {{- $evictable := dict "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes" "backflow-cache" }}
        {{- merge dict (.Values.podAnnotations | default dict) $evictable | toYaml | nindent 8 }}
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
        {{- if include "backflow.agents" . }}
        # A replica passes an agent's connection on to the one that owns its cluster.
        - name: POD_IP
          valueFrom: {fieldRef: {fieldPath: status.podIP}}
        {{- end }}
        {{- if and (include "backflow.attribution" .) .Values.redis.address .Values.redis.passwordSecret.name }}
        - name: REDIS_PASSWORD
          valueFrom: {secretKeyRef: {{ toJson .Values.redis.passwordSecret }}}
        {{- end }}
        {{- if ($oidc.clientSecret).name }}
        - name: OIDC_CLIENT_SECRET
          valueFrom: {secretKeyRef: {{ toJson $oidc.clientSecret }}}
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
        {{- if include "backflow.agents" . }}
        - {name: agents, containerPort: 9445}
        {{- end }}
        {{- if include "backflow.authorWebhook" . }}
        - {name: authors, containerPort: {{ .Values.authors.port }}}
        {{- end }}
        {{- if include "backflow.ui" . }}
        - {name: ui, containerPort: 8090}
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
      {{- $secrets := dict }}
      {{- if .Values.audit.enabled }}
      {{- $_ := set $secrets "audit" (include "backflow.auditSecret" .) }}
      {{- $_ := set $secrets "audit-clients" (.Values.audit.clientCASecretName | default $secrets.audit) }}
      {{- end }}
      {{- if .Values.admission.enabled }}
      {{- $_ := set $secrets "admission" (include "backflow.admissionSecret" .) }}
      {{- end }}
      {{- if include "backflow.agents" . }}
      {{- $_ := set $secrets "agents" (include "backflow.agentsSecret" .) }}
      {{- end }}
      {{- if and (include "backflow.ui" .) .Values.ui.secretName }}
      {{- $_ := set $secrets "ui" .Values.ui.secretName }}
      {{- end }}
        volumeMounts:
        - {name: backflow-cache, mountPath: /var/cache/backflow}
        {{- if $oidc.caConfigMapName }}
        - {name: oidc, mountPath: /etc/backflow/oidc, readOnly: true}
        {{- end }}
        {{- range $volume, $_ := $secrets }}
        - {name: {{ $volume }}, mountPath: /etc/backflow/{{ $volume }}, readOnly: true}
        {{- end }}
        {{- with .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
      - name: backflow-cache
        {{- (.Values.cache).volume | default (dict "emptyDir" dict) | toYaml | nindent 8 }}
      {{- with $oidc.caConfigMapName }}
      - name: oidc
        configMap:
          name: {{ quote . }}
      {{- end }}
      {{- range $volume, $secret := $secrets }}
      - name: {{ $volume }}
        secret:
          secretName: {{ quote $secret }}
          {{- if eq $volume "audit-clients" }}
          items: [{key: ca.crt, path: ca.crt}]
          {{- end }}
      {{- end }}
      {{- with .Values.extraVolumes }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
