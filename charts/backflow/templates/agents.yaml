{{- if include "backflow.agents" . -}}
{{- /* Several ingress controllers take the port's name or appProtocol as the sign to speak HTTPS. */ -}}
{{- $port := dict "name" "https" "appProtocol" "https" "port" .Values.agents.service.port "targetPort" "agents" -}}
{{ include "backflow.service" (list . "-agents" .Values.agents.service $port) }}
{{- if .Values.agents.ingress.enabled }}
---
{{ include "backflow.ingress" (list . "-agents" .Values.agents.ingress "https") }}
{{- end }}
{{- end }}
