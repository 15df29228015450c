{{- if .Values.metrics.serviceMonitor.enabled }}
{{- $name := include "backflow.name" . -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "backflow.metadata" (list . "") }}
    {{- with .Values.metrics.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # The alerts and the dashboard select job="backflow".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "backflow.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
  - port: metrics
    interval: {{ .Values.metrics.serviceMonitor.interval }}
    # Otherwise a cluster label of Prometheus's own would replace the source's name.
    honorLabels: true
{{- if not .Values.metrics.insecure }}
    scheme: https
    # The hub signs its own certificate at start, so the token sent to it is good for nothing but metrics.
    tlsConfig: {insecureSkipVerify: true}
    authorization:
      credentials: {name: {{ $name }}-scraper, key: token}
---
apiVersion: v1
kind: ServiceAccount
{{ include "backflow.metadata" (list . "-scraper") }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
{{ include "backflow.metadata" (list . "-scraper") }}
  annotations:
    kubernetes.io/service-account.name: {{ $name }}-scraper
type: kubernetes.io/service-account-token
{{- $rules := list (dict "nonResourceURLs" (list "/metrics") "verbs" (list "get")) }}
{{- include "backflow.grant" (dict "root" . "kind" "ClusterRole" "suffix" "-scraper" "account" "-scraper" "rules" $rules) }}
{{- end }}
{{- end }}
