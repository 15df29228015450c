{{- if .Values.audit.enabled -}}
# Only this port is in the Service that may be exposed beyond the cluster.
apiVersion: v1
kind: Service
{{ include "backflow.metadata" (list . "") }}
  {{- with .Values.audit.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.audit.service.type }}
  selector:
    {{- include "backflow.selector" . | nindent 4 }}
  ports:
  - {name: audit, port: {{ .Values.audit.service.port }}, targetPort: audit}
{{- end }}
