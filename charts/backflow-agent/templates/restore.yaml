{{- if .Values.allowRestore }}
{{- /*
The Pod's account asks for the tokens of two others, and sends none of the hub's requests itself. So the account that
mirrors can neither write nor get the token of the one that restores. The agent chooses the name of the second.
*/}}
{{- $mirror := include "agent.mirrorAccount" . }}
{{- $restore := printf "backflow-restore-%s" .Values.name }}
{{- range list $mirror $restore }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" $ | nindent 4 }}
    backflow.dev/restore-account: "true"
automountServiceAccountToken: false
{{- end }}
{{- $grant := dict "root" . "forRestore" true }}
{{- $tokens := dict "kind" "Role" "name" $restore "rules" (include "agent.tokenRules" (list $mirror $restore)) }}
{{- include "agent.grant" (merge $tokens $grant) }}
{{- $read := dict "kind" "ClusterRole" "name" (printf "%s.%s" $mirror .Release.Namespace) "account" $mirror }}
{{- include "agent.grant" (merge $read (dict "rules" (include "agent.readRules" .)) $grant) }}
{{- $write := dict "kind" "ClusterRole" "name" (printf "%s.%s" $restore .Release.Namespace) "account" $restore }}
{{- include "agent.grant" (merge $write (dict "rules" (include "agent.restoreRules" .)) $grant) }}
{{- end }}
