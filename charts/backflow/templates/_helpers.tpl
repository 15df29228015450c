{{/* Short enough that the longest suffix still makes a Service's name. */}}
{{- define "backflow.name" -}}
{{ ternary .Release.Name (printf "%s-backflow" .Release.Name) (contains "backflow" .Release.Name) | trunc 53 | trimSuffix "-" }}
{{- end }}

{{- define "backflow.selector" -}}
app.kubernetes.io/name: backflow
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "backflow.labels" -}}
{{ include "backflow.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* A namespaced object's metadata, ending in its labels. Takes (list $ suffix). */}}
{{- define "backflow.metadata" -}}
{{- $ := first . -}}
metadata:
  name: {{ include "backflow.name" $ }}{{ last . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "backflow.labels" $ | nindent 4 }}
{{- end }}

{{/* A Role or ClusterRole, and its binding. Takes (dict "root" "kind" "suffix" "account" "rules"). */}}
{{- define "backflow.grant" -}}
{{- $name := include "backflow.name" .root }}
{{- range list .kind (printf "%sBinding" .kind) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}
metadata:
  name: {{ $name }}{{ $.suffix }}
  {{- if eq $.kind "Role" }}
  namespace: {{ $.root.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "backflow.labels" $.root | nindent 4 }}
{{- if eq . $.kind }}
rules:
{{ toYaml $.rules }}
{{- else }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $.kind }}
  name: {{ $name }}{{ $.suffix }}
subjects:
- kind: ServiceAccount
  name: {{ $name }}{{ $.account }}
  namespace: {{ $.root.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* How the replicas share the work: single, or the name of the hub's flag. */}}
{{- define "backflow.mode" -}}
{{ if eq (int .Values.replicas) 1 }}single{{ else if .Values.sharding }}sharding{{ else }}leader-elect{{ end }}
{{- end }}

{{- define "backflow.auditSecret" -}}
{{ .Values.audit.secretName | default (printf "%s-audit-tls" (include "backflow.name" .)) }}
{{- end }}

{{- define "backflow.admissionSecret" -}}
{{ .Values.admission.secretName | default (printf "%s-admission-tls" (include "backflow.name" .)) }}
{{- end }}
