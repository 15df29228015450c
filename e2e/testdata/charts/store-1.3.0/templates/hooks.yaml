apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-hook
  namespace: {{ .Release.Namespace }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
data:
  version: {{ .Chart.Version | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-farewell
  namespace: {{ .Release.Namespace }}
  annotations:
    helm.sh/hook: pre-delete
data:
  version: {{ .Chart.Version | quote }}
{{- if .Values.migration }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migration
  annotations:
    helm.sh/hook: post-install,post-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: migrate, image: "registry.example.com/store:{{ .Chart.AppVersion }}"}
{{- end }}
