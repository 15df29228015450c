{{- define "agent.name" -}}
{{ ternary .Release.Name (printf "%s-backflow-agent" .Release.Name) (contains "backflow-agent" .Release.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "agent.selector" -}}
app.kubernetes.io/name: backflow-agent
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "agent.labels" -}}
{{ include "agent.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "agent.metadata" -}}
metadata:
  name: {{ include "agent.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
{{- end }}

{{/* The Secret in which the agent keeps its key. The agent chooses this name. */}}
{{- define "agent.keySecret" -}}
backflow-key-{{ .Values.name }}
{{- end }}

{{/* With allowRestore, the ServiceAccount as which the hub mirrors. */}}
{{- define "agent.mirrorAccount" -}}
backflow-mirror-{{ .Values.name }}
{{- end }}

{{/*
A Role or ClusterRole, and its binding. Takes (dict "root" "kind" "name" "rules"). With "account", it is for another
ServiceAccount than the Pod's. With "forRestore", it has the label that keeps it from being mirrored.
*/}}
{{- define "agent.grant" -}}
{{- range list .kind (printf "%sBinding" .kind) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}
metadata:
  name: {{ $.name }}
  {{- if eq $.kind "Role" }}
  namespace: {{ $.root.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "agent.labels" $.root | nindent 4 }}
    {{- if $.forRestore }}
    backflow.dev/restore-account: "true"
    {{- end }}
{{- if eq . $.kind }}
rules:
{{- $.rules | trim | nindent 0 }}
{{- else }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $.kind }}
  name: {{ $.name }}
subjects:
- kind: ServiceAccount
  name: {{ $.account | default (include "agent.name" $.root) }}
  namespace: {{ $.root.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
