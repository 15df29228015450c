{{- /* If a default is missing, checks.yaml says what to do. */ -}}
{{- if and (include "backflow.ui" .) .Values.ui.service .Values.ui.ingress -}}
{{- $scheme := ternary "http" "https" (empty .Values.ui.secretName) -}}
{{- $port := dict "name" $scheme "appProtocol" $scheme "port" .Values.ui.service.port "targetPort" "ui" -}}
{{ include "backflow.service" (list . "-ui" .Values.ui.service $port) }}
{{- if .Values.ui.ingress.enabled }}
---
{{ include "backflow.ingress" (list . "-ui" .Values.ui.ingress $scheme) }}
{{- end }}
{{- end }}
