{{- $name := include "agent.name" . }}
{{- /* A change of these restarts the Pod. The proxy's password is left out, since a hash would let readers guess it. */}}
{{- $settings := list .Values.token .Values.hub.ca (regexReplaceAll "//.*@" (.Values.proxy.url | default "") "//") -}}
apiVersion: apps/v1
kind: Deployment
{{ include "agent.metadata" . }}
spec:
  # The hub takes one tunnel from a cluster, and a second Pod's webhook would keep some writes from it.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "agent.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "agent.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "backflow.dev/settings" (toJson $settings | sha256sum | trunc 16)) (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values }}
      containers:
      - name: agent
        {{- with .image }}
        image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
        imagePullPolicy: {{ .pullPolicy }}
        {{- end }}
        args:
        - agent
        - --name={{ .name }}
        - {{ printf "--hub-url=%s" .hub.url | quote }}
        {{- if .hub.ca }}
        - --hub-ca-file=/etc/backflow/hub/ca.crt
        {{- end }}
        - --token-file=/etc/backflow/registration/token
        - --log-level={{ .logLevel }}
        - --health-probe-bind-address=:{{ .probePort }}
        {{- if .authors.enabled }}
        - --authors
        - --webhook-bind-address=:{{ .authors.port }}
        {{- if .authors.url }}
        - {{ printf "--webhook-url=%s" .authors.url | quote }}
        {{- else }}
        - --webhook-service={{ $name }}
        {{- end }}
        {{- end }}
        {{- if .allowRestore }}
        - --allow-restore
        - --mirror-service-account={{ include "agent.mirrorAccount" $ }}
        {{- end }}
        {{- range .extraArgs }}
        - {{ quote . }}
        {{- end }}
        env:
        - name: POD_NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        {{- if .proxy.url }}
        - name: HTTPS_PROXY
          valueFrom: {secretKeyRef: {name: {{ $name }}, key: proxy}}
        {{- end }}
        {{- with .proxy.noProxy }}
        - {name: NO_PROXY, value: {{ quote . }}}
        {{- end }}
        {{- with .extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: probes, containerPort: {{ .probePort }}}
        {{- if .authors.enabled }}
        - {name: webhook, containerPort: {{ .authors.port }}}
        {{- end }}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 2
          timeoutSeconds: 5
        # The agent's last line says why a token was refused, and kubectl describe then shows it.
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          {{- toYaml .resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - {name: token, mountPath: /etc/backflow/registration, readOnly: true}
        {{- if .hub.ca }}
        - {name: hub, mountPath: /etc/backflow/hub, readOnly: true}
        {{- end }}
      volumes:
      - name: token
        secret:
          secretName: {{ .tokenSecret.name | default $name | quote }}
          items: [{key: {{ ternary .tokenSecret.key "token" (not (empty .tokenSecret.name)) | quote }}, path: token}]
          # An agent that has registered needs no token.
          optional: true
      {{- if .hub.ca }}
      - name: hub
        secret:
          secretName: {{ $name | quote }}
          items: [{key: ca.crt, path: ca.crt}]
      {{- end }}
      {{- end }}
