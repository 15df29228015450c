apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-search
  namespace: {{ .Release.Namespace }}
data:
  since: "1.3"
