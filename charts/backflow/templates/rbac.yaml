apiVersion: v1
kind: ServiceAccount
{{ include "backflow.metadata" (list . "") }}
  {{- with .Values.serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- /* The rules are generated from the code. Only their names and namespace are the release's. */}}
{{- range regexSplit "(?m)^---\\s*$" (.Files.Get "files/role.yaml") -1 }}
{{- with fromYaml . }}
{{- include "backflow.grant" (dict "root" $ "kind" .kind "suffix" "" "account" "" "rules" .rules) }}
{{- end }}
{{- end }}
