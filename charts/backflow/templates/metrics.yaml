{{- if .Values.metrics.enabled -}}
apiVersion: v1
kind: Service
{{ include "backflow.metadata" (list . "-metrics") }}
    app.kubernetes.io/component: metrics
spec:
  selector:
    {{- include "backflow.selector" . | nindent 4 }}
  ports:
  - {name: metrics, port: 8443, targetPort: metrics}
{{- end }}
{{- if .Values.metrics.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "backflow.metadata" (list . "") }}
    {{- with .Values.metrics.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.metrics.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "backflow.metadata" (list . "-dashboard") }}
    {{- with .Values.metrics.dashboard.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  backflow.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
