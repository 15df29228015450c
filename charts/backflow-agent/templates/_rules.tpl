{{/*
What the hub may read through the agent: the same as after backflow join. No wildcard has get, which would reach
subresources such as pods/exec and nodes/proxy, where a GET request runs commands.
*/}}
{{- define "agent.readRules" -}}
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]
{{- if .Values.allResources }}
- apiGroups: ["*"]
  resources: ["*"]
  verbs: [list, watch]
{{- else if .Values.read }}
{{- range .Values.read }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  verbs: [list, watch]
{{- end }}
{{- else }}
{{- /* RBAC cannot deny, so the types of the core group, which has Secrets, are named one by one. */}}
- apiGroups: [""]
  resources: [configmaps, endpoints, events, limitranges, namespaces, nodes, persistentvolumeclaims, persistentvolumes,
    pods, podtemplates, replicationcontrollers, resourcequotas, serviceaccounts, services]
  verbs: [list, watch]
{{- $groups := .Values.extraAPIGroups | default list }}
{{- range .Capabilities.APIVersions }}
{{- /* An entry is GROUP/VERSION or GROUP/VERSION/KIND. Those of the core group start with v1. */}}
{{- $groups = append $groups (splitList "/" . | first) }}
{{- end }}
- apiGroups:
  {{- without $groups "v1" | uniq | sortAlpha | toYaml | nindent 2 }}
  resources: ["*"]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{/* The agent keeps its key, and its webhook's CA, in Secrets. RBAC cannot limit create to a name. */}}
{{- define "agent.secretRules" -}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ include "agent.keySecret" . }}]
  verbs: [get, update]
{{- if .Values.authors.enabled }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [backflow-agent-webhook]
  verbs: [get]
{{- end }}
{{- end }}

{{/* Takes the name of the agent's ValidatingWebhookConfiguration, which it writes with server-side apply. */}}
{{- define "agent.webhookRules" -}}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ . }}]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  resourceNames: [{{ . }}]
  verbs: [get]
{{- end }}

{{/* Takes the names of the ServiceAccounts whose tokens the agent asks for. */}}
{{- define "agent.tokenRules" -}}
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: {{ toJson . }}
  verbs: [create]
{{- end }}

{{/* What the restore account may do: the same as after backflow join --allow-restore. */}}
{{- define "agent.restoreRules" -}}
- apiGroups: ["*"]
  resources: ["*"]
  verbs: [get, list, watch, create, update, patch, delete, bind, escalate]
{{- end }}
