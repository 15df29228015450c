{{- define "backflow.args" -}}
{{- $mode := include "backflow.mode" . -}}
{{- with .Values -}}
- hub
- --log-level={{ .logLevel }}
- --health-probe-bind-address=:8081
{{- if ne $mode "single" }}
- --{{ $mode }}
{{- end }}
{{- if .allowRestore }}
- --allow-restore
{{- end }}
{{- if .requireGitRestriction }}
- --require-git-restriction
{{- end }}
{{- if .metrics.enabled }}
- --metrics-bind-address=:8443
{{- if .metrics.insecure }}
- --metrics-insecure
{{- end }}
{{- end }}
- --cache-dir=/var/cache/backflow/hub
{{- with include "backflow.uiURL" $ }}
- {{ printf "--ui-url=%s" . | quote }}
{{- end }}
{{- if include "backflow.ui" $ }}
- --ui-bind-address=:8090
{{- if .ui.secretName }}
- --ui-cert-path=/etc/backflow/ui
{{- end }}
{{- if (.ui.oidc).issuerURL }}
{{- include "backflow.oidcArgs" .ui.oidc }}
{{- end }}
{{- end }}
{{- if include "backflow.agents" $ }}
- --agent-bind-address=:9445
- --agent-cert-path=/etc/backflow/agents
{{- end }}
{{- if include "backflow.attribution" $ }}
- --author-attribution
{{- end }}
{{- if include "backflow.authorWebhook" $ }}
- --author-webhook-bind-address=:{{ .authors.port }}
- --author-webhook-service={{ include "backflow.name" $ }}-authors
{{- with .authors.url }}
- {{ printf "--author-webhook-url=%s" . | quote }}
{{- end }}
{{- end }}
{{- if .audit.enabled }}
- --audit-bind-address=:9444
- --audit-cert-path=/etc/backflow/audit
- --audit-client-ca-path=/etc/backflow/audit-clients/ca.crt
{{- end }}
{{- if .admission.enabled }}
- --admission-webhook
- --admission-webhook-bind-address=:9443
- --admission-webhook-cert-path=/etc/backflow/admission
{{- end }}
{{- if and (include "backflow.attribution" $) .redis.address }}
{{- range $flag, $value := dict "addr" .redis.address "username" .redis.username "db" (int .redis.db) "key-prefix" .redis.keyPrefix "insecure" .redis.insecure }}
{{- if $value }}
- {{ printf "--redis-%s=%v" $flag $value | quote }}
{{- end }}
{{- end }}
{{- end }}
- {{ printf "--sink-allowed-hosts=%s" (join "," .sinkAllowedHosts) | quote }}
{{- range $flag, $allowed := dict "kms-allowed-keys" .kmsAllowedKeys "azure-devops-allowed-urls" .azureDevOpsAllowedURLs }}
{{- range $namespace, $prefixes := $allowed }}
{{- range $prefixes }}
- {{ printf "--%s=%s=%s" $flag $namespace . | quote }}
{{- end }}
{{- end }}
{{- end }}
{{- with .defaultCommitter }}
- {{ printf "--default-committer=%s" . | quote }}
{{- end }}
{{- range .extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "backflow.oidcArgs" -}}
{{- $values := dict "issuer-url" .issuerURL "client-id" .clientID "scopes" (join "," .scopes) }}
{{- $values = merge $values (dict "username-claim" .usernameClaim "username-prefix" .usernamePrefix) }}
{{- $values = merge $values (dict "groups-claim" .groupsClaim "groups-prefix" .groupsPrefix) }}
{{- range $flag, $value := $values }}
{{- if $value }}
- {{ printf "--oidc-%s=%s" $flag $value | quote }}
{{- end }}
{{- end }}
{{- range $claim, $value := .requiredClaims }}
- {{ printf "--oidc-required-claim=%s=%s" $claim $value | quote }}
{{- end }}
{{- if .caConfigMapName }}
- --oidc-ca-file=/etc/backflow/oidc/ca.crt
{{- end }}
{{- end }}
