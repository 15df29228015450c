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

{{/* A Role or ClusterRole, and its binding. Takes (dict "root" "kind" "suffix" "account" "rules"), or "name" for "suffix". */}}
{{- define "backflow.grant" -}}
{{- $name := include "backflow.name" .root }}
{{- $role := .name | default (print $name .suffix) }}
{{- range list .kind (printf "%sBinding" .kind) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}
metadata:
  name: {{ $role }}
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
  name: {{ $role }}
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

{{/*
Each of the next four is "true" or empty. After helm upgrade --reuse-values of an earlier release, the values lack
ui, agents and authors, and the parentheses allow that.
*/}}
{{- define "backflow.ui" -}}
{{ if (.Values.ui).enabled }}true{{ end }}
{{- end }}

{{- define "backflow.agents" -}}
{{ if (.Values.agents).enabled }}true{{ end }}
{{- end }}

{{- define "backflow.attribution" -}}
{{ if or .Values.audit.enabled (.Values.authors).enabled }}true{{ end }}
{{- end }}

{{/* A request to the hub's author webhook may reach any replica, so replicas serve it only with Valkey. */}}
{{- define "backflow.authorWebhook" -}}
{{ if and (.Values.authors).enabled (or (eq (int .Values.replicas) 1) .Values.redis.address) }}true{{ end }}
{{- end }}

{{/* A Service for one port that may be exposed beyond the cluster. Takes (list $ suffix values port). */}}
{{- define "backflow.service" -}}
{{- $ := first . -}}
{{- $values := index . 2 -}}
apiVersion: v1
kind: Service
{{ include "backflow.metadata" (list $ (index . 1)) }}
  {{- with $values.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $values.type }}
  selector:
    {{- include "backflow.selector" $ | nindent 4 }}
  ports:
  - {{ toJson (last .) }}
{{- end }}

{{/* An Ingress for the Service of the same name. Takes (list $ suffix values portName). */}}
{{- define "backflow.ingress" -}}
{{- $root := first . -}}
{{- $suffix := index . 1 -}}
{{- $values := index . 2 -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "backflow.metadata" (list $root $suffix) }}
  {{- with $values.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $values.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
  - hosts: [{{ quote $values.host }}]
    {{- with $values.secretName }}
    secretName: {{ quote . }}
    {{- end }}
  rules:
  - host: {{ quote $values.host }}
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: {{ include "backflow.name" $root }}{{ $suffix }}
            port: {name: {{ last . }}}
{{- end }}

{{/* Where people reach the page. It is empty if that is not known. */}}
{{- define "backflow.uiURL" -}}
{{- with .Values.ui -}}
{{ if .url }}{{ trimSuffix "/" .url }}{{ else if (.ingress).enabled }}https://{{ .ingress.host }}{{ end }}
{{- end }}
{{- end }}

{{- define "backflow.agentsSecret" -}}
{{ .Values.agents.secretName | default (printf "%s-agents-tls" (include "backflow.name" .)) }}
{{- end }}

{{- define "backflow.auditSecret" -}}
{{ .Values.audit.secretName | default (printf "%s-audit-tls" (include "backflow.name" .)) }}
{{- end }}

{{- define "backflow.admissionSecret" -}}
{{ .Values.admission.secretName | default (printf "%s-admission-tls" (include "backflow.name" .)) }}
{{- end }}
