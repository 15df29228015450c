apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-legacy
  namespace: {{ .Release.Namespace }}
data:
  since: "1.2"
